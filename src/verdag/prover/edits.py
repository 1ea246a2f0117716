"""The changes that a repair can make to a DAG. None of them makes a task a teardown, or stops one from running."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec, TaskSpec, TriggerRule
from verdag.core.model.spec_format import checked
from verdag.core.planner import Graph

VERDICT_RULE = TriggerRule.NONE_FAILED  # unlike `all_success`, it waits out a skip


class NewLeaf(Struct, frozen=True):
    """An `EmptyOperator` that fails the run if one of its parents broke."""

    task_id: str
    parents: tuple[str, ...]


class NewRule(Struct, frozen=True):
    task_id: str
    rule: TriggerRule


class NoFailFast(Struct, frozen=True):
    pass


Edit = NewLeaf | NewRule | NoFailFast


def edited(spec: DagSpec, edits: Iterable[Edit]) -> DagSpec:
    tasks, fail_fast = {task.task_id: task for task in spec.tasks}, spec.fail_fast
    for edit in edits:
        match edit:
            case NewLeaf(task_id, parents):
                tasks[task_id] = TaskSpec(task_id=task_id, type="empty", depends_on=parents, trigger_rule=VERDICT_RULE)
            case NewRule(task_id, rule):
                tasks[task_id] = replace(tasks[task_id], trigger_rule=rule)
            case NoFailFast():
                fail_fast = False
            case _:
                assert_never(edit)
    return checked(replace(spec, tasks=tuple(tasks.values()), fail_fast=fail_fast, requires=()), spec.dag_id)


def airflow_allows(graph: Graph, edit: Edit) -> bool:
    """Under `fail_fast`, and directly below a setup, it takes no other rule than `all_success`."""
    if isinstance(edit, NoFailFast):
        return True
    parents = edit.parents if isinstance(edit, NewLeaf) else graph.parents[edit.task_id]
    return not graph.spec.fail_fast and all(graph.tasks[parent].role != "setup" for parent in parents)


def summary_of(edits: Sequence[Edit], fail_fast: str = "fail_fast") -> str:
    """Only verdict leaves come several at a time. `fail_fast` is what its Airflow calls that argument."""
    if len(edits) > 1:
        return f"add {len(edits)} verdict leaves, because a single one could itself be skipped"
    return _summary(edits[0], fail_fast)


def _summary(edit: Edit, fail_fast: str) -> str:
    match edit:
        case NewLeaf(task_id, parents):
            return f"add the verdict leaf `{task_id}` below {listing(parents)}"
        case NewRule(task_id, rule):
            return f"give `{task_id}` the rule {rule}"
        case NoFailFast():
            return f"turn {fail_fast} off"
    assert_never(edit)
