"""The packages that the project's lock file shows to have nothing to do with Airflow, installed or not."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

_LOCK_FILES = ("uv.lock", "poetry.lock")
_AIRFLOW = re.compile(r"apache_airflow(_core|_task_sdk|_providers_\w+)?")


def unrelated_packages(folder: Path) -> set[str]:
    """By the names that they are likely to be imported by."""
    if sys.version_info < (3, 11):  # it cannot read TOML, so `--python` hands it the answer
        return set()
    import tomllib

    for each in (folder, *folder.parents):
        for file in (each / name for name in _LOCK_FILES):
            try:
                return _unrelated(tomllib.loads(file.read_text("utf-8-sig"))["package"])
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                continue
        if (each / ".git").exists():
            break
    return set()


def _unrelated(packages: list[dict[str, Any]]) -> set[str]:
    """A team's own package often uses Airflow without requiring it, so only those from PyPI are trusted."""
    needed_by, suspects = defaultdict[str, list[str]](list), []
    for package in packages:
        name, source = _plain(package["name"]), package.get("source")
        if "airflow" in name or (source and source != {"registry": "https://pypi.org/simple"}):
            suspects.append(name)
        extras = [each for group in package.get("optional-dependencies", {}).values() for each in group]
        for each in (*package.get("dependencies", ()), *extras):  # Poetry has a table, and uv a list of tables
            needed_by[_plain(each if isinstance(each, str) else each["name"])].append(name)
    related, waiting = set[str](), [*suspects, *filter(_AIRFLOW.fullmatch, needed_by)]
    while waiting:
        related.add(name := waiting.pop())
        waiting += needed_by.pop(name, ())
    return {_plain(package["name"]) for package in packages} - related


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
