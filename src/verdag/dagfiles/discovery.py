"""Finds the DAG files of a folder as Airflow would, without importing Airflow or any of them."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import PathSpec

from verdag.airflow_config import airflow_setting
from verdag.core.model.errors import InvalidInput
from verdag.extractor.syntax import mentions_dags

IGNORE_FILE = ".airflowignore"
_COMMENT = re.compile(r"\s*#.*")


class IgnoreRule(NamedTuple):
    matches: Callable[[Path, bool], bool]  # given the path, and whether it is a folder
    ignores: bool = True  # False for a glob that begins with "!"


def dag_files(root: Path, default_syntax: str = "glob") -> list[str]:
    """The files that may define DAGs, relative to `root` and sorted."""
    safe_mode = _is_safe_mode()
    return sorted(
        path.relative_to(root).as_posix()
        for path in _walk(root, default_syntax)
        if path.suffix.lower() in (".py", ".zip") and path.is_file() and _may_define_dags(path, safe_mode)
    )


def may_be_found(file: Path) -> bool:
    """By its own words and the .airflowignore beside it, for when it is not known which folder would be served."""
    ignore_file = file.with_name(IGNORE_FILE)
    rules = read_ignore_rules(ignore_file, file.parent) if ignore_file.is_file() else []
    return not is_ignored(file, False, rules) and _may_define_dags(file, _is_safe_mode())


def _is_safe_mode() -> bool:
    return (airflow_setting("dag_discovery_safe_mode") or "").lower() not in ("false", "f", "0")


def python_files(root: Path, default_syntax: str = "glob") -> list[Path]:
    """All that .airflowignore leaves in, whatever their words."""
    return [path for path in _walk(root, default_syntax) if path.suffix == ".py" and path.is_file()]


def _walk(root: Path, default_syntax: str) -> Iterator[Path]:
    """Follows links to folders, entering each folder once and by its real name if it has one here."""
    waiting: list[tuple[Path, list[IgnoreRule]]] = [(root, [])]
    linked: list[tuple[Path, list[IgnoreRule]]] = []
    seen = set()
    while waiting or linked:
        folder, rules = (waiting or linked).pop()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        entries = _entries(folder)
        if any(entry.name == IGNORE_FILE and entry.is_file() for entry in entries):
            rules = rules + read_ignore_rules(folder / IGNORE_FILE, root, default_syntax)
        for entry in entries:
            path, is_folder = folder / entry.name, os.path.isdir(entry)  # noqa: PTH112 (never raises)
            if is_ignored(path, is_folder, rules):
                continue
            if not is_folder:
                yield path
            elif not _holds_no_dags(path):
                (linked if entry.is_symlink() else waiting).append((path, rules))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except FileNotFoundError:  # removed while we were walking
        return []
    except OSError as error:
        raise InvalidInput(
            f"Cannot read the folder {folder}: {error.strerror}.",
            f"Make it readable, or list it in {IGNORE_FILE}.",
        ) from None


def _holds_no_dags(folder: Path) -> bool:
    """A virtual environment holds all of Airflow's example DAGs, and none of the user's."""
    return folder.name in (".git", "__pycache__") or os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110


def is_ignored(path: Path, is_folder: bool, rules: list[IgnoreRule]) -> bool:
    return next((rule.ignores for rule in reversed(rules) if rule.matches(path, is_folder)), False)


def read_ignore_rules(file: Path, root: Path, default_syntax: str = "glob") -> list[IgnoreRule]:
    """`default_syntax` is for when no setting names one. That of Airflow 2 is "regexp"."""
    syntax = (airflow_setting("dag_ignore_file_syntax") or default_syntax).lower()
    if syntax not in ("glob", "regexp"):
        raise InvalidInput(f"[core] dag_ignore_file_syntax cannot be {syntax!r}.", "Use glob or regexp.")
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InvalidInput(f"Cannot read {file}: {error}.", "Save it as readable UTF-8 text.") from None
    rules = []
    for number, line in enumerate(lines, 1):
        if (pattern := _COMMENT.sub("", line).strip()) in ("", "/"):
            continue
        try:
            rules.append(_regexp_rule(pattern, root) if syntax == "regexp" else _glob_rule(pattern, file.parent))
        except (re.error, ValueError) as error:
            raise InvalidInput(
                f"{file}:{number}: {pattern!r} is not a valid {syntax} pattern: {error}.",
                "Correct it, or set AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX to the syntax of the file.",
            ) from None
    return rules


def _regexp_rule(pattern: str, root: Path) -> IgnoreRule:
    expression = re.compile(pattern)
    return IgnoreRule(lambda path, _: bool(expression.search(path.relative_to(root).as_posix())))


def _glob_rule(pattern: str, folder: Path) -> IgnoreRule:
    glob = pattern.removeprefix("!")
    spec = PathSpec.from_lines("gitignore", [glob])
    anchored = "/" in glob.rstrip("/")

    def matches(path: Path, is_folder: bool) -> bool:
        name = path.relative_to(folder).as_posix() if anchored else path.name
        return spec.match_file(f"{name}/") if is_folder else not glob.endswith("/") and spec.match_file(name)

    return IgnoreRule(matches, ignores=glob == pattern)


def _may_define_dags(path: Path, safe_mode: bool) -> bool:
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                return any(name.endswith(".py") and "/" not in name for name in archive.namelist())
        return not safe_mode or mentions_dags(path.read_bytes())
    except zipfile.BadZipFile:
        return False
    except OSError:
        return True  # compiling it will say what is wrong
