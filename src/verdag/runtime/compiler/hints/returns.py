"""All that a function can return, when each `return` gives a literal or a name for one. It never guesses."""

import ast
import inspect
from collections.abc import Iterator
from types import FunctionType

from verdag.runtime.compiler.hints.meanings import Definition, Meaning, Scope
from verdag.runtime.compiler.hints.modules import module_of
from verdag.runtime.compiler.hints.names import Names
from verdag.runtime.compiler.hints.scopes import parameters
from verdag.runtime.compiler.hints.syntax import Dotted, Function, dotted, own_nodes

Ids = tuple[str, ...]
_Result = str | Ids | list[str] | None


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


class _Literals:
    def __init__(self, names: Names, scope: Scope, node: Function | None, constants: set[str]) -> None:
        self._names, self._scope, self._node, self._constants = names, scope, node, constants

    def of(self, value: ast.AST | None) -> list[_Result]:
        match value:
            case None:
                return [None]
            case ast.Constant(value=None | str() as constant):
                return [constant]
            case ast.IfExp(body=then, orelse=otherwise):
                return self.of(then) + self.of(otherwise)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                ids = [self._id(each) for each in items]
                return [tuple(ids) if isinstance(value, ast.Tuple) else ids]
            case ast.Name() | ast.Attribute() if self._node and (path := dotted(value)):
                code = self._scope.function.__code__
                if path[0] not in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
                    return [self._constant(path)]
                if len(path) == 1 and path[0] not in (*code.co_freevars, *parameters(self._node)):
                    return self._local(path[0], self._node)
        raise _Unknown

    def _id(self, value: ast.expr) -> str:
        match self.of(value):
            case [str() as only]:
                return only
        raise _Unknown

    def _local(self, name: str, function: Function) -> list[_Result]:
        """Only plain assignments may bind it. A list may be changed by any other use than a `return`."""
        given, plain = list[ast.expr](), set[ast.AST]()
        for node in own_nodes(function):
            match node:
                case ast.Assign(targets=[ast.Name() as target]) | ast.AnnAssign(target=ast.Name() as target):
                    plain.add(target)
                    given += [node.value] if target.id == name and node.value else []
                case ast.Return(value=ast.Name() as result):
                    plain.add(result)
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
        match names.resolve(scope._replace(function=None), path), names.resolve(scope, path):
            case [Meaning(Definition() as written, ()), *_] as meanings, [Meaning(loaded, ())]:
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
