"""What an import reads, so that a server knows when to compile the file again."""

import functools
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

_REACHING_OUT = frozenset({"socket.connect", "subprocess.Popen", "os.system", "sqlite3.connect"})
_LISTING = frozenset({"os.listdir", "os.scandir"})
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/usr/", "/etc/localtime", "/etc/timezone")


@dataclass
class Reads:
    root: str  # ends with a separator
    inputs: set[str] = field(default_factory=set)
    outside: bool = False


_current: list[Reads] = []


@contextmanager
def recording(root: Path) -> Iterator[Reads]:
    _listen()
    _current.append(Reads(os.path.join(root.absolute(), "")))  # noqa: PTH118
    try:
        yield _current[-1]
    finally:
        _current.pop()


@functools.cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one, and it does nothing outside `recording`."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _current and (event == "open" or event in _LISTING or event in _REACHING_OUT):
            _note(_current[-1], event, arguments[0])

    sys.addaudithook(hook)


def _note(reads: Reads, event: str, target: object) -> None:
    if event not in _REACHING_OUT:
        if not isinstance(target, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(target))  # noqa: PTH100 (links must stay as they were named)
        is_inside = f"{path}/".startswith(reads.root) and "site-packages" not in path[len(reads.root) :]
        if is_inside and event == "open":
            with suppress(ValueError):  # bytecode that is being written has another name
                source = importlib.util.source_from_cache(path) if "__pycache__" in path else path
                reads.inputs.add(source[len(reads.root) :])
            return
        if not is_inside and (path.startswith((sys.prefix, sys.base_prefix, *_SYSTEM)) or path in sys.path):
            return
    # A folder's listing counts as outside: a new file in it changes none of the inputs.
    reads.outside = reads.outside or _asked_by_the_user(reads.root)


def _asked_by_the_user(root: str) -> bool:
    """False for Python's search for a module, and for what a library does while it is being imported."""
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_code.co_filename.startswith(root) and "site-packages" not in frame.f_code.co_filename:
            return True
        frame = frame.f_back
    return False
