"""Which instances rest on an earlier try of a parent, as far as the times of their tries show it.

Airflow keeps no such record, and Verdag kept none before schema 0003. Both keep when each try began.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from verdag.core.model.evidence import TaskEvidence
from verdag.core.model.instances import InstanceKey
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.model.topology import TaskShape, Topology
from verdag.gate.causes import walk

# These let a task start while a parent is still to run.
_EAGER = (TriggerRule.ONE_SUCCESS, TriggerRule.ONE_FAILED, TriggerRule.ONE_DONE)
# Workers' clocks differ, so a first try must have begun this much later to count without a clear.
_SKEW = timedelta(minutes=1)


class Overtaken(NamedTuple):
    """An instance whose parent began its latest try after it."""

    row: TaskEvidence
    parent_id: str
    cleared_at: datetime | None  # the last clear between the two, if one is known


class _Try(NamedTuple):
    began: datetime
    row: TaskEvidence


def overtaken(
    rows: Sequence[TaskEvidence],
    began: Mapping[InstanceKey, datetime | None],
    topology: Topology,
    clears: Sequence[datetime] = (),
    *,
    edges_are_sure: bool = True,
) -> Iterator[Overtaken]:
    """A task that waits for its parents cannot have begun first. Any other must have been left out of a clear."""
    tries = [_Try(start, row) for row in rows if (start := began[row.key]) and not row.marked_by]
    ran = {each.row.key: each for each in sorted(tries, key=lambda each: each.began) if each.row.try_number}
    last = {task_id: each for (task_id, _), each in ran.items()}
    clears = sorted(clears)
    setups = {task_id for task_id, shape in topology.tasks.items() if shape.is_setup}

    @cache
    def work_above(task_id: str) -> set[str]:
        """A setup that runs again outdates nothing, but what is above it does."""
        return walk(topology.parents(task_id), lambda each: topology.parents(each) if each in setups else ()) - setups

    for child in tries:
        shape = topology.tasks.get(child.row.task_id)
        if not shape or shape.trigger_rule == TriggerRule.ALWAYS or child.row.state == TaskState.REMOVED:
            continue
        waits = edges_are_sure and shape.trigger_rule not in _EAGER and child.row.state == TaskState.SUCCESS
        for parent_id in work_above(shape.task_id):
            if parent_id not in last:
                continue
            # Two mapped tasks may be in one mapped group, where an index waits only for its like.
            both_mapped = min(child.row.map_index, last[parent_id].row.map_index) >= 0
            awaited = ran.get((parent_id, child.row.map_index)) if both_mapped else last[parent_id]
            parent = (
                awaited if both_mapped and _share_a_group(shape, topology.tasks.get(parent_id)) else last[parent_id]
            )
            cleared_at = parent and _last_between(clears, child.began, parent.began)
            is_late = awaited and (_came_after(awaited, child) or _has_turned_skipped(awaited, child, shape, clears))
            if cleared_at or (waits and is_late):
                yield Overtaken(child.row, parent_id, cleared_at)


def with_outdated(rows: Sequence[TaskEvidence], found: Iterable[Overtaken]) -> list[TaskEvidence]:
    parents: dict[InstanceKey, set[str]] = {}
    for each in found:
        parents.setdefault(each.row.key, set(each.row.outdated_by or ())).add(each.parent_id)
    return [replace(row, outdated_by=tuple(sorted(parents[row.key]))) if row.key in parents else row for row in rows]


def _came_after(parent: _Try, child: _Try) -> bool:
    return parent.began > child.began + (_SKEW if parent.row.try_number == 1 else timedelta())


def _has_turned_skipped(parent: _Try, child: _Try, shape: TaskShape, clears: Sequence[datetime]) -> bool:
    """Airflow leaves the dates of a parent's earlier success on the skip that replaces it."""
    needed_success = shape.trigger_rule == TriggerRule.ALL_SUCCESS
    return needed_success and parent.row.state == TaskState.SKIPPED and bool(clears) and clears[-1] > child.began


def _last_between(moments: Sequence[datetime], after: datetime, until: datetime) -> datetime | None:
    count = bisect_right(moments, until)
    return moments[count - 1] if count and moments[count - 1] > after else None


def _share_a_group(one: TaskShape, other: TaskShape | None) -> bool:
    """Of two tasks that have indexes. Airflow calls neither mapped if its group is."""
    if other is None or one.mapped or other.mapped:
        return False
    groups = {each.task_id.partition(".")[0] for each in (one, other) if "." in each.task_id}
    return len(groups) < 2
