"""Makes building a DAG linear. For each task or edge, the SDK goes through the ids of all other tasks."""

import itertools
import re
from typing import Any

from airflow.sdk import DAG, TaskGroup
from airflow.sdk.bases import decorator
from airflow.sdk.definitions._internal.contextmanager import DagContext, TaskGroupContext

_NUMBERED = re.compile(r"(.*)__(\d+)")


def install() -> None:
    """Each replacement gives the SDK's own answers, so they stay for the life of the process."""
    for owner, name, value in (
        (DAG, "__hash__", lambda dag: hash(dag.dag_id)),
        (DAG, "__eq__", _identity_first(DAG.__eq__)),
        (TaskGroup, "__eq__", _identity_first(TaskGroup.__eq__)),
        (decorator, "get_unique_task_id", unique_task_id),
    ):
        setattr(owner, name, value)


def _identity_first(equals: Any) -> Any:
    return lambda one, other: one is other or equals(one, other)


def unique_task_id(task_id: str, dag: DAG | None = None, task_group: TaskGroup | None = None) -> str:
    """The id itself if it is free, or else with a number above all that it has had: `load__3`."""
    if not (dag := dag or DagContext.get_current()):
        return task_id
    group = task_group or TaskGroupContext.get_current(dag)
    full_id = group.child_id(task_id) if group else task_id  # type: ignore[no-untyped-call]
    if full_id not in dag.task_dict:
        return task_id
    return f"{_stem(task_id)}__{_highest_numbers(dag).get(_stem(full_id), 0) + 1}"


def _stem(task_id: str) -> str:
    return match[1] if (match := _NUMBERED.fullmatch(task_id)) else task_id


def _highest_numbers(dag: DAG) -> dict[str, int]:
    """Reads only the ids that were added since the last call, unless a task has been removed."""
    highest: dict[str, int]
    count, last, highest = vars(dag).get("_verdag_numbers", (0, None, {}))
    newest_first = reversed(dag.task_dict)
    added = list(itertools.islice(newest_first, max(len(dag.task_dict) - count, 0)))
    if len(dag.task_dict) < count or next(newest_first, None) != last:
        added, highest = list(dag.task_dict), {}
    for match in filter(None, map(_NUMBERED.fullmatch, added)):
        highest[match[1]] = max(highest.get(match[1], 0), int(match[2]))
    vars(dag)["_verdag_numbers"] = (len(dag.task_dict), next(reversed(dag.task_dict)), highest)
    return highest
