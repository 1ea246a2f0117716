"""The names that a module binds, and what importing it runs, from its source alone."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Union

from .scopes import Import, imports_of
from .syntax import dotted

Defining = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef]
DEFINING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ONLY_HOLD = {"partial", "dict", "list", "tuple", "set", "frozenset", "wraps", "namedtuple"}


@dataclass
class TopLevel:
    # Each import, definition or value that a name is given.
    bindings: defaultdict[str, list[Import | ast.AST]] = field(default_factory=lambda: defaultdict(list))
    stars: list[Import] = field(default_factory=list)
    runs: list[ast.AST] = field(default_factory=list)
    definitions: list[Defining] = field(default_factory=list)


def top_level_of(statements: list[ast.stmt], *, is_script: bool = False) -> TopLevel:
    """A value that is only given a name is not run: it counts for the code that uses the name."""
    found = TopLevel()
    waiting: list[ast.AST] = list(statements)
    while waiting:
        node = waiting.pop()
        if isinstance(node, DEFINING):
            found.bindings[node.name].append(node)
            found.definitions.append(node)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            found.runs.append(node)
            for name, target, _ in imports_of(node):
                if name == "*":
                    found.stars.append(target)
                else:
                    found.bindings[name].append(target)
        elif isinstance(node, ast.If) and _is_never_true(node.test, is_script):
            waiting += node.orelse
        elif isinstance(node, ast.Assign):
            _assign(found, node.targets, node.value, is_script)
        elif isinstance(node, (ast.AnnAssign, ast.AugAssign)):
            if node.value:
                _assign(found, [node.target], node.value, is_script)
        elif isinstance(node, ast.For):
            _assign(found, [node.target], ast.Starred(node.iter, ast.Load()), is_script)
            waiting += [*node.body, *node.orelse]
        elif isinstance(node, ast.withitem) and node.optional_vars:
            _assign(found, [node.optional_vars], ast.Starred(node.context_expr, ast.Load()), is_script)
        elif isinstance(node, ast.ExceptHandler):
            found.bindings[node.name or ""].append(ast.Constant(None))
            waiting += node.body
        elif isinstance(node, (ast.Raise, ast.Assert, ast.expr)):
            found.runs.append(node)
            for each in ast.walk(node):
                if isinstance(each, ast.NamedExpr):
                    found.bindings[each.target.id].append(each.value)
        else:
            waiting += ast.iter_child_nodes(node)
    return found


def _assign(found: TopLevel, targets: list[ast.expr], value: ast.expr, is_script: bool) -> None:
    stored = [node for target in targets for node in ast.walk(target) if isinstance(getattr(node, "ctx", 0), ast.Store)]
    for node in stored:
        if isinstance(node, ast.Name):
            found.bindings[node.id].append(value)
    escapes = is_script or any(isinstance(node, (ast.Attribute, ast.Subscript)) for node in stored)
    found.runs += [value] if escapes else _calls(value)


def _calls(value: ast.expr) -> Iterator[ast.AST]:
    """A constructor, or `partial`, keeps its arguments for later. Any other function may call them now."""
    waiting: list[ast.AST] = [value]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Call):
            name = "".join(dotted(node.func)[-1:])
            if name not in _ONLY_HOLD and not name[:1].isupper():
                yield node
                continue
            yield node.func
        if not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def _is_never_true(test: ast.expr, is_script: bool) -> bool:
    is_about_name = isinstance(test, ast.Compare) and dotted(test.left) == ("__name__",)
    if is_about_name and ast.unparse(test) == "__name__ == '__main__'":
        return not is_script
    return dotted(test)[-1:] == ("TYPE_CHECKING",)
