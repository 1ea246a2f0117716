"""What comes of importing one DAG file."""

from msgspec import Struct

from verdag.model.spec import DagSpec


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

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def headline(self) -> str:
        """The message, after the place, the DAG and the task that it concerns."""
        named = [f"{kind} `{name}`" for kind, name in (("DAG", self.dag_id), ("task", self.task_id)) if name]
        return ": ".join(filter(None, [self.place, ", ".join(named), self.message]))


class CompiledFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    file: str
    specs: tuple[DagSpec, ...] = ()  # the DAGs that can run
    problems: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    # Why each attempt must import the file again, such as "its import read the Variable `region`".
    needs_fresh: str | None = None
    # Whether the import read Variables, Connections or other data from outside the DAG folder.
    reads_outside: bool = False
    # The files of the DAG folder that the import read, relative to it. A change to one may change the specs.
    inputs: tuple[str, ...] = ()
    import_seconds: float = 0.0
