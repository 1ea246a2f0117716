"""Lets a task work in the real project folder, and still gives it the code that its run began with.

Paths stay real, so data is read and written in place. Where a file of the run's version has since been edited or
removed, whoever imports, renders, opens or starts it gets the stored content. A file that a task has written is that
task's output, and is seen as it is.
"""

import _io
import builtins
import hashlib
import io
import os
import posixpath
import re
import shutil
import subprocess
import sys
import tokenize
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import machinery, util
from pathlib import Path
from typing import Any

import jinja2
import structlog

from verdag import project
from verdag.model.attempts import Assignment
from verdag.model.compiled import Problem
from verdag.model.runs import Code, Run
from verdag.runtime.compiler import reads, sources
from verdag.runtime.compiler.problems import LoadFailed
from verdag.runtime.patching import around
from verdag.snapshots import project_name, stored_name

log = structlog.get_logger(logger_name="task")
_open = builtins.open


class StoredCode:
    def __init__(self, code: Code, names: project.Names) -> None:
        self._code, self._names = code, names
        self._copy = Path(code.copy or "")
        self._templates: set[str] = set()
        self._run: Run | None = None
        self._written: set[str] = set()
        self._told: set[str] = set()
        self._before_programs: dict[str, object] | None = None
        self._stand_ins: list[Path] = []

    def begin(self, run: Run) -> None:
        self._run, self._before_programs = run, None

    def end(self) -> None:
        """Before the attempt's report, so that the next task sees what this one wrote."""
        for name, before in (self._before_programs or {}).items():
            if _stamp(self._names.path(name)) != before:
                self._written.add(name)
        for name in self._written:
            with suppress(OSError):
                self._mark(name).parent.mkdir(exist_ok=True)
                self._mark(name).write_text(self._signature(_content(self._names.path(name))))
        self._written.clear()
        self._told.clear()
        while self._stand_ins:
            self._stand_ins.pop().unlink(missing_ok=True)

    def stored(self, path: str) -> Path:
        return self._copy / stored_name(self._names.of(path))

    def source_of(self, path: str) -> str:
        """The file to read for `path`."""
        if not (self._holds(path) and self._has_changed(path)):
            return path
        name = self._names.of(path)
        if name not in self._told:
            self._told.add(name)
            log.info(f"{name} has changed since the run began. The task gets the run's version of it.")
        return str(self.stored(path))

    def _has_changed(self, path: str) -> bool:
        if _stamp(path) == _stamp(stored := self.stored(path)):  # as in a scratch folder
            return False
        return (now := _content(path)) != _content(stored) and not self._is_output(self._names.of(path), now)

    def first_missing(self, paths: Iterable[str]) -> str | None:
        modules = (re.sub(r"(?<=\.zip)/.*", "", path) for path in paths)
        return next((self._names.of(path) for path in modules if not self.stored(path).is_file()), None)

    def _holds(self, path: str) -> bool:
        if project.suffix_of(path) not in _MAY_BE_CODE or not sources.is_users(path):
            return False
        name = self._names.of(path)
        try:
            status = self.stored(path).stat()
        except (OSError, ValueError):
            return False
        is_code = project.is_source(name) or project.is_settings(name) or project.is_script(name, status.st_mode)
        return is_code and project.fits_code(name, status.st_size) and self.stored(path).is_file()

    def _is_output(self, name: str, content: bytes | None) -> bool:
        """After a clear, the run is again given its version, whatever was written before."""
        if name in self._written:
            return True
        mark = self._mark(name)
        if _content(mark) != self._signature(content).encode():
            return False
        cleared_at = self._run and self._run.clear_number and self._run.queued_at
        return not cleared_at or mark.stat().st_mtime > cleared_at.timestamp()

    def _mark(self, name: str) -> Path:
        return self._copy.with_name("written") / hashlib.sha256(os.fsencode(self._names.path(name))).hexdigest()

    def _signature(self, content: bytes | None) -> str:
        """What is written in a scratch folder counts only for the run that wrote it."""
        scope = self._run.uid if self._run and self._code.scratch else ""
        return f"{scope} {content is not None and hashlib.sha256(content).hexdigest()}"

    def note_access(self, path: str, writes: bool) -> None:
        """Also of a file that only another DAG's version holds, such as the settings that this task makes for it."""
        if writes and project.suffix_of(path) in _MAY_BE_CODE and (stamp := _stamp(path)):
            name = self._names.of(path)
            is_code = (project.is_source(name) or project.is_settings(name)) and project.fits_code(name, stamp[0])
            if is_code and not name.startswith("../../"):
                self._written.add(name)
        if writes and self._holds(path):
            self._written.add(self._names.of(path))

    def template(self, original: Callable[..., Any], loader: Any, environment: Any, template: str) -> Any:
        for folder in loader.searchpath:
            path = posixpath.join(folder, *jinja2.loaders.split_template_path(template))
            if self._holds(path):
                self._templates.add(self._names.of(path))
                with suppress(FileNotFoundError), _open(self.source_of(path), encoding=loader.encoding) as file:
                    return file.read(), os.path.normpath(path), lambda: False
            elif Path(path).is_file():
                break
        return original(loader, environment, template)

    def start_program(self, original: Callable[..., None], popen: Any, args: Any, *more: Any, **options: Any) -> None:
        """A program reads the real folder, so a script that its command names is put there under another name."""
        paths = {path: project.is_script(path, mode) for path, mode in self._files() if self._holds(path)}
        if self._before_programs is None:
            others = {self._names.of(path) for path, is_script in paths.items() if not is_script} - self._templates
            self._before_programs = {name: _stamp(self._names.path(name)) for name in others}
        changed = list(filter(self._has_changed, paths))
        for path in filter(paths.get, changed):
            args = self._with_stand_in(args, path, options.get("cwd"))
        if changed and "" not in self._told:
            self._told.add("")
            log.warning(
                f"Since the run began, {', '.join(map(self._names.of, changed[:10]))} changed. A program that the task"
                " starts gets the run's version of a script that its command names, and other files as they are now."
            )
        original(popen, args, *more, **options)

    def _files(self) -> Iterator[tuple[str, int]]:
        """The real path of each file of the version, with its mode."""
        for stored in self._copy.rglob("*"):
            yield self._names.path(project_name(stored.relative_to(self._copy).as_posix())), stored.stat().st_mode

    def _with_stand_in(self, args: Any, path: str, cwd: Any) -> Any:
        spellings = {path, os.path.realpath(path), os.path.relpath(path, cwd or ".")}
        named = re.compile(rf"(?<![\w./-])((?:\./)?)({'|'.join(map(re.escape, spellings))})(?![\w./-])")
        stand_in = Path(path).with_name(f".verdag-{os.getpid()}-{Path(path).name}")

        def swapped(argument: Any) -> Any:
            if not isinstance(argument, str | Path) or not named.search(str(argument)):
                return argument
            try:
                if stand_in not in self._stand_ins:
                    shutil.copy(self.stored(path), stand_in)
                    self._stand_ins.append(stand_in)
            except OSError:  # the folder is read-only or gone, so the script can write nothing beside itself
                return named.sub(lambda _: str(self.stored(path)), str(argument))
            return named.sub(lambda found: found[1] + str(Path(found[2]).with_name(stand_in.name)), str(argument))

        return list(map(swapped, args)) if isinstance(args, list | tuple) else swapped(args)


_MAY_BE_CODE = frozenset({"", *project.MODULES, *project.SCRIPTS, *project.TEMPLATES, *project.SETTINGS})


def _content(path: str | Path) -> bytes | None:
    try:
        with _open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def _stamp(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class _Open:
    """An object, since a function would become a method where a class keeps `open` as an attribute."""

    __module__ = "io"

    def __init__(self, code: StoredCode) -> None:
        self._code = code
        self.__name__ = self.__qualname__ = "open"

    def __reduce__(self) -> str:
        return "open"

    def __call__(self, file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        if isinstance(file, str | Path) and not set(mode) & set("wxa+"):
            source = self._code.source_of(path := str(file))
            file = file if source == path else source
        return _open(file, mode, *more, **options)


class _Finder(machinery.FileFinder):
    """Finds the version's modules even when they have been moved or removed."""

    def __init__(self, folder: str, code: StoredCode) -> None:
        super().__init__(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )
        self._code = code

    def find_spec(self, fullname: str, target: Any = None) -> machinery.ModuleSpec | None:
        base = f"{self.path}/{fullname.rpartition('.')[2]}"
        for path in (f"{base}/__init__.py", f"{base}.py"):
            if self._code.stored(path).is_file():
                return util.spec_from_file_location(fullname, path)
        if (spec := super().find_spec(fullname, target)) or not self._code.stored(base).is_dir():
            return spec
        spec = machinery.ModuleSpec(fullname, None)
        spec.submodule_search_locations = [base]
        return spec


current: StoredCode | None = None


def use(code: Code, names: project.Names, assignment: Assignment | None) -> None:
    """For the rest of this process's life."""
    global current
    if current or not code.copy:
        return
    if not Path(code.copy, stored_name(code.file)).is_file():  # it must not fall back on what the folder holds now
        remedy = "The server's log says why. Clear the run onto the latest version."
        raise LoadFailed(Problem(construct="import", message="The run's code is gone.", remedy=remedy, file=code.file))
    current = stored = StoredCode(code, names)
    if assignment:
        stored.begin(assignment.run)

    def finder_for(folder: str) -> _Finder:
        if not sources.is_users(folder) or Path(folder).suffix == ".zip" or not stored.stored(folder).is_dir():
            raise ImportError(folder)
        return _Finder(folder, stored)

    sys.path_hooks.insert(0, finder_for)
    sources.forget_listings()
    # Python's loaders read through `_io`, and `inspect` through `tokenize`.
    vars(builtins)["open"] = vars(io)["open"] = vars(_io)["open"] = vars(tokenize)["_builtin_open"] = _Open(stored)
    reads.on_file_access(stored.note_access)
    around(jinja2.FileSystemLoader, "get_source", stored.template)
    around(subprocess.Popen, "__init__", stored.start_program)
