"""Decides for each file whether a task gets the stored content or the real one.

A file that a task has written is that task's output, and is seen as it is. A mark beside the stored versions says so
to later tasks, for as long as the file keeps that content.
"""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import structlog

from verdag.core.model.runs import Run
from verdag.dagfiles import project
from verdag.dagfiles.snapshots import WRITE_MARKS, mark_name, project_name, stored_name
from verdag.extractor.sources import is_users

log = structlog.get_logger(logger_name="task")

real_open, real_stat = open, os.stat  # before they are redirected
_MAY_BE_CODE = frozenset({"", *project.MODULES, *project.SCRIPTS, *project.TEMPLATES, *project.SETTINGS})


class StoredFiles:
    def __init__(self, copy: Path, names: project.Names, *, is_scratch: bool) -> None:
        self.names = names
        self.run: Run | None = None
        self.written: set[str] = set()  # by this attempt
        self.templates: set[str] = set()
        self._copy, self._is_scratch = copy, is_scratch
        self._told: set[str] = set()

    def end_attempt(self) -> dict[str, str]:
        """The marks that it leaves, by the names of their files."""
        marks = {}
        while self.written:
            mark = self._mark(name := self.written.pop())
            marks[mark.name] = self._signature(_content(self.names.path(name)))
            with suppress(OSError):
                mark.parent.mkdir(exist_ok=True)
                mark.write_text(marks[mark.name])
        self._told.clear()
        return marks

    def stored(self, path: str) -> Path:
        return self._copy / stored_name(self.names.of(path))

    def paths(self) -> Iterator[str]:
        """The real paths of the version's code."""
        for folder, _, files in os.walk(self._copy):
            names = (project_name(os.path.relpath(f"{folder}/{file}", self._copy)) for file in files)
            yield from filter(self.holds, map(self.names.path, names))

    def holds(self, path: str) -> bool:
        if project.suffix_of(path) not in _MAY_BE_CODE or not is_users(path):
            return False
        status, name = status_of(self.stored(path)), self.names.of(path)
        return bool(status and stat.S_ISREG(status.st_mode) and _is_code(name, status))

    def has_changed(self, path: str) -> bool:
        """By a deploy, and not by a task."""
        if not self.holds(path) or stamp_of(path) == stamp_of(stored := self.stored(path)):
            return False
        return (now := _content(path)) != _content(stored) and not self._is_output(self.names.of(path), now)

    def source_of(self, path: str, *, tell: bool = True) -> str:
        """The file to read for `path`."""
        if not self.has_changed(path):
            return path
        if tell and (name := self.names.of(path)) not in self._told:
            self._told.add(name)
            log.info(f"{name} has changed since the run began. The task gets the run's version of it.")
        return str(self.stored(path))

    def note_access(self, path: str, writes: bool) -> None:
        """Also of a file that only another DAG's version holds, such as the settings that this task makes for it."""
        if writes and project.suffix_of(path) in _MAY_BE_CODE and is_users(path):
            name, status = self.names.of(path), status_of(path)
            if (status and _is_code(name, status) and not name.startswith("../../")) or self.holds(path):
                self.written.add(name)

    def _is_output(self, name: str, content: bytes | None) -> bool:
        """After a clear, the run is again given its version, whatever was written before."""
        if name in self.written:
            return True
        if _content(mark := self._mark(name)) != self._signature(content).encode():
            return False
        cleared_at = self.run and self.run.clear_number and self.run.queued_at
        return not cleared_at or real_stat(mark).st_mtime > cleared_at.timestamp()

    def _mark(self, name: str) -> Path:
        return self._copy.with_name(WRITE_MARKS) / mark_name(self.names.root, name)

    def _signature(self, content: bytes | None) -> str:
        """What is written in a scratch folder counts only for the run that wrote it."""
        scope = self.run.uid if self.run and self._is_scratch else ""
        return f"{scope} {content is not None and hashlib.sha256(content).hexdigest()}"


def _is_code(name: str, status: os.stat_result) -> bool:
    by_name = project.is_source(name) or project.is_settings(name) or project.is_script(name, status.st_mode)
    return by_name and project.fits_code(name, status.st_size)


def status_of(path: str | Path) -> os.stat_result | None:
    try:
        return real_stat(path)
    except (OSError, ValueError):
        return None


def stamp_of(path: str | Path) -> tuple[int, int] | None:
    """The files of a scratch folder have the same as the stored ones, until they are written."""
    status = status_of(path)
    return (status.st_size, status.st_mtime_ns) if status else None


def _content(path: str | Path) -> bytes | None:
    try:
        with real_open(path, "rb") as file:
            return file.read()
    except OSError:
        return None
