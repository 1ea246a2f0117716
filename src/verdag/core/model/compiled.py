"""What comes of importing one DAG file."""

from collections.abc import Hashable

from msgspec import Struct

from verdag.core.model.spec import DagSpec
from verdag.extractor.records import ALL_VARIABLES as ALL_VARIABLES
from verdag.extractor.records import StandIn as StandIn


class Problem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Why a file or a DAG cannot run or, as a warning, where it will behave differently."""

    construct: str  # such as "import", "cycle" or "run_as_user"
    message: str
    remedy: str
    file: str
    line: int | None = None
    dag_id: str | None = None  # None when it concerns the whole file
    task_id: str | None = None
    traceback: str | None = None
    dag_file: str | None = None  # the file that was being imported; `file` may be a helper that it uses

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def identity(self) -> Hashable:
        """The same for each import that gives it. A plugin's error may hold a time or an address that changes."""
        return (self.construct, self.file) if self.construct == "plugin" else self

    @property
    def headline(self) -> str:
        """The message, after the place, the DAG and the task that it concerns."""
        named = [f"{kind} `{name}`" for kind, name in (("DAG", self.dag_id), ("task", self.task_id)) if name]
        return ": ".join(filter(None, [self.place, ", ".join(named), self.message]))

    @property
    def full_headline(self) -> str:
        """It begins with the DAG file, if the error lies in another."""
        return self.headline if self.dag_file in (None, self.file) else f"{self.dag_file}: {self.headline}"


class Unrepeatable(Struct, frozen=True):
    """Why an import is not shown to give the same result each time and to leave nothing that forks would share."""

    what: str  # follows "its import", as in "reads the Variable `region`"
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"its import {self.what} ({self.file}{f':{self.line}' if self.line else ''})"


class CompiledFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    file: str
    specs: tuple[DagSpec, ...] = ()  # the DAGs that can run
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    unrepeatable: Unrepeatable | None = None
    # The files outside the installed packages that the import read, relative to the DAG folder. Each has the hash
    # of what was read, which is empty for a file that is missing, is too large to be code, or was also written.
    inputs: dict[str, str] = {}
    variables: tuple[str, ...] = ()  # the environment variables that it read; with `ALL_VARIABLES` if it listed them
    stand_ins: tuple[StandIn, ...] = ()
    covers: tuple[str, ...] = ()  # the real paths of the modules that it imported, and whose DAGs all came with it
    may_need_more_stand_ins: bool = False  # an eager import would have used more
    must_load_libraries: bool = False  # itself: it changed what those that were loaded for it depend on
    # The hooks outside a task's process that have a listener. None if the import did not get far enough to tell.
    listeners: tuple[str, ...] | None = None
    import_seconds: float = 0.0
    cpu_seconds: float = 0.0  # of all the processes that it took
