"""Walks through what importing a file would do, without running it, and knows which steps are taken everywhere."""

import ast
import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from verdag.prover.patching.neighbours import Neighbours
from verdag.prover.patching.syntax import names_bound_by
from verdag.prover.patching.values import BUILTINS, Frame, Imported, Unknown, airflow_name, attempt, computed

_MOST_STEPS = 500_000
_MOST_REEXPORTS = 4


class TooLong(Exception):
    pass


class Walk(ABC):
    """Where a condition or a list is unknown, the code below it is walked once, and what it assigns is unknown."""

    def __init__(self, neighbours: Neighbours) -> None:
        self.is_reached = True  # in every environment, as far as the conditions and the callers go
        self.prefix: Any = ""  # of the current task group
        self._neighbours, self._steps = neighbours, itertools.count()
        self._find_module = functools.cache(neighbours.module)
        self._modules: dict[Path, Frame] = {}
        self._changed: dict[int, object] = {}  # each is kept, so that no other gets its id

    @abstractmethod
    def call(self, node: ast.Call, frame: Frame) -> Any: ...

    @abstractmethod
    def define(self, node: ast.FunctionDef, frame: Frame) -> Any: ...

    @abstractmethod
    def wire(self, node: ast.BinOp, frame: Frame) -> None: ...

    @abstractmethod
    def enter(self, manager: Any) -> None: ...

    @abstractmethod
    def builds_the_dag(self, block: Sequence[ast.stmt], frame: Frame) -> bool: ...

    def is_sure(self, frame: Frame) -> bool:
        return self.is_reached and not frame.exits

    @contextmanager
    def within(self, *, sure: bool) -> Iterator[None]:
        before = self.is_reached, self.prefix
        self.is_reached &= sure
        yield
        self.is_reached, self.prefix = before

    def module(self, file: Path, tree: ast.Module | None = None) -> Frame:
        if file not in self._modules:
            frame = self._modules[file] = Frame(file)
            with self.within(sure=True):
                self.is_reached, self.prefix = True, ""
                self.run((tree or self._neighbours.parsed(file)).body, frame)
        return self._modules[file]

    def run(self, block: Sequence[ast.AST], frame: Frame, *, sure: bool = True) -> None:
        with self.within(sure=sure):
            for each in block:
                self.value(each, frame) if isinstance(each, ast.expr) else self._statement(each, frame)

    def forget(self, changed: Any) -> None:
        if isinstance(changed, list | dict):
            self._changed[id(changed)] = changed

    def value(self, node: ast.expr, frame: Frame) -> Any:
        if next(self._steps) > _MOST_STEPS:
            raise TooLong
        return self.resolved(self._value(node, frame))

    def resolved(self, found: Any) -> Any:
        for _ in range(_MOST_REEXPORTS):
            if isinstance(found, Imported):
                found = self._names_beside(found).get(found.parts[-1], found)
        return Unknown() if id(found) in self._changed else found

    def _value(self, node: ast.expr, frame: Frame) -> Any:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                found = (each.names[name] for each in frame.chain() if name in each.names)
                return next(found, BUILTINS.get(name, Unknown()))
            case ast.Attribute(value=owner, attr=name):
                return self.attribute(self.value(owner, frame), name)
            case ast.Call():
                return self.call(node, frame)
            case ast.NamedExpr(target=target, value=inner):
                self._bind(target, value := self.value(inner, frame), frame)
                return value
            case ast.IfExp() if isinstance(test := attempt(bool, self.value(node.test, frame)), bool):
                return self.value(node.body if test else node.orelse, frame)
            case ast.IfExp():
                self.run([node.body, node.orelse], frame, sure=False)
            case ast.BoolOp(values=values):
                self.run(values, frame, sure=False)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                with self.within(sure=not frame.exits):
                    items = self._comprehension(node, node.generators, Frame(frame.file, frame))
                return items if isinstance(node, ast.ListComp) else Unknown()
            case ast.BinOp(op=ast.RShift() | ast.LShift()):
                self.wire(node, frame)
            case ast.Lambda():
                pass
            case _:
                parts = [self.value(each, frame) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
                return attempt(computed, node, parts)
        return Unknown()

    def attribute(self, owner: Any, name: str) -> Any:
        return Imported((*owner.parts, name), owner.folder) if isinstance(owner, Imported) else Unknown()

    def _names_beside(self, name: Imported) -> dict[str, Any]:
        file = not airflow_name(name) and self._find_module(name.parts[:-1], name.folder)
        return self.module(file).names if file else {}

    def _statement(self, node: ast.AST, frame: Frame) -> None:
        match node:
            case ast.Expr(value=value):
                self.value(value, frame)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                assigned = self.value(value, frame)
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._bind(target, assigned, frame)
            case ast.AugAssign(target=target, op=op, value=value):
                old, added = self.value(target, frame), self.value(value, frame)
                self.forget(old)
                self._bind(target, attempt(computed, ast.BinOp(target, op, value), [old, added]), frame)
            case ast.Delete(targets=targets):
                for target in targets:
                    self._bind(target, Unknown(), frame)
            case ast.Import() | ast.ImportFrom():
                self._import(node, frame)
            case ast.FunctionDef():
                self._bind(ast.Name(node.name), self.define(node, frame), frame)
            case ast.If(body=body, orelse=orelse):
                test = attempt(bool, self.value(node.test, frame))
                if isinstance(test, bool):
                    self.run(body if test else orelse, frame)
                elif taken := [each for each in (body, orelse) if self.builds_the_dag(each, frame)]:
                    self.run(taken[0], frame)
                else:
                    self.run([*body, *orelse], frame, sure=False)
            case ast.For() | ast.While():
                self._loop(node, frame)
            case ast.With(items=items, body=body):
                with self.within(sure=True):
                    for item in items:
                        manager = self.value(item.context_expr, frame)
                        self._bind(item.optional_vars, manager, frame)
                        self.enter(manager)
                    self.run(body, frame)
            case ast.Return() | ast.Break() | ast.Continue():
                result = self.value(node.value, frame) if isinstance(node, ast.Return) and node.value else Unknown()
                frame.result = result if self.is_sure(frame) else Unknown()
                frame.exits.add(type(node))
            case ast.ClassDef() | ast.AsyncFunctionDef() | ast.Global() | ast.Nonlocal():
                for each in frame.chain():
                    each.names |= {name: Unknown() for name in names_bound_by(node)}
            case _:  # such as `try` and `match`
                frame.names |= {name: Unknown() for name in names_bound_by(node)}
                self.run(list(ast.iter_child_nodes(node)), frame, sure=False)

    def _loop(self, node: ast.For | ast.While, frame: Frame) -> None:
        items: Any = attempt(iter, self.value(node.iter, frame)) if isinstance(node, ast.For) else Unknown()
        earlier, is_known = set(frame.exits), not isinstance(items, Unknown) and self.is_sure(frame)
        with self.within(sure=is_known):
            for item in items if is_known else [Unknown()]:
                self._bind(getattr(node, "target", None), item, frame)
                self.run(node.body, frame)
                frame.exits -= {ast.Continue} - earlier
        self.run(node.orelse, frame)
        frame.exits -= {ast.Break} - earlier

    def _comprehension(self, node: ast.expr, clauses: Sequence[ast.comprehension], frame: Frame) -> Any:
        if not clauses:
            return [self.value(each, frame) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        items = attempt(iter, self.value(clauses[0].iter, frame))
        parts: list[Any] = []
        is_known = not isinstance(items, Unknown)
        for item in items if is_known else [Unknown()]:
            self._bind(clauses[0].target, item, frame)
            test = attempt(all, [self.value(each, frame) for each in clauses[0].ifs])
            if test is not False:
                with self.within(sure=is_known and test is True):
                    inner = self._comprehension(node, clauses[1:], frame)
                    parts.append(inner if self.is_reached else Unknown())
        return attempt(list, itertools.chain(*parts))

    def _bind(self, target: ast.expr | None, value: Any, frame: Frame) -> None:
        match target:
            case ast.Name(id=name):
                frame.names[name] = value if self.is_sure(frame) or airflow_name(value) else Unknown()
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                fits = isinstance(value, list | tuple) and len(value) == len(targets) and id(value) not in self._changed
                for index, each in enumerate(targets):
                    self._bind(each, value[index] if fits else Unknown(), frame)
            case ast.Starred(value=inner):
                self._bind(inner, Unknown(), frame)
            case ast.Subscript(value=owner):
                self.forget(self.value(owner, frame))
            case ast.Attribute() if isinstance(imported := self._value(target, frame), Imported):
                self._names_beside(imported)[target.attr] = Unknown()

    def _import(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        for alias in node.names:
            parts, folder = alias.name.split(".")[: None if alias.asname else 1], None
            if isinstance(node, ast.ImportFrom):
                parts = [*filter(None, (node.module or "").split(".")), alias.name]
                folder = frame.file.joinpath(*[".."] * node.level) if node.level else None
            if alias.name == "*":
                frame.names |= {name: Unknown() for name, old in frame.names.items() if not airflow_name(old)}
            self._bind(ast.Name(names_bound_by(alias)[0]), Imported(tuple(parts), folder), frame)
