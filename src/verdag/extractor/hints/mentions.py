"""What a piece of code refers to, with the functions and classes that are defined inside it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Optional

from .scopes import Import, bound_in, imports_of, parameters
from .syntax import FUNCTIONS, Dotted, Function, dotted

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_TESTS_A_CLASS = {"isinstance": 1, "issubclass": 1, "suppress": 0}  # from this argument on
_ADDS = {"append", "add", "extend", "insert", "setdefault", "update", "register"}


class Use(NamedTuple):
    path: Dotted
    line: int
    is_local: bool
    call: ast.Call | None  # when it is called here
    conditions: tuple[tuple[ast.expr, bool], ...]  # each `if` around it, and the side that it is on


@dataclass
class Mentions:
    uses: list[Use] = field(default_factory=list)
    imports: defaultdict[str, list[Import]] = field(default_factory=lambda: defaultdict(list))  # "*" for stars
    loads: list[Import] = field(default_factory=list)  # all that its imports run
    attributes: set[str] = field(default_factory=set)  # of values that have no name; `super().x` gives "super.x"
    stores: set[str] = field(default_factory=set)  # the attributes that it sets
    texts: set[str] = field(default_factory=set)
    keywords: list[ast.keyword] = field(default_factory=list)  # `a=b` in a call, and also `x.a = b`
    raises: list[Dotted] = field(default_factory=list)  # empty for an `assert`, or an exception that has no name
    values: defaultdict[str, list[ast.expr]] = field(default_factory=lambda: defaultdict(list))  # of its variables
    called: set[ast.expr] = field(default_factory=set)  # the calls and names from which what it calls comes
    shared: set[str] = field(default_factory=set)  # its `global` and `nonlocal` names
    unassigned: set[str] = field(default_factory=set)  # its parameters, and the names that `with` binds
    yields: bool = False
    keeps: set[Dotted] = field(default_factory=set)  # the containers that it adds to and that outlive it


class _Scope(NamedTuple):
    bound: frozenset[str] = frozenset()
    caught: frozenset[str] = frozenset()
    conditions: tuple[tuple[ast.expr, bool], ...] = ()


_Steps = Iterable[tuple[Optional[ast.AST], _Scope]]


def mentions_of(nodes: Iterable[ast.AST], *, is_loaded: bool = False) -> Mentions:
    """A loaded function's decorators and defaults have been evaluated, so only its body is read."""
    reader = _Reader()
    waiting: list[tuple[ast.AST | None, _Scope]] = []
    for each in nodes:
        waiting += reader.body(each, _Scope()) if is_loaded and isinstance(each, FUNCTIONS) else [(each, _Scope())]
    while waiting:
        node, scope = waiting.pop()
        if node:
            waiting += reader.read(node, scope)
    found = reader.found
    found.called = set(_origins(reader.callees, found.values))
    return found


class _Reader:
    def __init__(self) -> None:
        self.found = Mentions()
        self.callees: list[ast.expr] = []

    def read(self, node: ast.AST, scope: _Scope) -> _Steps:
        """Notes what this node says, and gives the nodes that are still to be read."""
        found = self.found
        if isinstance(node, ast.Constant):
            found.texts.update([node.value] if isinstance(node.value, str) else ())
            return ()
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            return self._use(node, scope, None)
        if isinstance(node, ast.Call):
            self.callees.append(node.func)
            found.keywords += node.keywords
            path = dotted(node.func)
            found.keeps.update([path] if len(path) > 1 and path[-1] in _ADDS and _outlives(path, scope) else ())
            given = [*node.args[: _TESTS_A_CLASS.get(path[-1]) if path else None], *node.keywords]
            return [*self._use(node.func, scope, node), *((each, scope) for each in given)]
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
            return ()
        if isinstance(node, FUNCTIONS):
            outside = [*getattr(node, "decorator_list", ()), *node.args.defaults, *node.args.kw_defaults]
            return [*((each, scope) for each in outside), *self.body(node, scope)]
        if isinstance(node, ast.If):
            test = node.test
            then, other = (scope._replace(conditions=(*scope.conditions, (test, side))) for side in (True, False))
            return [(test, scope), *((each, then) for each in node.body), *((each, other) for each in node.orelse)]
        if isinstance(node, ast.ExceptHandler):
            return [(each, scope._replace(caught=scope.caught | {node.name or ""})) for each in node.body]
        if isinstance(node, ast.AnnAssign):
            self._assign([node.target], node.value)
            return [(node.target, scope), (node.value, scope)]
        if isinstance(node, _COMPREHENSIONS):
            first = node.generators[0].iter
            inner = scope._replace(bound=scope.bound.union(_names(each.target for each in node.generators)))
            return [(first, scope), *((each, inner) for each in ast.iter_child_nodes(node))]
        self._note(node, scope)
        return [(each, scope) for each in ast.iter_child_nodes(node)]

    def _note(self, node: ast.AST, scope: _Scope) -> None:
        """For a node whose children are all read as they are."""
        found = self.found
        if isinstance(node, ast.Attribute):
            found.stores.add(node.attr)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            found.keeps.update(path for path in [dotted(node.value)] if _outlives(path, scope))
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for name, target, loaded in imports_of(node):
                found.imports[name].append(target)
                found.loads.append(loaded)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            found.shared.update(node.names)
        elif isinstance(node, ast.Raise):
            if (raised := node.exc) and not (isinstance(raised, ast.Name) and raised.id in scope.caught):
                found.raises.append(dotted(raised.func if isinstance(raised, ast.Call) else raised))
        elif isinstance(node, (ast.Yield, ast.YieldFrom)):
            found.yields = True
        elif isinstance(node, ast.withitem) and node.optional_vars:
            found.unassigned |= _names([node.optional_vars])
        elif isinstance(node, ast.Assert):
            found.raises.append(())
        elif isinstance(node, ast.Assign):
            self._assign(node.targets, node.value)
            stored = (each.attr for each in node.targets if isinstance(each, ast.Attribute))
            found.keywords += (ast.copy_location(ast.keyword(name, node.value), node) for name in stored)
        elif isinstance(node, (ast.NamedExpr, ast.AugAssign)):
            self._assign([node.target], node.value)
        elif isinstance(node, (ast.For, ast.AsyncFor, ast.comprehension)):
            self._assign([node.target], ast.Starred(node.iter))

    def body(self, function: Function, scope: _Scope) -> _Steps:
        self.found.unassigned.update(parameters(function))
        inner = _Scope(scope.bound | bound_in(function), conditions=scope.conditions)
        return [(each, inner) for each in (function.body if isinstance(function.body, list) else [function.body])]

    def _use(self, node: ast.expr, scope: _Scope, call: ast.Call | None) -> _Steps:
        if path := dotted(node):
            self.found.uses.append(Use(path, node.lineno, path[0] in scope.bound, call, scope.conditions))
            return ()
        if not isinstance(node, ast.Attribute):
            return [(node, scope)]
        if isinstance(node.value, ast.Call) and dotted(node.value.func) == ("super",):
            self.found.attributes.add(f"super.{node.attr}")
            return ()
        self.found.attributes.add(node.attr)
        return [(node.value, scope)]

    def _assign(self, targets: list[ast.expr], value: ast.expr | None) -> None:
        for target in targets if value else ():
            for name in _names([target]):
                assert value
                self.found.values[name].append(value if isinstance(target, ast.Name) else ast.Starred(value))


def _outlives(path: Dotted, scope: _Scope) -> bool:
    return len(path) > 2 or not path or path[0] not in scope.bound or path[0] in ("self", "cls")


def _names(targets: Iterable[ast.AST]) -> set[str]:
    nodes = (node for target in targets for node in ast.walk(target))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _origins(callees: list[ast.expr], values: dict[str, list[ast.expr]]) -> Iterator[ast.expr]:
    """Looks through variables, items and `get`, so that `f = load(x)["a"]; f()` gives the call of `load`."""
    seen = set[str]()
    while callees:
        node = callees.pop()
        if isinstance(node, ast.Name):
            yield node
            callees += () if node.id in seen else values.get(node.id, ())
            seen.add(node.id)
        elif isinstance(node, (ast.Subscript, ast.Starred, ast.NamedExpr)):
            callees.append(node.value)
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "pop", "values"):
                callees.append(node.func.value)
            else:
                yield node
        elif isinstance(node, ast.IfExp):
            callees += node.body, node.orelse
        elif isinstance(node, ast.BoolOp):
            callees += node.values
        elif isinstance(node, (ast.List, ast.Tuple)):
            callees += node.elts
