"""All that a function can return, when every `return` in it is a literal. It never guesses."""

import ast
import inspect
from collections.abc import Iterator
from types import FunctionType

from verdag.runtime.compiler.hints.syntax import Function, Syntax, own_nodes

Ids = tuple[str, ...]


class _Unknown(Exception):
    pass


def literal_returns(syntax: Syntax, function: object) -> set[Ids] | None:
    """Each result as the ids in it. None, and the end of the function, give no ids.

    It reads the code that is called. Under a decorator that is the wrapper, whatever name it has taken.
    """
    if type(function) is not FunctionType:
        return None
    if function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
        return None
    candidates = syntax.definitions(function.__code__)
    if len(candidates) != 1:
        return None
    try:
        return {ids for value in returned(candidates[0]) for ids in _literals(value)}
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
