"""The names that an import statement or a function binds."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from .syntax import Dotted, Function


class Import(NamedTuple):
    level: int  # its leading dots
    path: Dotted


def imports_of(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Import, Import]]:
    """Each name that it binds, what that name stands for, and what is loaded for it."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            path = tuple(alias.name.split("."))
            yield alias.asname or path[0], Import(0, path if alias.asname else path[:1]), Import(0, path)
        else:
            module = tuple(node.module.split(".")) if node.module else ()
            target = Import(node.level, module if alias.name == "*" else (*module, alias.name))
            yield alias.asname or alias.name, target, target


def parameters(function: Function) -> list[str]:
    given = function.args
    return [
        each.arg for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each
    ]


def bound_in(function: Function) -> set[str]:
    """Its local names. Leaving one out would only make it count as the module's too."""
    bound, shared = set(parameters(function)), set[str]()
    waiting: list[ast.AST] = list(function.body) if isinstance(function.body, list) else []
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            bound.add(node.name)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            bound.update(name for name, _, _ in imports_of(node))
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            shared.update(node.names)
        elif isinstance(node, ast.ExceptHandler):
            bound.add(node.name or "")
            waiting += node.body
        elif isinstance(node, (ast.Tuple, ast.List, ast.Starred)) or not isinstance(node, ast.expr):
            waiting += ast.iter_child_nodes(node)
    return bound - shared
