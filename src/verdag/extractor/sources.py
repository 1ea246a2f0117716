"""Tells the user's modules from the installed ones, and loads them from their source."""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .wrapping import around

_INSTALLED = re.compile(r"/(site|dist)-packages(/|$)")

OURS = f"{Path(__file__).parents[1]}/"  # the folder of Verdag's own code
OUR_MODULES = ("verdag.", f"{__package__}.")  # `--python` loads this package under another name
hashes: dict[str, str] = {}
"""Of the source of each of the user's modules, as it was loaded."""


def is_in_packages(path: str) -> bool:
    return bool(_INSTALLED.search(path))


def holds_packages(folder: str) -> bool:
    """Whether an installer fills this entry of the import path, as `pip install --target` does."""
    return is_in_packages(folder) or any(Path(folder).glob("*.dist-info"))


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    airflow = importlib.util.find_spec("airflow")
    folders = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        os.path.dirname(os.__file__),  # noqa: PTH120
        str(Path(os.__file__).parents[1] / "python{}{}.zip".format(*sys.version_info)),
        OURS[:-1],
        *((airflow and airflow.submodule_search_locations) or ()),
        *filter(holds_packages, filter(None, sys.path)),
    ]
    return tuple(f"{folder}/" for folder in folders)


def is_users(path: str) -> bool:
    """Whether a file is outside Python itself and the installed packages, and so may change at any time."""
    return not (path.startswith("<") or is_in_packages(path) or f"{path}/".startswith(_installed_folders()))


def users_modules() -> dict[str, ModuleType]:
    return {
        name: module
        for name, module in list(sys.modules.items())
        if issubclass(type(module), ModuleType)
        and isinstance(path := object.__getattribute__(module, "__dict__").get("__file__"), str)
        and is_users(path)
    }


def forget_listings() -> None:
    """Python remembers which of the folders on its path are missing, and what the others held."""
    for entry in [entry for entry in sys.path_importer_cache if is_users(entry)]:
        del sys.path_importer_cache[entry]


@functools.cache
def install() -> None:
    _installed_folders()  # before the user's code extends the path
    around(SourceFileLoader, "get_code", _get_code)


def _get_code(original: Callable[..., CodeType], loader: Any, name: str) -> CodeType:
    """Without bytecode, which misses an edit of the same length within a second, and knows no versions."""
    if not is_users(path := os.fspath(loader.path)):
        return original(loader, name)
    source = loader.get_data(path)
    hashes[path] = hashlib.sha256(source).hexdigest()
    code: CodeType = loader.source_to_code(source, path)
    return code
