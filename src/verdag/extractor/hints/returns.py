"""All that a function can return, when each `return` gives a literal or a name for one. It never guesses."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Union

from .meanings import Definition, Scope
from .modules import module_of
from .names import Names
from .scopes import parameters
from .syntax import Dotted, Function, dotted, own_nodes

Ids = tuple[str, ...]
_Result = Union[str, Ids, list[str], None]


class _Unknown(Exception):
    pass


def literal_returns(names: Names, function: object, constants: set[str]) -> set[Ids] | None:
    """Each result as the ids in it. None, and the end of the function, give no ids.

    It reads the code that is called. Under a decorator that is the wrapper, whatever name it has taken.
    The names of the module constants that the answer rests on are added to `constants`.
    """
    if type(function) is not FunctionType:
        return None
    if function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
        return None
    candidates = names.syntax.definitions(function.__code__)
    if len(candidates) != 1:
        return None
    scope = Scope(
        module_of(function.__globals__, function.__code__.co_filename), names.mentions(candidates[0]), function
    )
    literals = _Literals(names, scope, candidates[0], constants)
    try:
        results = [each for value in returned(candidates[0]) for each in literals.of(value)]
        return {(each,) if isinstance(each, str) else tuple(each or ()) for each in results}
    except (_Unknown, RecursionError):
        return None


def returned(function: Function) -> Iterator[ast.expr | None]:
    if isinstance(function, ast.Lambda):
        yield function.body
        return
    if not _always_leaves(function.body):
        yield None
    yield from (node.value for node in own_nodes(function) if isinstance(node, ast.Return))


def _always_leaves(body: list[ast.stmt]) -> bool:
    """False when in doubt: a loop may end, and a `with` may swallow an exception."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _always_leaves(last.body) and _always_leaves(last.orelse)
    if isinstance(last, ast.Try):
        handled = all(_always_leaves(handler.body) for handler in last.handlers)
        return _always_leaves(last.finalbody) or (handled and _always_leaves(last.body + last.orelse))
    if sys.version_info >= (3, 10) and isinstance(last, ast.Match):
        final = last.cases[-1]
        takes_all = isinstance(final.pattern, ast.MatchAs) and not (final.pattern.pattern or final.guard)
        return takes_all and all(_always_leaves(case.body) for case in last.cases)
    return isinstance(last, (ast.Return, ast.Raise))


class _Literals:
    def __init__(self, names: Names, scope: Scope, node: Function | None, constants: set[str]) -> None:
        self._names, self._scope, self._node, self._constants = names, scope, node, constants

    def of(self, value: ast.AST | None) -> list[_Result]:
        if value is None:
            return [None]
        if isinstance(value, ast.Constant) and (value.value is None or isinstance(value.value, str)):
            return [value.value]
        if isinstance(value, ast.IfExp):
            return self.of(value.body) + self.of(value.orelse)
        if isinstance(value, (ast.List, ast.Tuple, ast.Set)):
            ids = [self._id(each) for each in value.elts]
            return [tuple(ids) if isinstance(value, ast.Tuple) else ids]
        if self._node and (path := dotted(value)):
            code = self._scope.function.__code__
            if path[0] not in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
                return [self._constant(path)]
            if len(path) == 1 and path[0] not in (*code.co_freevars, *parameters(self._node)):
                return self._local(path[0], self._node)
        raise _Unknown

    def _id(self, value: ast.expr) -> str:
        results = self.of(value)
        if len(results) == 1 and isinstance(results[0], str):
            return results[0]
        raise _Unknown

    def _local(self, name: str, function: Function) -> list[_Result]:
        """Only plain assignments may bind it. A list may be changed by any other use than a `return`."""
        given, plain = list[ast.expr](), set[ast.AST]()
        for node in own_nodes(function):
            if isinstance(node, (ast.Assign, ast.AnnAssign)):
                target, *more = node.targets if isinstance(node, ast.Assign) else [node.target]
                if isinstance(target, ast.Name) and not more:
                    plain.add(target)
                    given += [node.value] if target.id == name and node.value else []
            elif isinstance(node, ast.Return) and isinstance(node.value, ast.Name):
                plain.add(node.value)
        others = [node for node in ast.walk(function) if node not in plain and name in _names_in(node)]
        if not all(isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) for node in others):
            raise _Unknown
        results = [result for value in given for result in self.of(value)]
        if others and any(type(each) is list for each in results):
            raise _Unknown
        return results

    def _constant(self, path: Dotted) -> _Result:
        """It must be written as one literal, since a computed value may differ when the file is imported again."""
        names, scope = self._names, self._scope
        meanings, live = names.resolve(scope._replace(function=None), path), names.resolve(scope, path)
        if not meanings or len(live) != 1 or meanings[0].rest or live[0].rest:
            raise _Unknown
        written, loaded = meanings[0].target, live[0].target
        if type(written) is Definition:
            is_alone = all(each.target is loaded for each in meanings[1:])
            values = _Literals(names, scope, None, self._constants).of(written.node)
            is_fixed = type(loaded) in (str, tuple, type(None)) and not names.is_rebound(scope, path, written)
            if is_alone and is_fixed and values == [loaded]:
                self._constants.add(path[-1])
                return values[0]
        raise _Unknown


def _names_in(node: ast.AST) -> list[object]:
    """Whatever a node may bind: a variable, a definition, an import, a parameter or a pattern."""
    return [str(getattr(node, field, "")).partition(".")[0] for field in ("id", "name", "asname", "arg", "rest")]
