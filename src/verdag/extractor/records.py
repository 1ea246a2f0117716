"""What the extractor is told, and what it reports besides specs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

LOCAL_SETTINGS = "airflow_local_settings"
ALL_VARIABLES = "="  # no variable can have this name
MARK = "__verdag_stand_in__"  # on each stand-in or its class, with its dotted name
CHECK_TYPES = "Give that argument a value of the type that Airflow documents for it."


@dataclass(frozen=True, order=True)
class StandIn:
    """Something that an import needed and that is not there, for which `--stub-missing` stood in.

    A "module" is one of the checkout that an import was guessed to mean, with or without the flag.
    """

    kind: str  # such as "package", "operator", "Variable", "Connection", "environment variable", "file" or "server"
    name: str
    could_change_graph: bool  # false only when it is shown that the import did nothing with it


@dataclass(frozen=True)
class Surroundings:
    """What the text of a checkout shows about one of its DAG files. All paths are absolute."""

    top: str  # where the checkout begins
    folders: tuple[str, ...]  # from the file's own up to `top`
    modules: dict[str, str]  # the place of each of the project's modules and packages, by the name that imports it
    guessed: frozenset[str]  # those of them that only lie somewhere in the checkout, and on no usual path
    tied: dict[str, tuple[str, ...]]  # the names for which no such guess is better than another
    missing: frozenset[str]  # the names that are imported, and are neither the project's nor installed
    misspelt: dict[str, str]  # for those that are nearly one of the project's, that one
    expects_dags: bool  # false for a helper, whose import may well give none
    has_plugins: bool
    plugins_lack_packages: bool


class Layout(Protocol):
    """The folders of code that the environment names."""

    @property
    def pythonpath(self) -> Sequence[str]: ...
    @property
    def plugins(self) -> str | None: ...
    @property
    def config(self) -> str | None: ...


@dataclass(frozen=True)
class Problem:
    """It becomes a `verdag.core.model.compiled.Problem` once its secrets are masked and its length is limited."""

    construct: str
    message: str
    remedy: str
    file: str
    line: int | None = None
    dag_id: str | None = None
    task_id: str | None = None
    traceback: str | None = None


@dataclass
class Report:
    """What an import for graphs gave, besides DAGs."""

    stand_ins: tuple[StandIn, ...] = ()
    covers: tuple[str, ...] = ()
    may_need_more_stand_ins: bool = False


@dataclass(frozen=True)
class ForGraphs:
    """No task will run, so what only the engine lacks does not matter."""

    surroundings: Surroundings
    stub_missing: bool
    scratch: str  # a folder for what the import writes
    eagerly: bool = False  # stand in also where the code may be able to do without, as after `os.getenv`
    with_plugins: bool = True
    python: str | None = None  # the interpreter that reads it, as the user named it, unless the engine does
