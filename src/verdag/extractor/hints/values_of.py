"""The constants that an expression can give, where that is plain from the code."""

from __future__ import annotations

import ast
import itertools
import re
import textwrap
from collections.abc import Iterable
from types import FunctionType

from .meanings import Definition, Scope
from .mentions import mentions_of
from .modules import module_of
from .names import Names
from .returns import returned
from .shell import COMPUTED
from .syntax import Function, dotted

_MOST_VALUES, _DEEPEST = 64, 20
_UNKNOWN: set[object] = {COMPUTED}


class ValuesOf:
    """A value that is not known is `COMPUTED`, also as a part of a text."""

    def __init__(self, names: Names, scope: Scope, depth: int = 0) -> None:
        self._names, self._scope, self._depth = names, scope, depth

    def exactly(self, node: ast.expr) -> set[object] | None:
        values = self.roughly(node)
        return None if any(isinstance(each, str) and COMPUTED in each for each in values) else values

    def roughly(self, node: ast.AST | None) -> set[object]:
        if self._depth > _DEEPEST:
            return _UNKNOWN
        inner = ValuesOf(self._names, self._scope, self._depth + 1)
        if node is None:
            return {None}
        if isinstance(node, ast.Constant):
            return {node.value}
        if isinstance(node, ast.IfExp):
            return inner.roughly(node.body) | inner.roughly(node.orelse)
        if isinstance(node, ast.FormattedValue) and node.conversion == -1 and not node.format_spec:
            return set(map(str, inner.roughly(node.value)))
        if isinstance(node, ast.JoinedStr):
            return _joined(map(inner.roughly, node.values))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return _joined(map(inner.roughly, (node.left, node.right)))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            return _with_gaps(inner.roughly(node.left), r"%(\(\w*\))?[-+#\d.]*[a-z%]")
        if isinstance(node, ast.Call):
            return inner._of_call(node.func, node.args)
        return inner._named(node, is_called=False) if isinstance(node, ast.expr) and dotted(node) else _UNKNOWN

    def _of_call(self, callee: ast.expr, args: list[ast.expr]) -> set[object]:
        if len(args) == 1 and dotted(callee) in (("dedent",), ("textwrap", "dedent")):
            return {textwrap.dedent(each) if isinstance(each, str) else COMPUTED for each in self.roughly(args[0])}
        if isinstance(callee, ast.Attribute):
            if callee.attr in ("strip", "lstrip", "rstrip") and not args:
                return self.roughly(callee.value)
            if callee.attr == "format":
                return _with_gaps(self.roughly(callee.value), r"\{\{|\}\}|\{[^{}]*\}")
            if callee.attr == "join" and len(args) == 1 and isinstance(args[0], (ast.List, ast.Tuple)):
                return _joined(map(self.roughly, [each for part in args[0].elts for each in (callee.value, part)][1:]))
        return self._named(callee, is_called=True) if dotted(callee) else _UNKNOWN

    def _named(self, node: ast.expr, *, is_called: bool) -> set[object]:
        path, mentions = dotted(node), self._scope.mentions
        is_local = any(use.is_local for use in mentions.uses if use.path == path and use.line == node.lineno)
        if is_local and path[0] not in mentions.imports:
            given = mentions.values.get(path[0], [])
            is_plain = len(path) == 1 and len(given) == 1 and not is_called and path[0] not in mentions.unassigned
            return self.roughly(given[0]) if is_plain else _UNKNOWN
        meanings = self._names.resolve(self._scope, path, is_local=is_local)
        if len(meanings) != 1 or meanings[0].rest or self._names.is_rebound(self._scope, path, meanings[0].target):
            return _UNKNOWN
        target = meanings[0].target
        if is_called:
            found = function_of(self._names, target)
            return results_of(self._names, *found, self._depth) if found else _UNKNOWN
        if type(target) is Definition:
            scope = Scope(target.module, mentions_of([target.node]))
            return ValuesOf(self._names, scope, self._depth).roughly(target.node)
        return {target} if type(target) in (str, int, bool, type(None)) else _UNKNOWN


def function_of(names: Names, target: object) -> tuple[Function, Scope] | None:
    """The project's plain function that a call of this target runs: no generator, coroutine or unread decorator."""
    if type(target) is FunctionType and names.is_projects(target.__code__.co_filename):
        nodes, function = names.syntax.definitions(target.__code__), target
        module = module_of(target.__globals__, target.__code__.co_filename)
    elif type(target) is Definition and isinstance(target.node, ast.FunctionDef) and not target.node.decorator_list:
        nodes, function, module = [target.node], None, target.module
    else:
        return None
    if not names.is_projects(module.file) or len(nodes) != 1 or isinstance(nodes[0], ast.AsyncFunctionDef):
        return None
    mentions = names.mentions(nodes[0])
    return None if mentions.yields else (nodes[0], Scope(module, mentions, function))


def results_of(names: Names, function: Function, scope: Scope, depth: int = 0) -> set[object]:
    values = ValuesOf(names, scope, depth + 5)
    return {each for value in returned(function) for each in values.roughly(value)}


def _joined(parts: Iterable[set[object]]) -> set[object]:
    choices = [[each if isinstance(each, str) else COMPUTED for each in part] for part in parts]
    texts = list(itertools.islice(itertools.product(*choices), _MOST_VALUES + 1))
    return set(map("".join, texts)) if len(texts) <= _MOST_VALUES else _UNKNOWN


def _with_gaps(templates: set[object], field: str) -> set[object]:
    """A doubled character, such as `{{`, stands for itself."""

    def fill(found: re.Match[str]) -> str:
        return found[0][0] if found[0] in ("{{", "}}", "%%") else COMPUTED

    return {re.sub(field, fill, each) if isinstance(each, str) else COMPUTED for each in templates}
