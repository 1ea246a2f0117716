"""The graph of one DAG: every static edge, and on request the assets and DAGs around it."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator

from fastapi import Response

from verdag.core.model.schedule import AllAssets, AnyAsset, AssetCondition
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.ui.links import Links, asset_node, dag_node
from verdag.engine.api.ui.routing import ui_router
from verdag.engine.api.ui.tree import FocusDep, Tree, tree_of
from verdag.engine.api.v2.routing import Document, reply
from verdag.engine.api.v2.views import Views, reading
from verdag.engine.store.queries.filters import Integer

router = ui_router()

Edge = tuple[str, str]
_IN, _OUT = ".upstream_join_id", ".downstream_join_id"


@router.get("/structure/structure_data")
def structure_data(
    dag_id: str,
    store: StoreDep,
    focus: FocusDep,
    external_dependencies: bool = False,
    version_number: Integer | None = None,
) -> Response:
    with reading(store) as views:
        tree = tree_of(views.numbered(dag_id, version_number))
        shown = focus.tasks(tree.graph)
        around = _surroundings(views, tree, shown) if external_dependencies and shown else Links()
    edges = _edges(tree, shown)
    nodes = _nodes(tree, shown, {end for edge in edges for end in edge})
    drawn = [_drawn(tree, edge) for edge in sorted(edges)]
    return reply({"nodes": [*nodes, *around.nodes.values()], "edges": [*drawn, *around.edges.values()]})


def _nodes(tree: Tree, shown: Collection[str], ends: set[str]) -> list[Document]:
    members = tree.members(shown)

    def node(member: str) -> Document:
        if member in tree.graph.tasks:
            return {**tree.task_node(member), "type": "task", "operator": tree.spec.about_task(member).operator}
        joins = [{"id": end, "label": "", "type": "join"} for end in (member + _IN, member + _OUT) if end in ends]
        inside = {"children": [*map(node, members[member]), *joins], "tooltip": tree.groups[member].tooltip}
        return {**tree.group_node(member), "type": "task", **inside}

    return list(map(node, members[None]))


def _edges(tree: Tree, shown: Collection[str]) -> set[Edge]:
    """Edges that were drawn to or from a whole group pass through that group's join, as one."""
    parents, children = tree.graph.parents, tree.graph.children
    edges = {(parent, task_id) for task_id in shown for parent in parents[task_id] if parent in shown}
    firsts, lasts = defaultdict(list), defaultdict(list)
    for task_id in shown:
        for group_id in tree.enclosing[task_id]:
            if not any(group_id in tree.enclosing[other] for other in parents[task_id]):
                firsts[group_id + _IN].append(task_id)
            if not any(group_id in tree.enclosing[other] for other in children[task_id]):
                lasts[group_id + _OUT].append(task_id)
    bundled: set[Edge] = set()
    joined: set[Edge] = set()
    for tail, head in _group_edges(tree):
        for edge in edges.intersection(itertools.product(lasts.get(tail, [tail]), firsts.get(head, [head]))):
            bundled.add(edge)
            joined.update(itertools.pairwise(dict.fromkeys((edge[0], tail, head, edge[1]))))
    return (edges - bundled) | joined


def _group_edges(tree: Tree) -> Iterator[Edge]:
    for group_id, group in tree.groups.items():
        yield from ((other + _OUT, group_id + _IN) for other in group.upstream_group_ids)
        yield from ((task_id, group_id + _IN) for task_id in group.upstream_task_ids)
        yield from ((group_id + _OUT, task_id) for task_id in group.downstream_task_ids)


def _drawn(tree: Tree, edge: Edge) -> Document:
    source, target = edge
    roles = [task.role if (task := tree.graph.tasks.get(end)) else None for end in edge]
    return {
        "source_id": source,
        "target_id": target,
        "label": tree.spec.about.edge_labels.get(source, {}).get(target),
        "is_setup_teardown": roles == ["setup", "teardown"] or None,
    }


def _surroundings(views: Views, tree: Tree, shown: Collection[str]) -> Links:
    links, gates = Links(), itertools.count()
    order = [task_id for task_id in tree.order if task_id in shown]

    def lead(condition: AssetCondition, target: str) -> None:
        if isinstance(condition, AllAssets | AnyAsset):
            kind = "and-gate" if isinstance(condition, AllAssets) else "or-gate"
            name = f"{kind}:{next(gates)}"
            source = links.add({"id": name, "label": name, "type": "asset-condition", "asset_condition_type": kind})
            for part in condition.of:
                lead(part, source)
        else:
            source = links.add(asset_node(views.tx, condition))
        links.connect(source, target, is_source_asset=target == order[0])

    if tree.spec.asset_condition:
        lead(tree.spec.asset_condition, order[0])
    for task_id in order:
        about = tree.spec.about_task(task_id)
        for outlet in tree.graph.tasks[task_id].outlets:
            links.connect(task_id, links.add(asset_node(views.tx, outlet)))
        if about.triggers_dag:
            links.connect(task_id, links.add(dag_node(about.triggers_dag)))
        if about.waits_for_dag:
            links.connect(links.add(dag_node(about.waits_for_dag)), task_id)
    return links
