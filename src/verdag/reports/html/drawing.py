"""A DAG's tasks and task groups as the nodes of a drawing."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from verdag.core.model.spec import Branch, DagSpec, ShortCircuit, TaskSpec, TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.model.wording import counted
from verdag.reports.html.labels import short_labels
from verdag.reports.html.layout import GraphLayout, lay_out

_CHAR_WIDTH, _NOTE_CHAR_WIDTH, _SIDES = 7.4, 6.1, 38
_S = TaskState
_PAUSED = (_S.UP_FOR_RETRY, _S.AWAITING_INPUT, _S.DEFERRED, _S.UP_FOR_RESCHEDULE)
# A mapped task or a folded group is drawn in the first of these that one of its instances has.
_MOST_TELLING = (_S.FAILED, _S.UPSTREAM_FAILED, _S.RUNNING, *_PAUSED)
_MOST_TELLING_FIRST = (*_MOST_TELLING, _S.QUEUED, _S.SCHEDULED, _S.NONE, _S.SUCCESS, _S.SKIPPED, _S.REMOVED)


class Node(Struct):
    id: str
    label: str
    note: str

    @property
    def width(self) -> int:
        return round(_SIDES + max(len(self.label) * _CHAR_WIDTH, len(self.note) * _NOTE_CHAR_WIDTH, 40))


class Drawing(Struct):
    tasks: list[Node]
    groups: list[Node]  # each after its parent
    layout: GraphLayout

    @property
    def has_blocks(self) -> bool:
        return any(box.kind in ("fan", "chain") for box in self.layout.boxes)

    def for_script(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self.layout), "mostTellingFirst": _MOST_TELLING_FIRST}


def drawing_of(spec: DagSpec) -> Drawing:
    groups, labels = _groups(spec), short_labels([task.task_id for task in spec.tasks])
    tasks = [Node(task.task_id, labels[task.task_id], _note(spec, task)) for task in spec.tasks]
    return Drawing(tasks, groups, lay_out(spec, [group.id for group in groups]))


def state_of_task(states: Sequence[TaskState]) -> TaskState:
    return min(states, key=_MOST_TELLING_FIRST.index, default=TaskState.NONE)


def _groups(spec: DagSpec) -> list[Node]:
    """Those that hold a task."""
    groups, sizes = spec.about.groups, Counter(spec.about_task(task.task_id).group_id for task in spec.tasks)
    for group_id, group in reversed(groups.items()):
        sizes[group.parent_id] += sizes[group_id]
    labels = short_labels([group_id for group_id in groups if sizes[group_id]])
    return [Node(group_id, label, counted(sizes[group_id], "task")) for group_id, label in labels.items()]


def _note(spec: DagSpec, task: TaskSpec) -> str:
    kinds = {Branch: "branch", ShortCircuit: "approval" if spec.is_approval(task) else "short circuit"}
    usual = TriggerRule.ALL_DONE_SETUP_SUCCESS if task.role == "teardown" else TriggerRule.ALL_SUCCESS
    words = [
        task.role,
        task.branch and kinds.get(type(task.branch), "can skip others"),
        task.mapping and "mapped",
        task.trigger_rule != usual and task.trigger_rule.value,
    ]
    return " · ".join(word for word in words if isinstance(word, str))
