"""All that a function can return, when every `return` in it is a literal. It never guesses."""

import ast
import inspect
import linecache
from collections.abc import Iterator
from types import FunctionType

Ids = tuple[str, ...]
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class _Unknown(Exception):
    pass


class Sources:
    """Parses each file once, however many branches it holds."""

    def __init__(self) -> None:
        self._functions: dict[str, dict[tuple[str, int], list[_Function]]] = {}

    def literal_returns(self, function: object) -> set[Ids] | None:
        """Each result as the ids in it. None, and the end of the function, give no ids."""
        if not isinstance(function, FunctionType):
            return None
        code = function.__code__
        if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
            return None
        candidates = self._functions_in(function).get((code.co_name, code.co_firstlineno), [])
        if len(candidates) != 1:  # no source, or two lambdas on a line
            return None
        try:
            return {ids for value in _returned(candidates[0]) for ids in _literals(value)}
        except (_Unknown, RecursionError):
            return None

    def node_of(self, function: FunctionType) -> _Function | None:
        found = self._functions_in(function).get((function.__code__.co_name, function.__code__.co_firstlineno), [])
        return found[0] if len(found) == 1 else None

    def _functions_in(self, function: FunctionType) -> dict[tuple[str, int], list[_Function]]:
        filename = function.__code__.co_filename
        if filename not in self._functions:
            found = self._functions[filename] = {}
            try:
                tree = ast.parse("".join(linecache.getlines(filename, function.__globals__)))
            except (SyntaxError, RecursionError):
                return found
            for node in ast.walk(tree):
                if isinstance(node, _Function):
                    first = [*getattr(node, "decorator_list", ()), node][0]
                    found.setdefault((getattr(node, "name", "<lambda>"), first.lineno), []).append(node)
        return self._functions[filename]


def _returned(function: _Function) -> Iterator[ast.expr | None]:
    if isinstance(function, ast.Lambda):
        yield function.body
        return
    if not _always_leaves(function.body):
        yield None
    waiting: list[ast.AST] = list(function.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Return):
            yield node.value
        elif not isinstance(node, _Function):
            waiting.extend(ast.iter_child_nodes(node))


def _always_leaves(body: list[ast.stmt]) -> bool:
    """False when in doubt: a loop may end, and a `with` may swallow an exception."""
    match body[-1] if body else None:
        case ast.Return() | ast.Raise():
            return True
        case ast.If(body=then, orelse=otherwise):
            return _always_leaves(then) and _always_leaves(otherwise)
        case ast.Try(body=tried, handlers=handlers, orelse=otherwise, finalbody=final):
            handled = all(_always_leaves(handler.body) for handler in handlers)
            return _always_leaves(final) or (handled and _always_leaves(tried + otherwise))
        case ast.Match(cases=[*_, ast.match_case(pattern=ast.MatchAs(pattern=None), guard=None)] as cases):
            return all(_always_leaves(case.body) for case in cases)
    return False


def _literals(value: ast.expr | None) -> list[Ids]:
    match value:
        case None | ast.Constant(value=None):
            return [()]
        case ast.IfExp(body=then, orelse=otherwise):
            return _literals(then) + _literals(otherwise)
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [tuple(map(_id, items))]
    return [(_id(value),)]


def _id(value: ast.expr | None) -> str:
    if isinstance(value, ast.Constant) and isinstance(value.value, str):
        return value.value
    raise _Unknown
