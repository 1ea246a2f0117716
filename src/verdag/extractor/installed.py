"""Which names are those of this interpreter's installed packages, found without importing any."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib.machinery import all_suffixes
from typing import NamedTuple

from .python_versions import STDLIB
from .sources import holds_packages


class Installed(NamedTuple):
    stdlib: frozenset[str]
    regular: frozenset[str]  # modules, and packages that have an `__init__`
    folders: frozenset[str]

    def has(self, name: str) -> bool:
        """As a module or a regular package, which hides the project's namesakes."""
        return name in self.stdlib or name in self.regular or name in ("airflow", "verdag")

    def is_namespace(self, name: str) -> bool:
        return name in self.folders and not self.has(name)


def installed_here() -> Installed:
    regular, folders, suffixes = set(), set(), all_suffixes()
    for entry in (each for each in sys.path if each and holds_packages(each)):
        with suppress(OSError):
            for name in os.listdir(entry):  # noqa: PTH208
                stem, dot, suffix = name.partition(".")
                if dot + suffix in suffixes:
                    regular.add(stem)
                elif name.isidentifier() and os.path.isdir(folder := f"{entry}/{name}"):  # noqa: PTH112
                    folders.add(name)
                    if any(os.path.isfile(f"{folder}/__init__{each}") for each in suffixes):  # noqa: PTH113
                        regular.add(name)
    return Installed(STDLIB, frozenset(regular), frozenset(folders))
