"""From the tasks that fell short back to their first causes, and on to the leaves that hid them.

Each walk visits an edge once, and none recurses.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator

from verdag.core.model.evidence import TaskEvidence
from verdag.core.model.reasons import listing
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.model.topology import Topology
from verdag.gate.evidence_by_task import IN_BRIEF, Rows, capped, labels, named, was

_NAMED_CAUSES = 3
_WORST_FIRST = (TaskState.FAILED, TaskState.UPSTREAM_FAILED, TaskState.REMOVED, TaskState.SKIPPED)
_RANK: dict[str | None, int] = {state: rank for rank, state in enumerate(_WORST_FIRST)}


class Account:
    """The story behind `faults`: the instances that did not end as they had to."""

    def __init__(self, faults: Iterable[TaskEvidence], rows: Rows, topology: Topology | None, most: int) -> None:
        self._rows, self._topology, self._most = rows, topology or Topology(()), most
        self._faults: Rows = {}
        for row in faults:
            self._faults.setdefault(row.task_id, []).append(row)
        self._worst = {
            task_id: _WORST_FIRST[rank]
            for task_id, own in rows.items()
            if (rank := min(_RANK.get(row.state, len(_RANK)) for row in own)) < len(_RANK)
        }
        self._blamed: dict[str, list[str]] = {}  # for each task in the story, the parents behind its state
        walk([*self._faults, *self._suspects()], self._blame)
        self._first = sorted((task for task, parents in self._blamed.items() if not parents), key=self._order)

    def sentences(self, *, green: bool) -> list[str]:
        return [
            *capped(list(self._first_causes()), "{} more tasks did not succeed.", self._most),
            *capped(list(self._consequences()), "{} more groups of tasks were blocked or skipped.", self._most),
            *(self._hiding() if green else ()),
        ]

    def _suspects(self) -> list[str]:
        """Without edges, any task that failed may be what blocked a required one."""
        if self._topology.tasks or all(self._worst[name] != TaskState.UPSTREAM_FAILED for name in self._faults):
            return []
        return [task_id for task_id, state in self._worst.items() if state == TaskState.FAILED]

    def _blame(self, task_id: str) -> list[str]:
        state, parents = self._worst[task_id], self._topology.parents(task_id)
        broken = [parent for parent in parents if self._worst.get(parent) in BROKEN]
        skipped = [parent for parent in parents if self._worst.get(parent) == TaskState.SKIPPED]
        if state == TaskState.UPSTREAM_FAILED:
            self._blamed[task_id] = broken or skipped
        elif state == TaskState.SKIPPED and not any(row.try_number for row in self._rows[task_id]):
            self._blamed[task_id] = skipped or broken
        else:
            self._blamed[task_id] = []
        return self._blamed[task_id]

    def _order(self, task_id: str) -> tuple[int, bool, str, str]:
        """The worst first, then what really ran, then the earliest."""
        row = self._culprits(task_id)[0]
        return _RANK[row.state], not row.try_number, row.end_date or "", task_id

    def _culprits(self, task_id: str) -> list[TaskEvidence]:
        worst = [row for row in self._rows[task_id] if row.state == self._worst[task_id]]
        return sorted(self._faults.get(task_id, worst), key=lambda row: _RANK[row.state])

    def _first_causes(self) -> Iterator[str]:
        """A failure has a sentence of its own. The other states share one wherever their reason is the same."""
        groups: dict[tuple[str | None, str | None], list[TaskEvidence]] = {}
        for row in (row for task_id in self._first for row in self._culprits(task_id)):
            # Without a topology a whole cascade lands here, each task with its own parent in its reason.
            reason = row.reason if self._topology.tasks or row.try_number else None
            groups.setdefault((row.state, row.task_id if row.state == TaskState.FAILED else reason), []).append(row)
        for (state, _), rows in groups.items():
            verb = {TaskState.FAILED: "failed", TaskState.UPSTREAM_FAILED: f"{was(rows)} blocked (`{state}`)"}
            sentence = f"{named(labels(rows), self._most)} {verb.get(TaskState(state or ''), f'{was(rows)} {state}')}"
            reason = rows[0].reason if len({row.reason for row in rows}) == 1 else None
            yield f"{sentence}: {reason.rstrip('.')}." if reason else f"{sentence}."

    def _consequences(self) -> Iterator[str]:
        groups: dict[tuple[str | None, tuple[str, ...]], list[str]] = {}
        for task_id, causes in self._causes_of_each():
            for row in self._faults.get(task_id, ()):
                groups.setdefault((row.state, causes), []).append(row.label)
        for (state, causes), names in groups.items():
            how = "blocked by" if state == TaskState.UPSTREAM_FAILED else f"{state} because of"
            others = ", among others" if len(causes) > _NAMED_CAUSES else ""
            yield f"{named(names, self._most)} {was(names)} {how} {listing(causes[:_NAMED_CAUSES])}{others}."

    def _causes_of_each(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Parents first. Only a few causes are handed down, which keeps the cost linear."""
        causes: dict[str, tuple[str, ...]] = {task_id: (task_id,) for task_id in self._first}
        waiting = {task_id: len(parents) for task_id, parents in self._blamed.items()}
        below: dict[str, list[str]] = {}
        for task_id, parents in self._blamed.items():
            for parent in parents:
                below.setdefault(parent, []).append(task_id)
        ready = deque(self._first)
        while ready:
            for child in below.get(ready.popleft(), ()):
                waiting[child] -= 1
                if not waiting[child]:
                    inherited = {cause for parent in self._blamed[child] for cause in causes[parent]}
                    causes[child] = tuple(sorted(inherited)[: _NAMED_CAUSES + 1])
                    ready.append(child)
                    yield child, causes[child]

    def _hiding(self) -> Iterator[str]:
        broken = [task_id for task_id in self._blamed if self._worst[task_id] in BROKEN]
        shapes, children = self._topology.tasks, self._topology.children
        well = {
            task_id
            for task_id in walk(broken, lambda task_id: children.get(task_id, ()))
            if task_id in shapes and self._worst.get(task_id) not in BROKEN
        }
        leaves = [task_id for task_id in self._topology.leaves() if task_id in well]
        # Where a failure stopped spreading.
        absorbers = sorted(
            task_id
            for task_id in {*leaves, *(each for each in well if children[each])}
            if any(self._worst.get(parent) in BROKEN for parent in shapes[task_id].parents)
        )
        what = {1: "it", 2: "both"}.get(len(broken), "them all")
        if leaves and leaves == absorbers:
            yield f"The run is green: {self._with_rule(leaves, 'leaf', 'leaves')} hid {what}."
        elif leaves:
            yield (
                f"The run is green: {self._with_rule(absorbers, 'task', 'tasks')} hid {what} "
                f"from the {'leaf' if len(leaves) == 1 else 'leaves'} {named(leaves, IN_BRIEF)}."
            )

    def _with_rule(self, task_ids: list[str], one: str, many: str) -> str:
        rules = sorted({self._topology.tasks[task_id].trigger_rule for task_id in task_ids})
        return f"the {listing(rules)} {one if len(task_ids) == 1 else many} {named(task_ids, IN_BRIEF)}"


def walk(starts: Collection[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    seen, pending = set(starts), list(starts)
    while pending:
        for following in step(pending.pop()):
            if following not in seen:
                seen.add(following)
                pending.append(following)
    return seen
