"""Every patch that only speed needs. Each gives the SDK's own answers, and `VERDAG_SPEEDUPS=false` leaves all out.

A speed-up is a module. It declares its targets at its top, so a missing one stops its import before anything is
patched. It may define `install()`, `before_forks(loaded)` for a warm parent, and `after_fork()` for its children.
`python -m benchmarks.speedups` measures each one.
"""

import importlib
import os
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from verdag.core.model import wire
from verdag.core.model.errors import VerdagError

FOR_START = "lean_import"  # it acts before Airflow is imported, so `bootstrap` starts it
FOR_IMPORTS = ("dag_equality", "task_ids")
FOR_TASKS = ("type_adapters", "mapped_downstreams", "mapped_items", "warmup", "prefault")

warnings: list[str] = []
"""One for each speed-up that has turned itself off. The agent logs them."""

_installed: list[ModuleType] = []


def is_wanted(name: str) -> bool:
    return {name, wire.ALL_SPEEDUPS}.isdisjoint(os.environ.get(wire.SPEEDUPS_OFF_VARIABLE, "").split())


def install(names: Iterable[str]) -> None:
    for name in filter(is_wanted, names):
        try:
            module = importlib.import_module(f"{__name__}.{name}")
            _call(module, "install")
        except Exception as error:
            warnings.append(turned_off(name, error))
        else:
            _installed.append(module)


def before_forks(loaded: Any) -> None:
    for module in _installed:
        _call(module, "before_forks", loaded)


def after_fork() -> None:
    for module in _installed:
        _call(module, "after_fork")


def turned_off(name: str, error: Exception) -> str:
    cause = error.message if isinstance(error, VerdagError) else f"{type(error).__name__}: {error}"
    return f"The speed-up `{name}` is off, which costs time and changes no result. {cause}"


def _call(module: ModuleType, hook: str, *arguments: object) -> None:
    if function := getattr(module, hook, None):
        function(*arguments)
