"""What a piece of code refers to, with the functions and classes that are defined inside it."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from verdag.runtime.compiler.hints.scopes import Import, bound_in, imports_of, parameters
from verdag.runtime.compiler.hints.syntax import Dotted, Function, dotted

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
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


_Steps = Iterable[tuple[ast.AST | None, _Scope]]


def mentions_of(nodes: Iterable[ast.AST], *, is_loaded: bool = False) -> Mentions:
    """A loaded function's decorators and defaults have been evaluated, so only its body is read."""
    reader = _Reader()
    waiting: list[tuple[ast.AST | None, _Scope]] = []
    for each in nodes:
        waiting += reader.body(each, _Scope()) if is_loaded and isinstance(each, Function) else [(each, _Scope())]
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
        match node:
            case ast.Constant(value=value):
                found.texts.update([value] if isinstance(value, str) else ())
                return ()
            case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
                return self._use(node, scope, None)
            case ast.Call(func=callee):
                self.callees.append(callee)
                found.keywords += node.keywords
                path = dotted(callee)
                found.keeps.update([path] if len(path) > 1 and path[-1] in _ADDS and _outlives(path, scope) else ())
                given = [*node.args[: _TESTS_A_CLASS.get(path[-1]) if path else None], *node.keywords]
                return [*self._use(callee, scope, node), *((each, scope) for each in given)]
            case ast.Attribute():
                found.stores.add(node.attr)
            case ast.Subscript(ctx=ast.Store()):
                found.keeps.update(path for path in [dotted(node.value)] if _outlives(path, scope))
            case ast.Expr(value=ast.Constant()):  # a docstring
                return ()
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                outside = [*getattr(node, "decorator_list", ()), *node.args.defaults, *node.args.kw_defaults]
                return [*((each, scope) for each in outside), *self.body(node, scope)]
            case ast.Import() | ast.ImportFrom():
                for name, target, loaded in imports_of(node):
                    found.imports[name].append(target)
                    found.loads.append(loaded)
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                found.shared.update(names)
            case ast.If(test=test):
                then, other = (scope._replace(conditions=(*scope.conditions, (test, side))) for side in (True, False))
                return [(test, scope), *((each, then) for each in node.body), *((each, other) for each in node.orelse)]
            case ast.ExceptHandler(name=name):
                return [(each, scope._replace(caught=scope.caught | {name or ""})) for each in node.body]
            case ast.Raise(exc=raised) if raised and not (isinstance(raised, ast.Name) and raised.id in scope.caught):
                found.raises.append(dotted(raised.func if isinstance(raised, ast.Call) else raised))
            case ast.Yield() | ast.YieldFrom():
                found.yields = True
            case ast.withitem(optional_vars=ast.expr() as target):
                found.unassigned |= _names([target])
            case ast.Assert():
                found.raises.append(())
            case ast.Assign(targets=targets):
                self._assign(targets, node.value)
                stored = (each.attr for each in targets if isinstance(each, ast.Attribute))
                found.keywords += (ast.copy_location(ast.keyword(name, node.value), node) for name in stored)
            case ast.AnnAssign():
                self._assign([node.target], node.value)
                return [(node.target, scope), (node.value, scope)]
            case ast.NamedExpr() | ast.AugAssign():
                self._assign([node.target], node.value)
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                self._assign([node.target], ast.Starred(node.iter))
        if isinstance(node, _COMPREHENSIONS):
            first = node.generators[0].iter
            inner = scope._replace(bound=scope.bound.union(_names(each.target for each in node.generators)))
            return [(first, scope), *((each, inner) for each in ast.iter_child_nodes(node))]
        return [(each, scope) for each in ast.iter_child_nodes(node)]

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
        match node := callees.pop():
            case ast.Name(id=name):
                yield node
                callees += () if name in seen else values.get(name, ())
                seen.add(name)
            case ast.Subscript(value=inner) | ast.Starred(value=inner) | ast.NamedExpr(value=inner):
                callees.append(inner)
            case ast.Call(func=ast.Attribute(attr="get" | "pop" | "values", value=inner)):
                callees.append(inner)
            case ast.Call():
                yield node
            case ast.IfExp(body=then, orelse=otherwise):
                callees += then, otherwise
            case ast.BoolOp(values=parts) | ast.List(elts=parts) | ast.Tuple(elts=parts):
                callees += parts
