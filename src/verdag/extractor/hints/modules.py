"""Finds the source of a module as an import would, without importing it or touching Python's caches."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES
from types import ModuleType
from typing import Any

from .. import own_modules
from .scopes import Import
from .stand_ins import stand_in_name
from .syntax import Dotted, path_to

SCRIPT = ("__main__",)


@dataclass(frozen=True)
class Module:
    name: Dotted
    file: str | None  # a namespace package has none
    folders: tuple[str, ...] = ()  # of a package
    beside: str | None = None  # the folder of the script that imports it, which is searched first

    def absolute(self, target: Import) -> Dotted:
        """Empty for a relative import that leaves its top package."""
        package = self.name if self.folders else self.name[:-1]
        if target.level > len(package):
            return ()
        return (*package[: len(package) + 1 - target.level], *target.path) if target.level else target.path


class Modules:
    def __init__(self) -> None:
        self.top = functools.cache(_top)
        self.child = functools.cache(_child)

    def children(self, package: Module) -> set[str]:
        folders = (path for path in map(path_to, package.folders) if path.is_dir())
        stems = {each.name.removesuffix(".py") for folder in folders for each in folder.iterdir()}
        return {stem for stem in stems if stem.isidentifier() and not stem.startswith("__")}

    def along(self, name: Dotted, beside: str | None = None) -> list[Module]:
        """The modules that importing this name runs. Its last parts may be names inside a module."""
        found: list[Module] = []
        for part in name:
            if not (module := self.child(found[-1], part) if found else self.top(part, beside)):
                break
            found.append(module)
        return found


def module_of(namespace: dict[str, Any], file: str) -> Module:
    """The module that has these globals."""
    name, folders = namespace.get("__name__"), namespace.get("__path__")
    return Module(tuple(name.split(".")) if type(name) is str else (), file, tuple(folders or ()))


def globals_of(module: object) -> dict[str, Any]:
    """Without waking a module that loads itself on first use."""
    found: dict[str, Any] = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
    return found


def _top(name: str, beside: str | None) -> Module | None:
    """A package that is loaded may have been found in a way of its own, or have added to its path."""
    found = _search((name,), [*filter(None, [beside]), *(each or "." for each in sys.path)], beside)
    if found and found.file:
        return found
    return _as_loaded((name,), beside) or _by_finder(name, beside) or found


def _child(package: Module, name: str) -> Module | None:
    """Airflow's own package adds the providers' folders to its path."""
    loaded = _as_loaded(package.name, package.beside) if package.folders else None
    folders = dict.fromkeys([*package.folders, *(loaded.folders if loaded and loaded.file == package.file else ())])
    return _search((*package.name, name), folders, package.beside)


def _search(name: Dotted, folders: Iterable[str], beside: str | None) -> Module | None:
    portions = []
    for folder in folders:
        base = f"{folder}/{name[-1]}"
        if path_to(base).is_dir():
            if file := _first_file(f"{base}/__init__"):
                return Module(name, file, (base,), beside)
            portions.append(base)
        if file := _first_file(base):
            return Module(name, file, (), beside)
    return Module(name, None, tuple(portions), beside) if portions else None


def _first_file(stem: str, suffixes: Sequence[str] = (".py", *EXTENSION_SUFFIXES, ".pyc")) -> str | None:
    return next((stem + suffix for suffix in suffixes if path_to(stem + suffix).is_file()), None)


def _as_loaded(name: Dotted, beside: str | None) -> Module | None:
    module = sys.modules.get(".".join(name))
    namespace = {} if stand_in_name(module) else globals_of(module)
    file, folders = namespace.get("__file__"), tuple(namespace.get("__path__") or ())
    return Module(name, file, folders, beside) if file or folders else None


def _by_finder(name: str, beside: str | None) -> Module | None:
    """Ours for a checkout's root, or one that `pip install -e` has left. Any other finder may run code."""
    for finder in sys.meta_path:
        if getattr(finder, "__module__", "").startswith((own_modules.__name__, "__editable__", "editables.")):
            spec = finder.find_spec(name, None)
            if spec:
                return Module((name,), spec.origin, tuple(spec.submodule_search_locations or ()), beside)
    return None
