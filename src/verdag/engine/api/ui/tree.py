"""A DAG's tasks within their groups, in the order in which the UI lists them."""

import graphlib
import heapq
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import Annotated

from fastapi import Depends, Query
from msgspec import Struct

from verdag.core.planner.graph import Edges, Graph
from verdag.engine.api.v2.dag_details import DagDetails
from verdag.engine.api.v2.routing import Document
from verdag.reports.joins import enclosing_groups

CACHED_TREES = 32


class Focus(Struct, frozen=True):
    """The part of a DAG that the person has narrowed the page to."""

    root: str | None = None
    upstream: bool = False
    downstream: bool = False
    depth: int | None = None

    def tasks(self, graph: Graph) -> Collection[str]:
        if not self.root:
            return graph.tasks
        # Text that is no task's id, such as a group's, stands for all that hold it.
        roots = {self.root} if self.root in graph.tasks else {each for each in graph.tasks if self.root in each}
        above = self._reach(roots, graph.parents) if self.upstream else roots
        return above | (self._reach(roots, graph.children) if self.downstream else roots)

    def _reach(self, roots: set[str], edges: Edges) -> set[str]:
        reached, frontier, steps = set(roots), roots, 0
        while frontier and steps != self.depth:
            frontier = {other for task_id in frontier for other in edges[task_id]} - reached
            reached |= frontier
            steps += 1
        return reached


async def _focus(
    root: str | None = None,
    include_upstream: bool = False,
    include_downstream: bool = False,
    depth: Annotated[int | None, Query(ge=0)] = None,
) -> Focus:
    return Focus(root, include_upstream, include_downstream, depth)


FocusDep = Annotated[Focus, Depends(_focus)]


class Tree:
    def __init__(self, outline: DagDetails) -> None:
        self.spec = outline.spec
        self.graph = outline.graph
        self.groups = outline.spec.about.groups

    @cached_property
    def order(self) -> list[str]:
        """Parents first, and otherwise as they were written."""
        place = {task_id: number for number, task_id in enumerate({**self.spec.about.tasks, **self.graph.tasks})}
        sorter = graphlib.TopologicalSorter(self.graph.parents)
        sorter.prepare()
        order: list[str] = []
        ready: list[tuple[int, str]] = []
        while sorter.is_active():
            for task_id in sorter.get_ready():
                heapq.heappush(ready, (place[task_id], task_id))
            order.append(heapq.heappop(ready)[1])
            sorter.done(order[-1])
        return order

    @cached_property
    def enclosing(self) -> dict[str, list[str]]:
        """For each task, its groups from the innermost out."""
        groups = enclosing_groups(self.spec)
        return {task_id: groups[task_id] for task_id in self.order}

    def members(self, shown: Collection[str]) -> dict[str | None, dict[str, None]]:
        """What each group directly holds, in order; None is the DAG. A group stands where its first task does."""
        members: defaultdict[str | None, dict[str, None]] = defaultdict(dict)
        for task_id, groups in self.enclosing.items():
            if task_id in shown:
                for inner, outer in zip([task_id, *groups], [*groups, None], strict=True):
                    members[outer][inner] = None
        return members

    def task_node(self, task_id: str) -> Document:
        task, about = self.graph.tasks[task_id], self.spec.about_task(task_id)
        return {
            "id": task_id,
            "label": about.display_name or about.label or task_id,
            "is_mapped": True if task.mapping else None,
            "setup_teardown_type": task.role,
        }

    def group_node(self, group_id: str) -> Document:
        group = self.groups[group_id]
        return {"id": group_id, "label": group.label or group_id, "is_mapped": group.is_mapped or None}


tree_of = lru_cache(CACHED_TREES)(Tree)
