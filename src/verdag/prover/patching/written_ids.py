"""Which ids follow from the project's source alone. Any other may be missing where the DAG is deployed."""

import ast
import contextlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from verdag.core.model.spec import DagSpec
from verdag.prover.patching.neighbours import Neighbours
from verdag.prover.patching.syntax import Syntax, end
from verdag.prover.patching.values import (
    BUILTINS,
    READING_METHODS,
    Frame,
    Function,
    Group,
    Task,
    Unknown,
    airflow_name,
    attempt,
)
from verdag.prover.patching.walk import TooLong, Walk


def written_ids(syntax: Syntax, spec: DagSpec) -> set[str]:
    """The walk foretells ids. One counts only if the real import made that task on the same line."""
    walk = _Tasks(syntax.neighbours, spec)
    with contextlib.suppress(TooLong, RecursionError):  # what was found until then stands
        walk.module(syntax.neighbours.own, syntax.tree)
    return {name for name, about in spec.about.tasks.items() if (about.file, about.line, name) in walk.made}


class _Tasks(Walk):
    def __init__(self, neighbours: Neighbours, spec: DagSpec) -> None:
        super().__init__(neighbours)
        self.made: set[tuple[str | None, int | None, str]] = set()
        self._folder, self._dag = neighbours.folder, spec.about
        self._calls: Counter[str] = Counter()
        self._miscounted: set[str] = set()
        self._running: set[ast.AST] = set()

    def builds_the_dag(self, block: Sequence[ast.stmt], frame: Frame) -> bool:
        return any(self._is_the_dag(each, frame) for each in block)

    def enter(self, manager: Any) -> None:
        if isinstance(manager, Group):
            self.prefix, self.is_reached = manager.prefix, self.is_reached and not manager.is_other_dag

    def wire(self, node: ast.BinOp, frame: Frame) -> None:
        """A task that was made outside any DAG has the place of the edge that brings it in."""
        for side in self.value(node.left, frame), self.value(node.right, frame):
            for each in side if isinstance(side, list) else [side]:
                if isinstance(each, Task) and self.is_sure(frame):
                    self.made.add((self._name(frame.file), node.lineno, each.task_id))

    def define(self, node: ast.FunctionDef, frame: Frame) -> Function:
        """With any other decorator than these two, it is taken for a task."""
        kinds, options = set(), {"task_id": node.name, "group_id": node.name}
        for each in node.decorator_list:
            kinds.add(airflow_name(self.value(each.func if isinstance(each, ast.Call) else each, frame)))
            if isinstance(each, ast.Call):
                given, named = self._arguments(each, frame)
                options |= {"group_id": given[0], **named} if given else named
        kind = next((each for each in ("dag", "task_group") if kinds == {each}), "task" if kinds else "plain")
        positional, only_named = [*node.args.posonlyargs, *node.args.args], node.args.kwonlyargs
        pairs = [*zip(positional[::-1], node.args.defaults[::-1], strict=False)]
        pairs += [(name, value) for name, value in zip(only_named, node.args.kw_defaults, strict=True) if value]
        return Function(kind, options, node, frame, {name.arg: self.value(value, frame) for name, value in pairs})

    def call(self, node: ast.Call, frame: Frame) -> Any:
        method = node.func.attr if isinstance(node.func, ast.Attribute) else None
        called = self.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func, frame)
        given, named = self._arguments(node, frame)
        if method in ("override", "partial"):
            if not isinstance(called, Function):
                return Function("operator", named)
            return (
                replace(called, options=called.options | named)
                if method == "override"
                else replace(called, defaults={})
            )
        if method and not isinstance(called, Unknown):
            if isinstance(called, str) or method in READING_METHODS:
                return self._read(lambda *a, **k: getattr(called, method)(*a, **k), given, named)
            self.forget(called)
            return Unknown()
        if method in ("expand", "expand_kwargs"):
            named = {"*": True}
        elif method:
            called = self.resolved(self.attribute(called, method))
        if any(called is each for each in BUILTINS.values()):
            return self._read(called, given, named)
        with self.within(sure=not frame.exits):
            return self._make(called, node, frame, given, named)

    def _read(self, function: Any, given: list[Any], named: dict[str, Any]) -> Any:
        is_known = self.is_reached and "*" not in named and not any(isinstance(each, Unknown) for each in given)
        return attempt(function, *given, **named) if is_known else Unknown()

    def _make(self, called: Any, node: ast.Call, frame: Frame, given: list[Any], named: dict[str, Any]) -> Any:
        kind = called.kind if isinstance(called, Function) else airflow_name(called)
        options = called.options if isinstance(called, Function) else named
        if kind in ("DAG", "dag"):
            dag = Group("", is_other_dag=not self._is_the_dag(node, frame))
            if not dag.is_other_dag:
                self._calls, self._miscounted = Counter(), set()
            self.enter(dag)
            if isinstance(called, Function):
                self._follow(called, [], {"*": True})  # its arguments become params
            return dag
        self.enter(options.get("dag") if getattr(options.get("dag"), "is_other_dag", False) else None)
        self.enter(options.get("parent_group", options.get("task_group")))
        if kind == "TaskGroup":
            return self._group(self._id(given[0] if given else named.get("group_id")), named)
        if kind == "task_group" and isinstance(called, Function):
            self.enter(self._group(self._numbered(self._id(options["group_id"])), options))
            self._follow(called, given, named)
        elif kind == "plain":
            return self._follow(called, given, named)
        elif "task_id" in options:
            task_id = self._id(options["task_id"])
            task_id = self._numbered(task_id) if kind == "task" else task_id
            if self.is_reached and isinstance(task_id, str):
                self.made |= {(self._name(frame.file), line, task_id) for line in (node.lineno, node.func.end_lineno)}
                return Task(task_id)
        return Unknown()

    def _id(self, name: Any) -> Any:
        return self.prefix + name if isinstance(self.prefix, str) and isinstance(name, str) else Unknown()

    def _numbered(self, name: Any) -> Any:
        """Airflow numbers the later calls of a decorated function, so one call that may not happen shifts the rest."""
        if not isinstance(name, str):
            return name
        if not self.is_reached:
            self._miscounted.add(name)
        number = self._calls[name]
        self._calls[name] += 1
        return Unknown() if name in self._miscounted else f"{name}__{number}" if number else name

    def _group(self, group_id: Any, options: dict[str, Any]) -> Group:
        return Group(attempt(lambda: f"{group_id}." if options.get("prefix_group_id", True) else ""))

    def _follow(self, function: Function, given: list[Any], named: dict[str, Any]) -> Any:
        node, outer = function.node, function.frame
        if not (node and outer) or node in self._running:
            return Unknown()
        frame = Frame(
            outer.file, outer, {each.arg: Unknown() for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        )
        if "*" not in named:
            if node.args.kwarg:
                rest = {name: value for name, value in named.items() if name not in frame.names}
                named = {**named, node.args.kwarg.arg: rest}
            positional = (each.arg for each in (*node.args.posonlyargs, *node.args.args))
            values = function.defaults | dict(zip(positional, given, strict=False)) | named
            frame.names |= {name: value for name, value in values.items() if name in frame.names}
        self._running.add(node)
        self.run(node.body, frame)
        self._running.remove(node)
        return frame.result

    def _arguments(self, node: ast.Call, frame: Frame) -> tuple[list[Any], dict[str, Any]]:
        """The name "*" says that there may be others."""
        given = [self.value(each, frame) for each in node.args]
        named: dict[str, Any] = {"*": True} if any(isinstance(each, ast.Starred) for each in node.args) else {}
        for each in node.keywords:
            value = self.value(each.value, frame)
            named |= {each.arg: value} if each.arg else value if isinstance(value, dict) else {"*": True}
        return given, named

    def _is_the_dag(self, node: ast.stmt | ast.expr, frame: Frame) -> bool:
        return node.lineno <= (self._dag.line or 0) <= end(node)[0] and self._name(frame.file) == self._dag.file

    def _name(self, file: Path) -> str:
        return os.path.relpath(file, self._folder)
