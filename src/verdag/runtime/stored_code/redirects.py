"""Has `open`, `stat`, imports and Jinja go by `StoredFiles`."""

import _io
import builtins
import functools
import io
import os
import posixpath
import sys
import tokenize
from collections.abc import Callable
from importlib import machinery, util
from pathlib import Path
from typing import Any

import jinja2

from verdag.extractor import sources
from verdag.extractor.wrapping import around
from verdag.runtime.compiler import reads
from verdag.runtime.stored_code.files import StoredFiles


def install(files: StoredFiles) -> None:
    def finder_for(folder: str) -> _Finder:
        if not sources.is_users(folder) or not files.stored(folder).is_dir():
            raise ImportError(folder)
        return _Finder(folder, files)

    sys.path_hooks.insert(0, finder_for)
    sources.forget_listings()
    # Python's loaders read through `_io`, and `inspect` through `tokenize`.
    vars(builtins)["open"] = vars(io)["open"] = vars(_io)["open"] = vars(tokenize)["_builtin_open"] = _Open(open, files)
    for original in (os.stat, os.lstat):  # a size must fit what is then read, or an archive of the file is cut short
        vars(os)[original.__name__] = redirected = _Stat(original, files)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            able.update([redirected] * (original in able))
    reads.on_file_access(files.note_access)
    around(jinja2.FileSystemLoader, "get_source", functools.partial(_note_template, files))


def _note_template(files: StoredFiles, original: Callable[..., Any], loader: Any, environment: Any, name: str) -> Any:
    files.templates.update(files.names.of(posixpath.join(folder, name)) for folder in loader.searchpath)
    return original(loader, environment, name)


class _Redirected:
    """An object, since a function would become a method where a class keeps `open` as an attribute."""

    def __init__(self, original: Callable[..., Any], files: StoredFiles) -> None:
        self.__name__ = self.__qualname__ = original.__name__
        self.__wrapped__ = original
        self._original, self._files = original, files
        self.__module__ = "os" if isinstance(self, _Stat) else "io"  # where pickle finds it

    def __reduce__(self) -> str:
        return self.__name__

    def _source_of(self, file: Any, *, tell: bool) -> Any:
        if not isinstance(file, str | Path):
            return file
        source = self._files.source_of(path := str(file), tell=tell)
        return file if source == path else source


class _Open(_Redirected):
    def __call__(self, file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        source = file if set(mode) & set("wxa+") else self._source_of(file, tell=True)
        return self._original(source, mode, *more, **options)


class _Stat(_Redirected):
    def __call__(self, path: Any, **options: Any) -> Any:
        is_relative_to_descriptor = options.get("dir_fd") is not None
        return self._original(path if is_relative_to_descriptor else self._source_of(path, tell=False), **options)


class _Finder(machinery.FileFinder):
    """Finds the version's modules even when they have been moved or removed."""

    def __init__(self, folder: str, files: StoredFiles) -> None:
        super().__init__(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )
        self._files = files

    def find_spec(self, fullname: str, target: Any = None) -> machinery.ModuleSpec | None:
        base = f"{self.path}/{fullname.rpartition('.')[2]}"
        for path in (f"{base}/__init__.py", f"{base}.py"):
            if self._files.holds(path):
                return util.spec_from_file_location(fullname, path)
        if (spec := super().find_spec(fullname, target)) or not self._files.stored(base).is_dir():
            return spec
        spec = machinery.ModuleSpec(fullname, None)
        spec.submodule_search_locations = [base]
        return spec
