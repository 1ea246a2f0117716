"""Lets a task work in the real project folder, and still gives it the code that its run began with.

Paths stay real, so data is read and written in place. Where a file of the run's version has since been edited or
removed, whoever imports, renders, opens or starts it gets the stored content.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from verdag.core.model.attempts import Assignment
from verdag.core.model.compiled import Problem
from verdag.core.model.runs import Code, Run
from verdag.dagfiles.project import Names
from verdag.dagfiles.snapshots import stored_name
from verdag.runtime.compiler.load import LoadFailed
from verdag.runtime.stored_code import listings, redirects
from verdag.runtime.stored_code.files import StoredFiles
from verdag.runtime.stored_code.programs import Programs

_in_use: list[tuple[StoredFiles, Programs]] = []  # one at most
_listeners: list[Callable[[str, str], None]] = []


def use(code: Code, names: Names, assignment: Assignment | None) -> None:
    """For the rest of this process's life."""
    if _in_use or not code.copy:
        return
    if not Path(code.copy, stored_name(code.file)).is_file():  # it must not fall back on what the folder holds now
        remedy = "The server's log says why. Clear the run onto the latest version."
        raise LoadFailed(Problem(construct="import", message="The run's code is gone.", remedy=remedy, file=code.file))
    files = StoredFiles(Path(code.copy), names, is_scratch=bool(code.scratch))
    files.run = assignment.run if assignment else None
    redirects.install(files)
    _in_use.append((files, Programs(files)))


def while_importing() -> AbstractContextManager[None]:
    return listings.as_stored(lambda: _in_use[0][0] if _in_use else None)


def tell_of_marks(tell: Callable[[str, str], None]) -> None:
    """For a process with a copy of its own, whose marks of written files no other task would see."""
    _listeners.append(tell)


def begin_attempt(run: Run) -> None:
    for files, _ in _in_use:
        files.run = run


def end_attempt() -> None:
    """Before its report, so that the next task sees what this one wrote."""
    for files, programs in _in_use:
        programs.end_attempt()
        for name, signature in files.end_attempt().items():
            for tell in _listeners:
                tell(name, signature)


def first_missing(modules: list[str]) -> str | None:
    """The name of one of these files that the version does not hold, if there is a version."""
    paths = [f"{path.partition('.zip/')[0]}.zip" if ".zip/" in path else path for path in modules]
    return next((files.names.of(path) for files, _ in _in_use for path in paths if not files.holds(path)), None)
