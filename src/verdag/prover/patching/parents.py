"""Finds expressions for a leaf's parents that hold in every environment in which the DAG is imported."""

import ast
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec
from verdag.prover.patching.dag_block import End
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.syntax import Syntax, end, start
from verdag.prover.patching.task_calls import call_of, list_of, variable_of
from verdag.prover.patching.written_ids import written_ids


class Named(NamedTuple):
    variables: list[str]  # each holds one task
    ids: list[str]
    lists: list[str]  # of tasks
    above: list[str]  # the ids of tasks whose parents are taken


class Parents:
    def __init__(self, syntax: Syntax, spec: DagSpec, file: str, place: End) -> None:
        self._syntax, self._spec, self._file, self._end = syntax, spec, file, place

    def named(self, parents: Sequence[str]) -> Named:
        named, covered, computed = Named([], [], [], []), set[str](), list[str]()
        for parent in parents:
            if late := self._comes_later(parent):
                raise CannotPatch(f"`{parent}` {late}")
            if parent in covered:
                continue
            if variable := self._variable(parent):
                named.variables.append(variable[0])
            elif (held := self._list(parent)) and held[1] <= set(parents):
                named.lists.append(held[0])
                covered |= held[1]
            else:
                (named.ids if parent in self._written else computed).append(parent)
        for child in self._spec.tasks if self._end.is_wired else ():
            above = set(child.depends_on)
            if above.isdisjoint(computed) or not above <= set(parents) or self._comes_later(child.task_id):
                continue
            if variable := self._variable(child.task_id):
                named.lists.append(f"{variable[1]}.upstream_list")
            elif child.task_id in self._written:
                named.above.append(child.task_id)
            else:
                continue
            computed = [each for each in computed if each not in above]
            named.ids[:] = [each for each in named.ids if each not in above]
        if computed:
            raise CannotPatch(f"{doubt_about(computed)}, and so may be missing where the DAG is deployed")
        return named

    @cached_property
    def _written(self) -> set[str]:
        return written_ids(self._syntax, self._spec)

    def _variable(self, task_id: str) -> tuple[str, str] | None:
        """Its name, and an expression for the operator."""
        made = call_of(self._syntax, self._spec, self._file, task_id)
        name = made and self._always_runs(made.call) and variable_of(self._syntax, made, self._end.last)
        return (name, name + ".operator" * made.is_decorated) if made and name else None

    def _list(self, task_id: str) -> tuple[str, set[str]] | None:
        found = list_of(self._syntax, self._spec, self._file, task_id, self._end.last)
        return (found[0].id, found[1]) if found and self._always_runs(found[0]) else None

    def _always_runs(self, node: ast.AST) -> bool:
        around = set(self._syntax.ancestors(node)) - set(self._syntax.ancestors(self._end.last))
        return not any(isinstance(each, ast.If | ast.IfExp | ast.BoolOp | ast.Try | ast.Match) for each in around)

    def _comes_later(self, task_id: str) -> str | None:
        syntax, last, about = self._syntax, self._end.last, self._spec.about_task(task_id)
        if about.line is None:
            return "is added after the file is imported"
        if about.file != self._file or about.line <= end(last)[0]:
            return None
        statements = (each for each in syntax.nodes if isinstance(each, ast.stmt))
        made = max((each for each in statements if each.lineno <= about.line <= end(each)[0]), key=start, default=last)
        return "joins the DAG where the DAG has no name" if syntax.scope(made) is syntax.scope(last) else None


def doubt_about(ids: Sequence[str]) -> str:
    subject = f"the ids {listing(ids)} are" if len(ids) > 1 else f"the id {listing(ids)} is"
    return f"{subject} computed or made under a condition"
