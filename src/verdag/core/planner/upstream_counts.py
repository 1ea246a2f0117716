"""A run's instances, with running counts of what each task sees above it.

The counts make planning cost what a change touches: a task with 10,000 parents is looked at again
only when a kind of state appears among them or vanishes.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_

from verdag.core.model.instances import Instance
from verdag.core.model.reasons import NAMED_PARENTS, Why
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner.checks import Check
from verdag.core.planner.graph import Edges, Graph
from verdag.core.planner.rules import ACTIVE, kinds_of

EVERY_INDEX = -1
_ACTIVE = int(ACTIVE)


class UpstreamView:
    """One task's view of some tasks above it: its parents, its setups, or its scope."""

    __slots__ = ("aligned", "counts", "found", "task_id", "whole")

    def __init__(self, task_id: str, whole: Sequence[str], aligned: Sequence[str]) -> None:
        self.task_id = task_id
        self.whole = whole  # all their instances count
        self.aligned = aligned  # in the same mapped group: only the instance with the same index counts
        self.counts: dict[int, int] = {}  # instances of `whole`, by their kinds
        self.found: dict[int, tuple[list[Instance], int]] = {}  # what `find` found among `whole`


class UpstreamCounts:
    def __init__(self, graph: Graph, instances: Iterable[Instance], touched: Callable[[str, int], None]) -> None:
        """`touched` is told each task, and index, whose view has changed."""
        self.graph = graph
        self.touched = touched
        self.instances: dict[str, dict[int, Instance]] = {task_id: {} for task_id in graph.tasks}
        self.unfinished: Counter[str] = Counter()  # holds no zeros
        self._counted_by: defaultdict[str, list[UpstreamView]] = defaultdict(list)
        self._aligned_with: defaultdict[str, list[str]] = defaultdict(list)
        # Producers have no view: they are few, and what counts is whether each left a list.
        self.views: dict[Check, dict[str, UpstreamView]] = {
            check: self._views(edges) for check, edges in graph.upstream.items() if check != Check.MAP_INPUT
        }
        self.parents = self.views[Check.TRIGGER_RULE]
        for instance in instances:
            if instance.task_id in graph.tasks:
                self.add(instance)

    def __iter__(self) -> Iterator[Instance]:
        return (instance for of_task in self.instances.values() for instance in of_task.values())

    def kinds(self, instance: Instance) -> int:
        if instance.state == TaskState.REMOVED and _is_of_emptied_list(instance):
            return 0
        return kinds_of(instance.state, self.graph.tasks[instance.task_id].role == "setup")

    def add(self, instance: Instance) -> None:
        self.instances[instance.task_id][instance.map_index] = instance
        self.recount(instance, 0, self.kinds(instance))

    def drop(self, instance: Instance) -> None:
        del self.instances[instance.task_id][instance.map_index]
        self.recount(instance, self.kinds(instance), 0)

    def recount(self, instance: Instance, old: int, new: int) -> None:
        if old == new:
            return
        task_id = instance.task_id
        self.unfinished[task_id] += (new & _ACTIVE) - (old & _ACTIVE)
        if not self.unfinished[task_id]:
            del self.unfinished[task_id]
        for view in self._counted_by.get(task_id, ()):
            view.found.clear()
            appeared = new and _count(view.counts, new, +1) == 1
            vanished = old and _count(view.counts, old, -1) == 0
            if appeared or vanished:
                self.touched(view.task_id, EVERY_INDEX)
        for downstream in self._aligned_with.get(task_id, ()):
            self.touched(downstream, EVERY_INDEX if self._sees_every_index(downstream) else instance.map_index)

    def present(self, view: UpstreamView, map_index: int) -> int:
        """The kinds of state that one instance sees through this view."""
        kinds = reduce(or_, view.counts, 0)
        if view.aligned:
            kinds = reduce(or_, map(self.kinds, self._aligned(view, map_index)), kinds)
        return kinds

    def find(self, view: UpstreamView, map_index: int, kinds: int) -> tuple[list[Instance], int]:
        """The worst few of the instances in view that are of these kinds, and how many there are."""
        if kinds not in view.found:  # the indexes of a mapped task share the search
            whole = [each for each in self.of_tasks(view.whole) if self.kinds(each) & kinds]
            view.found[kinds] = _worst_first(whole), len(whole)
        named, total = view.found[kinds]
        if not view.aligned:
            return named, total
        own = [each for each in self._aligned(view, map_index) if self.kinds(each) & kinds]
        return _worst_first(own + named), total + len(own)

    def of_tasks(self, task_ids: Iterable[str]) -> Iterator[Instance]:
        return (instance for task_id in task_ids for instance in self.instances[task_id].values())

    def at_index(self, task_ids: Iterable[str], map_index: int) -> Iterator[Instance]:
        """A task that has not expanded stands for all its indexes."""
        for task_id in task_ids:
            instance = self.instances[task_id].get(map_index)
            if instance is None or (instance.state == TaskState.REMOVED and _is_of_emptied_list(instance)):
                instance = self.instances[task_id].get(-1)
            if instance:
                yield instance

    def is_expanded(self, task_id: str) -> bool:
        return -1 not in self.instances[task_id]

    def _sees_every_index(self, task_id: str) -> bool:
        return task_id in self.graph.judged_on_every_index and not self.is_expanded(task_id)

    def _aligned(self, view: UpstreamView, map_index: int) -> Iterator[Instance]:
        whole = self._sees_every_index(view.task_id)
        return self.of_tasks(view.aligned) if whole else self.at_index(view.aligned, map_index)

    def _views(self, edges: Edges) -> dict[str, UpstreamView]:
        views = {}
        for task_id, above in edges.items():
            whole, aligned = above, []
            if self.graph.tasks[task_id].mapping:
                aligned = [other for other in above if self.graph.sees_own_index(task_id, other)]
                whole = [other for other in above if not self.graph.sees_own_index(task_id, other)]
            views[task_id] = UpstreamView(task_id, whole, aligned)
            for other in whole:
                self._counted_by[other].append(views[task_id])
            for other in aligned:
                self._aligned_with[other].append(task_id)
        return views


def _is_of_emptied_list(removed: Instance) -> bool:
    """Such an index is kept only for its tries. No rule sees it, since a first run would not have had it."""
    return removed.reason is not None and removed.reason.why == Why.EMPTY_MAP


def _worst_first(instances: list[Instance]) -> list[Instance]:
    if len(instances) > 1:
        instances.sort(key=lambda each: (each.state not in BROKEN, each.state == TaskState.SUCCESS, each.key))
    return instances[:NAMED_PARENTS]


def _count(counts: dict[int, int], kinds: int, step: int) -> int:
    total = counts[kinds] = counts.get(kinds, 0) + step
    if not total:
        del counts[kinds]
    return total
