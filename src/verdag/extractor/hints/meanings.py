"""What a name can stand for, other than a loaded value."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Any, NamedTuple

from .mentions import Mentions
from .modules import Module
from .syntax import Dotted


@dataclass(frozen=True)
class Definition:
    """A function, a class, or the expression that a variable is given."""

    module: Module
    node: ast.AST


@dataclass(frozen=True)
class Outside:
    """Code that is not read, because only its name matters."""

    name: Dotted


@dataclass(frozen=True)
class Unknown:
    why: str


class Scope(NamedTuple):
    module: Module
    mentions: Mentions
    function: Any = None  # when it is loaded


class Meaning(NamedTuple):
    target: object  # a `Definition`, an `Outside`, an `Unknown`, a `Module`, or any loaded value
    rest: Dotted  # the attributes that are then taken of it


@dataclass(frozen=True)
class Loading:
    """All that importing a module runs."""

    module: Module
