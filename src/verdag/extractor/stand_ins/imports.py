"""Gives the user's code a stand-in for each package that is missing.

None enters `sys.modules`, where a library that tries an optional import would find it.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from ..airflow_names import IS_2
from ..missing import is_missing_package, package_of
from ..records import MARK, Surroundings
from ..syntax import imports_of
from . import network, patches, usage
from .ledger import Origin, frames, is_users, ledger
from .values import Name

_STANDARD = "airflow.providers.standard"
_PART_OF_AN_EXTRA = "airflow.kubernetes."  # Airflow 2 has these modules without the package that they need


class Module(Name):
    """It may be a namespace such as `google`, of which some parts are installed."""

    def _attribute(self, name: str) -> Any:
        real = getattr(_installed(vars(self)[MARK]), name, None)
        if isinstance(real, ModuleType) and hasattr(real, "__path__"):
            return Module()._named(real.__name__, self._verdag_origin)
        return super()._attribute(name) if real is None else real


def _installed(name: str) -> ModuleType | None:
    """Airflow 2 has most of the standard provider in itself, and only that `EmptyOperator` is known never to fail."""
    if IS_2 and name.startswith(f"{_STANDARD}.") and name.count(".") > _STANDARD.count(".") + 1:
        with suppress(ImportError):
            return importlib.import_module(name.replace(_STANDARD, "airflow"))
    return sys.modules.get(name)


def install(surroundings: Surroundings) -> None:
    real_import, real_import_module = builtins.__import__, importlib.import_module

    def import_statement(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:  # noqa: A002
        frame = sys._getframe(1)
        if level or fromlist == [] or not is_users(frame.f_code.co_filename):  # a list comes from native code
            return real_import(name, globals, locals, fromlist, level)
        return _imported(lambda: real_import(name, globals, locals, fromlist), name, fromlist, frame, surroundings)

    def import_module(name: str, package: str | None = None) -> Any:
        frame = sys._getframe(1)
        if frame.f_globals.get("__name__") == patches.FORWARDING_MODULE:
            frame = next(each for each in frames() if each is not frame and "importlib" not in each.f_code.co_filename)
        if name.startswith(".") or not is_users(frame.f_code.co_filename):
            return real_import_module(name, package)
        return _imported(lambda: real_import_module(name), name, ["__name__"], frame, surroundings)

    builtins.__import__, importlib.import_module = import_statement, import_module


def _imported(
    load: Callable[[], Any], name: str, names: Sequence[str] | None, frame: FrameType, surroundings: Surroundings
) -> Any:
    top = name.partition(".")[0]
    try:
        if top in surroundings.missing and Path(frame.f_code.co_filename).stem == top:
            raise ModuleNotFoundError(f"No module named {top!r}", name=top)  # `slack.py` wraps the package `slack`
        module = load()
    except ModuleNotFoundError as error:
        absent = error.name or ""
        is_asked_for = f"{name}.".startswith(f"{absent}.") or name.startswith(_PART_OF_AN_EXTRA)
        if not (is_asked_for and is_missing_package(absent, surroundings)):
            raise
        if _has_fallback(frame) and not ledger.insists():
            ledger.note(Origin("package", package_of(absent, name)))
            raise
    else:
        network.cover_drivers()
        wanted = [f"{name}.{each}" for each in names or () if each != "*" and not hasattr(module, each)]
        # A plain folder such as `docker` is imported without complaint.
        candidates = [top] if top in surroundings.missing and _is_plain_folder(top, surroundings.top) else wanted
        if not (absent := next((each for each in candidates if is_missing_package(each, surroundings)), "")):
            return module
    origin = ledger.note(Origin("package", package_of(absent, name)), _names_bound(frame))
    stand_in = Module()._named(name if names else top, origin)
    if names and "*" in names:
        vars(stand_in)["__all__"] = _names_undefined(frame)
    return stand_in


def _is_plain_folder(name: str, checkout: str) -> bool:
    module = sys.modules.get(name)
    folders = getattr(module, "__path__", ())
    return not getattr(module, "__file__", None) and any(Path(each).is_relative_to(checkout) for each in folders)


def _statements(frame: FrameType) -> list[ast.AST]:
    return usage.statements_of(frame.f_code.co_filename)


def _is_at(node: ast.AST, frame: FrameType) -> bool:
    return isinstance(node, ast.stmt) and node.lineno <= (frame.f_lineno or 0) <= (node.end_lineno or 0)


def _tries_around(frame: FrameType) -> list[ast.Try]:
    tries = (node for node in _statements(frame) if isinstance(node, ast.Try))
    return [node for node in tries if any(_is_at(statement, frame) for statement in node.body)]


def _has_fallback(frame: FrameType) -> bool:
    """As in `try: import ujson as json`, `except ImportError: import json`. The real thing is the better guess."""
    handlers = (handler for node in _tries_around(frame) for handler in node.handlers)
    return any(isinstance(each, (ast.Import, ast.ImportFrom)) for handler in handlers for each in handler.body)


def _names_bound(frame: FrameType) -> set[str] | None:
    """None if the import does more than bind them: its success may decide what runs next, or it has an effect."""
    here = [node for node in _statements(frame) if _is_at(node, frame)]
    names = {name for node in here for name, _ in imports_of(node)}
    is_guarded = any(isinstance(node, (ast.Try, ast.With)) for node in here) or frame.f_code.co_name != "<module>"
    is_for_effect = not names & usage.names_in(frame.f_code.co_filename)
    return None if is_guarded or is_for_effect or "*" in names or _is_guarded_further_out(frame) else names


def _is_guarded_further_out(frame: FrameType) -> bool:
    outer = frame.f_back
    while outer:
        if is_users(outer.f_code.co_filename) and _tries_around(outer):
            return True
        outer = outer.f_back
    return False


def _names_undefined(frame: FrameType) -> list[str]:
    """What `from package import *` must have brought."""
    read = usage.names_in(frame.f_code.co_filename)
    return sorted(name for name in read - frame.f_globals.keys() - vars(builtins).keys() if not name.startswith("_"))
