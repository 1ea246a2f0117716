"""Finds the project's own programs by name, for a command that does not say where they are."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from pathlib import Path

from ..places import Places

_NOT_SOURCE = {"node_modules", "site-packages", "__pycache__", "logs"}


class Programs:
    def __init__(self, places: Places) -> None:
        root = places.root
        self._folders = [root, root.parent] if root.name == "dags" else [root]
        # The nearest repository, since a DAG folder may lie deep inside one.
        self._top = next((each for each in (root, *root.parents) if (each / ".git").exists()), self._folders[-1])

    def named(self, name: str, *, anywhere: bool) -> list[str]:
        """Only `bin` is likely to be on the PATH of a deployment, and looking there costs no walk."""
        if anywhere:
            return sorted(filter(_is_program, self._by_name.get(name, ())))
        return sorted(filter(_is_program, {f"{each}/bin/{name}" for each in (*self._folders, self._top)}))

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        for folder, inner, files in os.walk(self._top):
            is_environment = "pyvenv.cfg" in files or "conda-meta" in inner
            inner[:] = [each for each in inner if not (is_environment or each[0] == "." or each in _NOT_SOURCE)]
            for name in files:
                found[name].append(f"{folder}/{name}")
        return found


def _is_program(path: str) -> bool:
    """A checkout may have lost its modes. The `bin` of a virtualenv, which has `activate`, holds installed ones."""
    folder = Path(path).parent
    is_own = os.path.isfile(path) and not (folder / "activate").exists()  # noqa: PTH113
    return is_own and (folder.name == "bin" or os.access(path, os.X_OK))
