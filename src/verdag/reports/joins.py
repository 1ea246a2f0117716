"""A DAG's edges as Airflow draws them: those to or from a whole group pass through that group's join, as one."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator

from verdag.core.model.spec import DagSpec
from verdag.core.planner.graph import Graph

Edge = tuple[str, str]
IN, OUT = ".upstream_join_id", ".downstream_join_id"


def enclosing_groups(spec: DagSpec) -> dict[str, list[str]]:
    """For each task, its groups from the innermost out."""
    chains: dict[str | None, list[str]] = {}
    for group_id, group in spec.about.groups.items():
        chains[group_id] = [group_id, *chains.get(group.parent_id, [])]
    return {task.task_id: chains.get(spec.about_task(task.task_id).group_id, []) for task in spec.tasks}


def drawn_edges(graph: Graph, shown: Collection[str]) -> set[Edge]:
    parents, children, enclosing = graph.parents, graph.children, enclosing_groups(graph.spec)
    edges = {(parent, task_id) for task_id in shown for parent in parents[task_id] if parent in shown}
    firsts, lasts = defaultdict(list), defaultdict(list)
    for task_id in shown:
        for group_id in enclosing[task_id]:
            if not any(group_id in enclosing[other] for other in parents[task_id]):
                firsts[group_id + IN].append(task_id)
            if not any(group_id in enclosing[other] for other in children[task_id]):
                lasts[group_id + OUT].append(task_id)
    bundled: set[Edge] = set()
    joined: set[Edge] = set()
    for tail, head in _group_edges(graph.spec):
        for edge in edges.intersection(itertools.product(lasts.get(tail, [tail]), firsts.get(head, [head]))):
            bundled.add(edge)
            joined.update(itertools.pairwise(dict.fromkeys((edge[0], tail, head, edge[1]))))
    return (edges - bundled) | joined


def _group_edges(spec: DagSpec) -> Iterator[Edge]:
    for group_id, group in spec.about.groups.items():
        yield from ((other + OUT, group_id + IN) for other in group.upstream_group_ids)
        yield from ((task_id, group_id + IN) for task_id in group.upstream_task_ids)
        yield from ((group_id + OUT, task_id) for task_id in group.downstream_task_ids)
