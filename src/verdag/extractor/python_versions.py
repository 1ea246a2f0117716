"""What Python 3.9 and 3.10 lack."""

from __future__ import annotations

import ast
import os
import pkgutil
import sys
import warnings


def _listed_stdlib() -> frozenset[str]:
    home = os.path.dirname(os.__file__)  # noqa: PTH120
    folders = [home, *(each for each in sys.path if each.endswith("lib-dynload"))]
    return frozenset({*sys.builtin_module_names, *(each.name for each in pkgutil.iter_modules(folders))} - {"test"})


STDLIB: frozenset[str] = getattr(sys, "stdlib_module_names", None) or _listed_stdlib()


def parse_quietly(source: bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)
