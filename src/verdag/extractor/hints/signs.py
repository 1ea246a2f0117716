"""What reading code can turn up, and the few names of Python and Airflow that mean something by themselves."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from types import BuiltinFunctionType, FunctionType
from typing import NamedTuple

from .meanings import Definition, Outside
from .syntax import Dotted

# Flags. They are kept among the attribute names that the code mentions, so none of them is an identifier.
RAISES = "!raises"  # it fails on purpose
MAY_END_WELL = "!may end well"  # it can end its task with success without returning, as a deferral does
ANY_MEMBER = "!any member"  # it takes an attribute by a computed name
TAKES_OBJECTS = "!takes objects"  # it unpickles
EXITS_99 = "!exits 99"
EXITS_UNKNOWN = "!exits unknown"
SAYS_EXIT_99 = "!says exit 99"  # in a text, which `@task.bash` may return
SETS_ANYTHING = "!sets anything"
ANY_REGISTRY = "!any registry"  # it is assumed to call all that the modules which it imports register
SKIPS_OTHERS = "!skips others"  # it names what Airflow ends such a task with
HAS_SKIPPER = "!has skipper"  # it names a class whose methods skip others


def sets(attribute: str) -> str:
    return f"={attribute}"


def says(text: str) -> str:
    return f"'{text}"


def reaches(definition: Definition) -> str:
    return f"@{id(definition.node)}"


class Sign(NamedTuple):
    """Of several signs, the least is the one that is reported."""

    rank: int
    reason: str


DECLARED, IN_LIBRARY, IN_PROJECT, UNPLACED = range(4)
UNPLACED_SKIP = Sign(UNPLACED, "its code can raise AirflowSkipException")


def failure(error: Exception) -> Sign:
    return Sign(UNPLACED, f"reading its code failed with {type(error).__name__}")


@dataclass(frozen=True)
class GatedSkip:
    """A skip in a method of `owner` that needs all these attributes of `self` to be true."""

    sign: Sign
    owner: str
    needs: frozenset[str]


@dataclass(eq=False)
class Members:
    """Those of a class or a module. Each counts once some code that is reached mentions its name."""

    classes: set[str]
    by_name: dict[str, list[object]]


@dataclass
class Links:
    """What one function, class or value shows by itself, and what it leads to."""

    targets: list[object] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    skips: list[Sign] = field(default_factory=list)
    doubts: list[Sign] = field(default_factory=list)
    pending: list[Members | GatedSkip] = field(default_factory=list)  # whether these count depends on the task


SKIPS = {"AirflowSkipException", "TaskSkippedEvent"}
# Exceptions and methods of Airflow that end a try without failing it.
NOT_FAILURES = {"TaskDeferred", "TaskAwaitingInput", "AirflowRescheduleException", "DownstreamTasksSkipped"}
NOT_FAILURES |= {"DagRunTriggerException", "request_input"}
ENDING_METHODS = {"defer", "skip", "skip_all_except", "do_branch", "set_state"}
ENDING_METHODS |= {"super.execute", *(f"super.{name}" for name in ENDING_METHODS)}
_SKIPS_OTHERS = {"DownstreamTasksSkipped", "SkipDownstreamTasks"}
_SKIPPER = re.compile(r"SkipMixin|BranchMixIn|(\w*Branch\w*|ShortCircuit|LatestOnly|Approval)Operator")

EXITS = {"sys.exit", "builtins.exit", "builtins.quit", "builtins.SystemExit"}
HARD_EXITS = ("os._exit", "posix._exit", "os.exec", "posix.exec", "os.fork", "posix.fork")
IMPORTS = {"importlib.import_module", "builtins.__import__", "pkgutil.resolve_name", "pydoc.locate"}
_RUNS_DATA = {"builtins.eval", "builtins.exec", "builtins.globals"}
_LOADS_CODE = re.compile(
    r"runpy\.|sys\.modules|imp\.load_|_frozen_importlib\w*\.(\w+Loader|\w+_from_)"
    r"|importlib\.(machinery\.\w+Loader|metadata\.entry_points|util\.\w+_from_)"
)
LOOKS_UP = {"builtins.getattr": 1, "operator.methodcaller": 0, "operator.attrgetter": 0}  # the name's position
LISTS_MEMBERS = {"builtins.vars", "inspect.getmembers", "inspect.getattr_static"}
UNPICKLERS = {"pickle", "_pickle", "dill", "cloudpickle", "joblib", "marshal", "shelve"}


def name_of(target: object) -> Dotted:
    """The dotted name of a function or a class, whether or not it is loaded."""
    if type(target) is Outside:
        return target.name
    if type(target) in (FunctionType, BuiltinFunctionType) or issubclass(type(target), type):
        module = getattr(target, "__module__", None)
        return (*module.split("."), getattr(target, "__name__", "")) if type(module) is str else ()
    return ()


def is_airflows_own(target: object, among: set[str]) -> bool:
    name = name_of(target)
    return name[:1] == ("airflow",) and not among.isdisjoint(name)


def of_skipping_others(target: object) -> set[str]:
    """The flags for a name of Airflow's that can skip other tasks."""
    name = name_of(target)
    if is_airflows_own(target, _SKIPS_OTHERS):
        return {SKIPS_OTHERS}
    return {HAS_SKIPPER} if name[:1] == ("airflow",) and any(map(_SKIPPER.fullmatch, name)) else set()


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def loads_code(name: str) -> bool:
    return name in _RUNS_DATA or bool(_LOADS_CODE.match(name))
