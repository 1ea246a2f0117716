"""The few kinds of change that are made to a file. Each names a node of the file's `ast` tree."""

import ast
from typing import NamedTuple


class Insert(NamedTuple):
    code: str
    beside: ast.stmt
    before: bool = False
    blank_lines: int = 0  # above the code


class HoldResult(NamedTuple):
    """`return f()` becomes `name = f()` and `return name`, so that code can be inserted before the return."""

    statement: ast.Return
    name: str


class SetArgument(NamedTuple):
    call: ast.expr  # a decorator without parentheses gets them
    name: str
    value: str


class Override(NamedTuple):
    """`load` becomes `load.override(name=value)`."""

    function: ast.expr
    name: str
    value: str


Change = Insert | HoldResult | SetArgument | Override
