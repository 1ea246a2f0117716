"""What the pages share: the template engine, and a DAG's tasks as nodes of a drawing."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2
from msgspec import Struct

from verdag.core.model.spec import Branch, DagSpec, ShortCircuit, TaskSpec, TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.model.topology import Topology
from verdag.reports.html.layout import GraphLayout, lay_out

_NAME_CHARS = 34
_CHAR_WIDTH, _NOTE_CHAR_WIDTH, _SIDES = 7.4, 5.6, 40
_S = TaskState
# A mapped task is drawn in the first of these that one of its instances has.
_MOST_TELLING = (_S.FAILED, _S.UPSTREAM_FAILED, _S.RUNNING, _S.UP_FOR_RETRY, _S.DEFERRED, _S.UP_FOR_RESCHEDULE)
_MOST_TELLING_FIRST = (*_MOST_TELLING, _S.QUEUED, _S.SCHEDULED, _S.NONE, _S.SUCCESS, _S.SKIPPED, _S.REMOVED)


class Node(Struct):
    task_id: str
    name: str  # shortened to fit
    note: str


class Drawing(Struct):
    nodes: list[Node]
    layout: GraphLayout


def drawing_of(spec: DagSpec) -> Drawing:
    nodes = [Node(task.task_id, _shortened(task.task_id), _note(task)) for task in spec.tasks]
    widths = {
        node.task_id: round(_SIDES + max(len(node.name) * _CHAR_WIDTH, len(node.note) * _NOTE_CHAR_WIDTH, 40))
        for node in nodes
    }
    return Drawing(nodes, lay_out(Topology.of(spec), widths))


def state_of_task(states: Sequence[TaskState]) -> TaskState:
    return min(states, key=_MOST_TELLING_FIRST.index, default=TaskState.NONE)


def tally(states: Sequence[TaskState]) -> str:
    return ", ".join(f"{count:,} {state}" for state, count in Counter(states).most_common())


def render(template: str, **values: Any) -> str:
    environment = _environment()
    script = environment.get_template("page.js").render()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(script=script, script_digest=digest, **values)


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _shortened(task_id: str) -> str:
    return task_id if len(task_id) <= _NAME_CHARS else f"{task_id[:10]}…{task_id[11 - _NAME_CHARS :]}"


def _note(task: TaskSpec) -> str:
    kinds = {Branch: "branch", ShortCircuit: "short circuit"}
    usual = TriggerRule.ALL_DONE_SETUP_SUCCESS if task.role == "teardown" else TriggerRule.ALL_SUCCESS
    words = [
        task.role,
        task.branch and kinds.get(type(task.branch), "can skip others"),
        task.mapping and "mapped",
        task.trigger_rule != usual and task.trigger_rule.value,
    ]
    return " · ".join(word for word in words if isinstance(word, str))
