"""Lets an import that builds DAGs from a listing, as dag-factory does, find the version's files after they are gone.

A file that is gone may have been renamed, so the folder's newer files of the same kind are then left out.
"""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from verdag.dagfiles.project import suffix_of
from verdag.extractor.sources import is_users
from verdag.runtime.stored_code.files import StoredFiles

_scandir, _listdir = os.scandir, os.listdir
_importing: list[Callable[[], StoredFiles | None]] = []


@contextmanager
def as_stored(files: Callable[[], StoredFiles | None]) -> Iterator[None]:
    """Afterwards listings are real again, also for a module that has kept one of the functions."""
    _importing.append(files)
    _install(scandir, listdir)
    try:
        yield
    finally:
        _importing.pop()
        _install(_scandir, _listdir)


def scandir(path: Any = None) -> Any:
    return _Entries(entries) if (entries := _restored(path)) else _scandir(path)


def listdir(path: Any = None) -> Any:
    return [each.name for each in entries] if (entries := _restored(path)) else _listdir(path)


def _install(scans: Callable[..., Any], lists: Callable[..., Any]) -> None:
    vars(os).update(scandir=scans, listdir=lists)
    os.supports_fd.update((scans, lists))
    globber: Any = getattr(glob, "_StringGlobber", None)
    if globber and globber.scandir in (_scandir, scandir):  # Python 3.13 keeps it for `Path.glob`
        globber.scandir = staticmethod(scans)


class _Entry:
    """A stored file or folder, under its real path."""

    def __init__(self, stored: os.DirEntry[str], folder: str | Path) -> None:
        self.stored, self.path = stored, os.path.join(folder, stored.name)  # noqa: PTH118 (as `scandir` spells it)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stored, name)

    def __fspath__(self) -> str:
        return self.path


def _restored(path: Any) -> list[Any]:
    """Empty if the real listing is right."""
    folder = "." if path is None else path
    files = _importing[0]() if _importing else None
    if not files or not isinstance(folder, str | Path) or not is_users(str(folder)):
        return []
    if not (gone := _gone(files, files.stored(str(folder)), folder)):
        return []
    kinds = {suffix_of(each.name) for each in gone if each.is_file()}
    real = _entries(folder)
    return [*gone, *(each for each in real if suffix_of(each.name) not in kinds or _stays(files, each))]


def _stays(files: StoredFiles, entry: os.DirEntry[str]) -> bool:
    return entry.is_dir() or files.holds(entry.path)


def _gone(files: StoredFiles, stored: str | Path, folder: str | Path) -> list[_Entry]:
    """What a deploy has removed, and not a task."""
    entries = (_Entry(each, folder) for each in _entries(stored))
    missing = (each for each in entries if not os.access(each.path, os.F_OK))  # `stat` would find the stored one
    return [
        each
        for each in missing
        if (_gone(files, each.stored.path, each.path) if each.is_dir() else files.has_changed(each.path))
    ]


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), _scandir(folder) as found:
        return list(found)
    return []


class _Entries:
    """What `os.scandir` gives: an iterator that can be closed."""

    def __init__(self, entries: Sequence[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def close(self, *_: object) -> None:
        pass

    __exit__ = close
