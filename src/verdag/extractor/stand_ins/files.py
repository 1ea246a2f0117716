"""The files of an import: it reads the checkout in place of a deployment's folders, and writes to a scratch folder."""

from __future__ import annotations

import builtins
import io
import os
import pathlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..hints.stand_ins import PREFIX
from ..records import Surroundings
from ..sources import is_in_packages
from ..wrapping import around
from .ledger import Origin, is_for_user, ledger

_HOMES = ("/opt/airflow/", "/usr/local/airflow/", "/home/airflow/", "/app/")
_CHANGES = {"os.remove", "os.rename", "os.rmdir", "os.truncate", "os.symlink", "os.link", "shutil.rmtree"}
_stat, _mkdir = os.stat, os.mkdir


def install(surroundings: Surroundings, scratch: str) -> None:
    files = _Files(surroundings, Path(scratch, str(os.getpid())))
    around(builtins, "open", files.open)
    around(io, "open", files.open)
    around(os, "open", files.open_descriptor)
    around(os, "mkdir", files.make_folder)
    for name in ("stat", "listdir", "scandir"):
        around(os, name, files.read)
    _renew_pathlib()
    sys.addaudithook(files.refuse_changes)


def _renew_pathlib() -> None:
    """Before Python 3.11, it keeps the functions that `os` and `io` had when it was imported."""
    if accessor := getattr(pathlib, "_NormalAccessor", None):
        for name, kept in list(vars(accessor).items()):
            for patched in (getattr(module, name, None) for module in (os, io)):
                if kept and getattr(patched, "__wrapped__", None) is kept:
                    setattr(accessor, name, staticmethod(patched))  # type: ignore[arg-type]


def _exists(path: Path) -> bool:
    try:
        _stat(path)
    except (OSError, ValueError):
        return False
    return True


def _absolute(path: object) -> Path | None:
    return Path(os.path.abspath(os.fsdecode(path))) if isinstance(path, (str, bytes, os.PathLike)) else None  # noqa: PTH100


class _Files:
    def __init__(self, surroundings: Surroundings, scratch: Path) -> None:
        self._top, self._scratch = Path(surroundings.top), scratch
        self._folders = list(map(Path, surroundings.folders))
        self._packages = {name: Path(place) for name, place in surroundings.modules.items()}
        self._homes = (*_HOMES, f"{os.environ.get('AIRFLOW_HOME')}/")
        self._temporary = Path(tempfile.gettempdir())

    def open(self, original: Callable[..., Any], /, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(getattr(kwargs.get("opener"), "__self__", None), Path):
            del kwargs["opener"]  # that of Python 3.9 opens its own path, whatever name it is given
        if set(mode) & set("wax+") and not kwargs.get("opener"):
            return original(self._to_write(file), mode, *args, **kwargs)
        return self.read(original, file, mode, *args, **kwargs)

    def open_descriptor(self, original: Callable[..., int], /, path: Any, flags: int, *args: Any, **kwargs: Any) -> int:
        """As `Path.touch` does."""
        is_made = flags & os.O_CREAT and kwargs.get("dir_fd") is None
        return original(self._to_write(path) if is_made else path, flags, *args, **kwargs)

    def make_folder(self, original: Callable[..., None], /, path: Any, *args: Any, **kwargs: Any) -> None:
        is_there = (full := _absolute(path)) is None or _exists(full) or kwargs.get("dir_fd") is not None
        original(path if is_there else self._to_write(path), *args, **kwargs)

    def read(self, original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        except FileNotFoundError:
            if not (args and (found := self._in_place_of(args[0], is_opened=original.__name__ == "open"))):
                raise
        return original(str(found), *args[1:], **kwargs)

    def _to_write(self, path: Any) -> Any:
        full = _absolute(path)
        if not full or full.parts[1:2] in (("dev",), ("proc",)) or not self._is_kept_clean(full):
            return path
        for folder in reversed(self._copy_of(full).parents):
            if not _exists(folder):
                _mkdir(folder)
        return str(self._copy_of(full))

    def _is_kept_clean(self, path: Path) -> bool:
        if self._is_exempt(path):
            return False
        is_temporary = path.is_relative_to(self._temporary) and PREFIX not in str(path)
        return path.is_relative_to(self._top) or (not is_temporary and is_for_user())

    def _is_exempt(self, path: Path) -> bool:
        """A virtual environment, or the folder for temporary files, may lie in the checkout."""
        return path.is_relative_to(self._scratch.parent) or is_in_packages(str(path))

    def _copy_of(self, path: Path) -> Path:
        return self._scratch / path.relative_to("/")

    def _in_place_of(self, path: object, *, is_opened: bool) -> Path | None:
        if not (full := _absolute(path)):
            return None
        if _exists(self._copy_of(full)) and not full.is_relative_to(self._scratch):
            return self._copy_of(full)
        given = Path(os.path.normpath(os.fsdecode(path)))  # type: ignore[arg-type]
        if (given.is_absolute() and full.is_relative_to(self._top)) or not is_for_user():
            return None
        # A name alone says too little, unless the folder before it is known to be the project's.
        is_deployed = str(given).startswith(self._homes) or PREFIX in str(given)
        parts = given.parts[given.is_absolute() :]
        starts = range(len(parts) - (0 if is_deployed or len(parts) == 1 else 1))
        for first, *rest in (parts[start:] for start in starts):
            places = [folder / first for folder in self._folders] + [self._packages.get(first)]
            for found in (place.joinpath(*rest) for place in places if place):
                if _exists(found):
                    ledger.note(Origin("file", str(given)))
                    return found
        if is_deployed and not is_opened:  # a folder that seems empty may have held what tasks are made from
            ledger.note(Origin("file", str(given)))
        return None

    def refuse_changes(self, event: str, arguments: tuple[Any, ...]) -> None:
        """For the ways to change a file that are not led to the scratch folder."""
        if event == "sqlite3.connect" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            paths = () if arguments[0] in (":memory:", "") else arguments[:1]
        elif event in _CHANGES and not any(isinstance(each, int) and each > 2 for each in arguments[1:]):
            paths = arguments[:2]
        else:
            return
        for path in filter(None, map(_absolute, paths)):
            if path.is_relative_to(self._top) and not self._is_exempt(path):
                raise PermissionError(f"With --stub-missing, an import cannot change {path}.")
