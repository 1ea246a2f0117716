"""The files and environment variables that an import reads, so that a server knows when to compile it again."""

import functools
import hashlib
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from verdag.core.model.compiled import ALL_VARIABLES
from verdag.dagfiles.project import Names, fits_code
from verdag.extractor.sources import is_users

_SYSTEM = ("/proc/", "/sys/", "/dev/")


@dataclass
class Reads:
    names: Names
    inputs: dict[str, str] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)


_current: list[Reads] = []


@contextmanager
def recording(names: Names) -> Iterator[Reads]:
    _listen()
    _current.append(reads := Reads(names))
    environ: Any = type(os.environ)
    get, iterate = environ.__getitem__, environ.__iter__
    environ.__getitem__ = lambda self, name: reads.variables.add(str(name)) or get(self, name)  # type: ignore[func-returns-value]
    environ.__iter__ = lambda self: reads.variables.add(ALL_VARIABLES) or iterate(self)  # type: ignore[func-returns-value]
    try:
        yield reads
    finally:
        environ.__getitem__, environ.__iter__ = get, iterate
        _current.pop()
        reads.inputs |= dict.fromkeys(reads.written & reads.inputs.keys(), "")


def on_file_access(note: Callable[[str, bool], None]) -> None:
    """From now on, `note` hears of each file that Python opens, renames or removes, and whether that changes it."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            paths, writes = arguments[:1], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
        elif event in ("os.rename", "os.remove"):
            paths, writes = arguments[:2], True
        else:
            return
        for path in paths:
            if isinstance(path, str | bytes | os.PathLike):
                note(os.fsdecode(path), writes)

    sys.addaudithook(hook)


@functools.cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one, and it does nothing outside `recording`."""
    on_file_access(_note)


def _note(path: str, writes: bool) -> None:
    if not _current or path.startswith(_SYSTEM) or not is_users(path):
        return
    reads = _current[-1]
    name = reads.names.of(path)
    if writes:
        reads.written.add(name)
    elif name not in reads.inputs and name.isprintable():
        reads.inputs[name] = ""  # first, since hashing opens it again
        with suppress(OSError, ValueError):
            status = os.stat(path)  # noqa: PTH116
            if stat.S_ISREG(status.st_mode) and fits_code(name, status.st_size):
                with open(path, "rb") as file:  # noqa: PTH123
                    reads.inputs[name] = hashlib.file_digest(file, "sha256").hexdigest()
