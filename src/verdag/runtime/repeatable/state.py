"""What an import leaves behind, so that two imports in two processes can be compared. It needs no tracing."""

import datetime
import decimal
import dis
import functools
import gc
import hashlib
import logging
import os
import re
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from pathlib import Path, PurePath
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from verdag.core.model import wire
from verdag.core.model.compiled import Unrepeatable
from verdag.extractor import sources
from verdag.extractor.sources import is_users, users_modules
from verdag.runtime.compiler import LoadedFile
from verdag.runtime.compiler.project import names_of
from verdag.runtime.repeatable import harmless

_SCALARS = frozenset({str, bytes, int, float, complex, bool, type(None)})
_SHOWN = (str, bytes, int, float, Enum, PurePath, decimal.Decimal, re.Pattern, range, bytearray)
_TIMES = (datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo)
_IS_PYTHON_CLASS = 1 << 9 | 1 << 10  # on the heap, and open to subclasses
_IS_IMMUTABLE_CLASS = 1 << 8


class Resources(NamedTuple):
    """What a fork would share with its parent, or lack."""

    threads: set[int | None]
    descriptors: set[tuple[int, int]]

    @classmethod
    def now(cls) -> "Resources":
        descriptors = set()
        for name in os.listdir("/dev/fd"):  # noqa: PTH208
            with suppress(OSError):  # the listing's own descriptor
                descriptors.add((int(name), os.fstat(int(name)).st_ino))
        threads = {thread.native_id for thread in threading.enumerate()}
        return cls(threads | {int(task.name) for task in Path("/proc/self/task").glob("*")}, descriptors)

    def added(self) -> str | None:
        if Resources.now().descriptors - self.descriptors:
            gc.collect()
        now = Resources.now()
        if now.threads - self.threads:
            return "leaves a thread running"
        return "leaves a file or a socket open" if now.descriptors - self.descriptors else None


class _Opaque(Exception):
    """A native object whose state cannot be seen."""


def describe(loaded: LoadedFile) -> dict[str, wire.Held] | Unrepeatable:
    """A hash of each of the user's modules, of each of their global variables, and of each DAG."""
    names, seen = names_of(loaded.project), dict[int, tuple[int, object]]()
    held: list[tuple[str, object, str, int | None]] = []
    for module in users_modules().values():
        path = str(module.__file__)
        lines = _lines_of_globals(module)
        values = {name: value for name, value in vars(module).items() if not name.startswith("__")}
        held += ((f"`{name}`", value, names.of(path), lines.get(name)) for name, value in values.items())
    held += ((f"the DAG `{dag_id}`", dag, *loaded.places.of(dag)) for dag_id, dag in loaded.dags.items())
    sources_read = {names.of(path): sha256 for path, sha256 in sources.hashes.items()}
    sources_read[loaded.places.file] = loaded.source_sha256
    state = {f"{file}\0its source": wire.Held(sha256, file, None) for file, sha256 in sources_read.items()}
    for name, value, file, line in held:
        try:
            state[f"{file}\0{name}"] = wire.Held(_digest(value, seen), file, line)
        except _Opaque as opaque:
            return Unrepeatable(f"leaves a `{opaque}` in {name}", file, line)
    return state


def _lines_of_globals(module: ModuleType) -> dict[str, int | None]:
    with suppress(Exception):  # a module of native code has none
        stores = dis.get_instructions(compile(Path(str(module.__file__)).read_bytes(), "", "exec", dont_inherit=True))
        return {each.argval: each.positions.lineno for each in stores if each.opname == "STORE_NAME" and each.positions}
    return {}


def _digest(root: object, seen: dict[int, tuple[int, object]]) -> str:
    """Without recursion, as a chain of tasks is as deep as it is long."""
    told: list[object] = []
    waiting = [root]
    while waiting:
        value = waiting.pop()
        if type(value) in _SCALARS:
            told.append(value)
        elif known := seen.get(id(value)):
            told.append(known[0])
        else:
            seen[id(value)] = len(seen), value
            text, parts = _opened(value)
            told.append(text)
            waiting += parts
    return hashlib.sha256(ascii(told).encode()).hexdigest()


def _opened(value: Any) -> tuple[str, Iterable[object]]:
    """What tells this object from others, and the objects that it holds."""
    kind: Any = type(value)
    if issubclass(kind, dict):
        return kind.__name__, [*dict.keys(value), *dict.values(value), *_attributes(value)]
    if issubclass(kind, list | tuple | deque):
        return kind.__name__, [*value, *_attributes(value)]
    if issubclass(kind, set | frozenset):  # the order of other members depends on their addresses
        return f"{len(value)} {sorted(repr(each) for each in value if type(each) in _SCALARS)}", ()
    if issubclass(kind, _SHOWN + _TIMES):
        return re.sub(r" at 0x\w+", "", repr(value)), ()
    if kind is FunctionType:
        if not is_users(value.__code__.co_filename):
            return value.__qualname__, ()
        cells = [each for cell in value.__closure__ or () for each in gc.get_referents(cell)]
        return value.__qualname__, [value.__defaults__, value.__kwdefaults__, vars(value), *cells]
    if issubclass(kind, type):
        own = {name: each for name, each in vars(value).items() if not name.startswith(("__", "_abc"))}
        return value.__qualname__, [own] if value.__module__ in _users_module_names() else ()
    if kind is MethodType:
        return "method", [value.__self__, value.__func__]
    if kind is functools.partial:
        return "partial", [value.func, value.args, value.keywords]
    if issubclass(kind, ModuleType | BuiltinFunctionType | logging.Logger) or kind.__module__.startswith("structlog"):
        return kind.__name__, ()
    if not harmless.is_plain_type(native := _native_base(kind)):
        raise _Opaque(f"{native.__module__}.{native.__name__}")
    return kind.__qualname__, _attributes(value)


@functools.cache
def _users_module_names() -> frozenset[str]:
    return frozenset(users_modules())


@functools.cache
def _native_base(kind: type) -> type:
    flags = _IS_PYTHON_CLASS | _IS_IMMUTABLE_CLASS
    return next(
        base
        for base in kind.__mro__
        if base.__flags__ & flags != _IS_PYTHON_CLASS or type(vars(base).get("__new__")) is BuiltinFunctionType
    )


@functools.cache
def _slots(kind: type) -> list[Any]:
    classes = (base for base in kind.__mro__ if "__slots__" in vars(base))
    members = ((name, each) for base in classes for name, each in vars(base).items())
    return [each for name, each in members if type(each).__name__ == "member_descriptor" and name != "last_loaded"]


def _attributes(value: Any) -> list[object]:
    """Read without running any code of the object's own."""
    kind: Any = type(value)
    found: list[object] = []
    with suppress(AttributeError):
        attributes = object.__getattribute__(value, "__dict__")
        found += (each for name, each in attributes.items() if name != "last_loaded")  # the loader's own clock
    for slot in _slots(kind):
        with suppress(AttributeError):
            found.append(slot.__get__(value))
    return found
