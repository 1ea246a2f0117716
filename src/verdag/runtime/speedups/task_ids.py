"""Numbers the repeated calls of a `@task` in constant time. For each, the SDK goes through the ids of all tasks."""

import itertools
import re

from airflow.sdk import DAG, TaskGroup

from verdag.extractor.targets import Target

_CONTEXTS = "airflow.sdk.definitions._internal.contextmanager"
_UNIQUE_ID = Target("airflow.sdk.bases.decorator:get_unique_task_id", "It matches a pattern against every id.")
_current_dag = Target(f"{_CONTEXTS}:DagContext.get_current", "The DAG of the enclosing `with`.").get()
_current_group = Target(f"{_CONTEXTS}:TaskGroupContext.get_current", "The group of the enclosing `with`.").get()

_NUMBERED = re.compile(r"(.*)__(\d+)")


def install() -> None:
    _UNIQUE_ID.set(unique_task_id)


def unique_task_id(task_id: str, dag: DAG | None = None, task_group: TaskGroup | None = None) -> str:
    """The id itself if it is free, or else with a number above all that it has had: `load__3`."""
    if not (dag := dag or _current_dag()):
        return task_id
    group = task_group or _current_group(dag)
    full_id = group.child_id(task_id) if group else task_id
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
