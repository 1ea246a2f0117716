"""Where a checkout begins, and which of its folders may hold the project's code."""

import os
import re
import stat
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

_REPOSITORY = (".git", ".hg")
# For a copy without its history.
_PROJECT = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Dockerfile", "LICENSE"),
    *(".astro", ".github", ".gitignore", ".gitlab-ci.yml", ".pre-commit-config.yaml"),
)
TESTS = frozenset({"test", "tests", "unit_tests", "integration_tests"})
_MOCKS = re.compile(r"_*(\w+_)?(mock|stub|fake|fixture)s?(_\w+)?_*|testing")
_GENERATED = frozenset({"node_modules", "site-packages", "dist-packages", "__pycache__"})
_DEPTH = 5


def top_of(dag_folder: Path) -> Path:
    """The repository around a DAG folder or, if there is none, the outermost folder that looks like a project."""
    above = list(takewhile(_is_private, dag_folder.parents))
    folders = [dag_folder, *above]
    if repository := next((each for each in folders if _has_any(each, _REPOSITORY)), None):
        return repository
    projects = [
        folder
        for below, folder in zip(folders, above, strict=False)
        if _has_any(folder, _PROJECT) or below.name == "dags" or _has_any(below, ("__init__.py",))
    ]
    return projects[-1] if projects else dag_folder


def is_project(folder: Path) -> bool:
    """As opposed to a plain folder of DAGs, all of which Airflow would read."""
    return _has_any(folder, (*_REPOSITORY, *_PROJECT, "dags", "src"))


def _is_private(folder: Path) -> bool:
    """What lies in /tmp or in a home folder is not part of a project just because the project lies there too."""
    try:
        return folder not in (folder.parent, Path.home()) and not folder.stat().st_mode & stat.S_ISVTX
    except (OSError, RuntimeError):
        return False


def _has_any(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(folder / name) for name in names)  # noqa: PTH110 (never raises)


def is_generated(folder: Path) -> bool:
    """Whether tools filled it, as with a virtual environment or the copy that a build leaves."""
    is_build = folder.name == "lib" and folder.parent.name == "build"
    return folder.name in _GENERATED or is_build or _has_any(folder, ("pyvenv.cfg", "conda-meta"))


def _may_be_deployed(folder: Path) -> bool:
    name = folder.name
    return not (name.startswith(".") or name in TESTS or _MOCKS.fullmatch(name) or is_generated(folder))


def importable_under(top: Path) -> Iterator[Path]:
    """Each module and folder that a deployment could put on the import path: it lies in no package."""
    if not _is_private(top):
        return
    for name, folders, files in os.walk(top):
        folder = Path(name)
        folders[:] = sorted(each for each in folders if _may_be_deployed(folder / each))
        if "__init__.py" not in files or folder == top or folder.name in ("dags", "plugins", "include", "src"):
            yield from (folder / each for each in (*folders, *sorted(files)) if each in folders or each.endswith(".py"))
        if len(folder.parts) - len(top.parts) >= _DEPTH:
            folders.clear()
