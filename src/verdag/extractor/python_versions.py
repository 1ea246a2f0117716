"""What Python 3.9 and 3.10 lack."""

from __future__ import annotations

import ast
import dis
import os
import pkgutil
import sys
import warnings
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType
from typing import Any


def _listed_stdlib() -> frozenset[str]:
    home = os.path.dirname(os.__file__)  # noqa: PTH120
    folders = [home, *(each for each in sys.path if each.endswith("lib-dynload"))]
    return frozenset({*sys.builtin_module_names, *(each.name for each in pkgutil.iter_modules(folders))} - {"test"})


STDLIB: frozenset[str] = getattr(sys, "stdlib_module_names", None) or _listed_stdlib()


def parse_quietly(source: bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def count_up_to(items: Sequence[Any], value: int, key: Callable[[Any], int]) -> int:
    """`bisect_right` with a key."""
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if value < key(items[middle]) else (middle + 1, high)
    return low


def line_starts(code: CodeType) -> list[tuple[int, int | None]]:
    """Each offset at which a line begins, with that line."""
    if sys.version_info < (3, 10):
        return list(dis.findlinestarts(code))
    return [(start, line) for start, _, line in code.co_lines()]


def qualified_name(function: FunctionType) -> str:
    """As it was written. A wrapper may have taken the name of what it wraps."""
    own = function.__code__.co_name if "__wrapped__" in vars(function) else function.__qualname__
    return getattr(function.__code__, "co_qualname", own)
