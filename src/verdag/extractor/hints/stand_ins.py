"""Recognises what stands in for a missing package, without touching it."""

from __future__ import annotations

import functools
import inspect
import re
from types import CellType, FunctionType
from typing import Any

from ..records import MARK as MARK

PREFIX = "stand_in_"
MADE_UP_TEXT = re.compile(rf"{PREFIX}\w+")  # what a stand-in leaves in a text that was built from it
_NEVER = frozenset({FunctionType, CellType, dict, list, tuple, str, int, type(None)})  # a shortcut


def stand_in_name(value: object) -> str | None:
    """A class of the user's that inherits from a stand-in is not one itself, and neither are its instances."""
    if type(value) in _NEVER:
        return None
    if not isinstance(name := inspect.getattr_static(value, MARK, None), str):
        return None
    kind = value if issubclass(type(value), type) else type(value)
    assert isinstance(kind, type)
    is_inherited = MARK not in vars(kind) and inspect.getattr_static(kind, MARK, None) is name
    return None if is_inherited else name


def is_value(stand_in: object) -> bool:
    """And not a module, a class or a function, of which an attribute may be better known than the whole."""
    return issubclass(type(stand_in), (str, int))


def is_setting(stand_in: object) -> bool:
    """Whether it stands for data, such as a Variable, and not for code."""
    origin = inspect.getattr_static(stand_in, "_verdag_origin", None)
    return getattr(origin, "kind", "package") not in ("package", "operator")


def given_to_stand_in(stand_in: object) -> object:
    """The arguments of the call that made it, which may be functions of the project's."""
    return inspect.getattr_static(stand_in, "_verdag_inputs", None)


@functools.cache
def missing_base(kind: Any) -> str | None:
    return next(filter(None, map(stand_in_name, kind.__mro__)), None)
