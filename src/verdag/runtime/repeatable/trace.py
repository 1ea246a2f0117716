"""Follows an import call by call, and stops it before the first step that is not on an allow-list.

Only native code can reach the clock, chance, the process, a file or a service. So the profiler hears of each call of
a native function, an audit hook of what native code does unasked, and the user's code is searched for native
functions that it hands on without calling them.
"""

import dis
import inspect
import os
import sys
from collections.abc import Callable
from enum import Enum, auto
from importlib.machinery import SourceFileLoader
from types import BuiltinFunctionType, ClassMethodDescriptorType, CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from verdag.core.model.compiled import Unrepeatable
from verdag.dagfiles.project import MODULES, Names
from verdag.extractor.places import Places
from verdag.extractor.sources import is_users
from verdag.extractor.wrapping import around
from verdag.runtime.repeatable import harmless
from verdag.runtime.sdk import private

# Python functions that may answer without a native call, and still differ from one task to the next.
_LOOKUPS = {lookup.name: lookup.why for lookup in private.LOOKUPS}
# What Verdag's loader calls on behalf of the file.
_STEPS = ("resolve_template_files", "dag_policy", "task_policy")


class _Kind(Enum):
    JUDGED = auto()
    UNSEEN = auto()
    AS_ITS_CALLER = auto()
    LOOKUP = auto()
    RESOLVING = auto()


class Trace:
    """Its process is good for nothing else afterwards. `stop` must end that process."""

    def __init__(self, names: Names, file: str, stop: Callable[[Unrepeatable], NoReturn]) -> None:
        self._names, self._file, self._stop = names, file, stop
        self._kinds: dict[int, _Kind] = {}  # by the id of the code
        self._kept: list[object] = []  # what is known by its id stays alive, so that nothing else gets that id
        self._users: list[tuple[CodeType, dict[str, Any]]] = []
        self._harmless: set[object] = set()
        self._judging = False
        self._frame: FrameType | None = None  # whose return ends that state
        self._before: list[tuple[bool, FrameType | None]] = []

    def __enter__(self) -> None:
        around(SourceFileLoader, "exec_module", self._import)
        sys.addaudithook(self._audit)
        sys.setprofile(self._profile)

    def __exit__(self, *_: object) -> None:
        self._judging = False
        if sys.getprofile() != self._profile:
            self._stop(Unrepeatable("could not be followed to its end", self._file))
        sys.setprofile(None)
        for code, scope in self._users:
            if found := _handed_on(code, scope):
                self._stop(Unrepeatable(f"refers to `{found[0]}`", self._names.of(code.co_filename), found[1]))

    def _profile(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "c_call":
            if self._judging:
                bound = argument.__self__
                owner = bound if type(bound) is ModuleType or isinstance(bound, type) else type(bound)
                key = id(owner), argument.__name__ if bound is not None else argument
                if key not in self._harmless:
                    if name := harmless.name_if_unknown(argument):
                        self._found(f"calls `{name}`", frame)
                    self._harmless.add(key)
                    self._kept.append(owner)
        elif event == "call":
            kind = self._kinds.get(id(frame.f_code)) or self._classify(frame)
            if kind is _Kind.LOOKUP:
                self._found(_LOOKUPS[frame.f_code.co_name].format_map(frame.f_locals), frame, through=False)
            if kind is _Kind.RESOLVING and self._judging:
                self._check_for_links(frame.f_locals[frame.f_code.co_varnames[0]], frame)
            if kind is not _Kind.AS_ITS_CALLER and self._judging != (kind is _Kind.JUDGED):
                self._before.append((self._judging, self._frame))
                self._judging, self._frame = not self._judging, frame
        elif frame is self._frame and event == "return":
            self._judging, self._frame = self._before.pop()

    def _classify(self, frame: FrameType) -> _Kind:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        kind = _Kind.AS_ITS_CALLER
        if is_users(code.co_filename):
            self._users.append((code, frame.f_globals))
            kind = _Kind.JUDGED
        elif module == __name__ or harmless.is_unseen(module, code.co_qualname):
            kind = _Kind.UNSEEN
        elif (module, code.co_qualname) in harmless.RESOLVING:
            kind = _Kind.RESOLVING
        elif module.startswith("airflow.") and code.co_name in _LOOKUPS:
            kind = _Kind.LOOKUP
        elif module.startswith("airflow.") and code.co_name in _STEPS:
            kind = _Kind.JUDGED
        elif code.co_name == "<module>" and not code.co_filename.startswith("<"):
            kind = _Kind.UNSEEN if harmless.is_trusted_import(module) else _Kind.JUDGED
        self._kinds[id(code)] = kind
        self._kept.append(code)
        return kind

    def _check_for_links(self, path: Any, frame: FrameType) -> None:
        """A link may be pointed elsewhere at any time, as at each new checkout."""
        if os.path.realpath(path) != os.path.abspath(path):  # noqa: PTH100
            self._found(f"follows a link to `{os.fsdecode(os.path.realpath(path))}`", frame, through=False)

    def _import(self, original: Callable[..., None], loader: Any, module: ModuleType) -> None:
        """A trusted import runs at full speed, until it reaches code of the user's."""
        outer, path = sys.getprofile(), str(loader.path)
        if "/../" in path and self._names.of(path) != os.path.relpath(path, self._names.root):
            self._check_for_links(path, sys._getframe())
        followed = is_users(path) or (outer and not harmless.is_trusted_import(module.__name__))
        sys.setprofile(self._profile if followed else None)
        try:
            original(loader, module)
        finally:
            sys.setprofile(outer)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "import":  # with a path only for a module of native code
            if arguments[1] and sys.getprofile() and not harmless.is_trusted_import(arguments[0]):
                self._found(f"loads the native module `{arguments[0]}`", sys._getframe(1))
        elif event == "open":
            # Unseen code may read modules, which a version holds. It must not read the user's data on their behalf.
            path, is_under_judged = str(arguments[0]), self._before and sys.getprofile()
            is_data = is_under_judged and is_users(path) and not path.endswith(MODULES)
            if (self._judging or is_data) and not harmless.is_time_zone(path):
                self._found(f"opens `{path.rpartition('/')[2]}`", sys._getframe(1), through=False)
        elif self._judging and event not in harmless.AUDIT_EVENTS:
            self._found(f"calls `{event}`", sys._getframe(1))

    def _found(self, what: str, innermost: FrameType, *, through: bool = True) -> NoReturn:
        self._judging = False
        sys.setprofile(None)
        frames = []
        frame: FrameType | None = innermost
        while frame and not is_users(frame.f_code.co_filename):
            frames.append(frame)
            frame = frame.f_back
        if through and frames:
            what += f", {_through(frames)}"
        if frame:
            self._stop(Unrepeatable(what, self._names.of(frame.f_code.co_filename), frame.f_lineno))
        made = (Places.latest.of(each.f_locals.get("self")) for each in frames if Places.latest)
        self._stop(Unrepeatable(what, *next((place for place in made if place[1]), (self._file, None))))


def _through(frames: list[FrameType]) -> str:
    """The library's code that a person would look at: a module's top level, a constructor, or what was called."""
    top_levels = (frame.f_globals.get("__name__") for frame in frames if frame.f_code.co_name == "<module>")
    if modules := [name for name in top_levels if name != "__main__"]:
        return f"while it imports `{modules[-1]}`"
    if templates := [frame for frame in frames if frame.f_code.co_name == "resolve_template_files"]:
        return f"to read a template of `{getattr(templates[0].f_locals.get('self'), 'task_id', '?')}`"
    constructors = [frame for frame in frames if frame.f_code.co_name == "__init__"]
    return f"through `{(constructors or frames)[-1].f_code.co_qualname}`"


def _handed_on(code: CodeType, scope: dict[str, Any]) -> tuple[str, int | None] | None:
    """A native function that this code can name, as in `partial(date.today)`, with its line."""
    waiting: list[tuple[object, int | None]] = []
    attributes: dict[str, int | None] = {}
    for step in dis.get_instructions(code):
        line, in_function = step.positions and step.positions.lineno, code.co_name != "<module>"
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            waiting.append((scope.get(step.argval), line))
        elif step.opname == "IMPORT_NAME" and in_function:
            waiting.append((sys.modules.get(step.argval), line))
        elif (
            step.opname == "LOAD_ATTR"
            or (step.opname == "IMPORT_FROM" and in_function)
            or (step.opname == "LOAD_CONST" and isinstance(step.argval, str) and "getattr" in code.co_names)
        ):
            attributes[step.argval] = line
    seen = set()
    while waiting:
        value, line = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) is ClassMethodDescriptorType:
            value = getattr(value.__objclass__, value.__name__)
        if type(value) is BuiltinFunctionType and (name := harmless.name_if_unknown(value)):
            return name, line
        if issubclass(type(value), ModuleType | type):
            waiting += ((inspect.getattr_static(value, name, None), line) for name, line in attributes.items())
    return None
