"""The column and row of each task of a graph, from left to right, and the way of each edge.

Each task group is laid out by itself, and is one box in the group around it. So folding a group only changes a size,
and `scripts/geometry.js` can turn columns and rows into pixels in the browser.

A layered layout alone turns a fan of 300 into a column and a chain of 300 into a line, and neither
fits a screen. So both are first packed into blocks, and the library lays out the blocks.
"""

import graphlib
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal

from fast_sugiyama import from_edges
from msgspec import Struct

from verdag.core.model.spec import DagSpec
from verdag.core.model.topology import Topology

_FAN_FROM, _CHAIN_FROM = 10, 8  # tasks, from which they are packed
_ACROSS = 5  # cells in a row of a block
# The layout's cost grows with the columns that edges cross. Past this many, long edges go straight.
_CROSSINGS = 5_000
_DAG = 0  # the box around all others
_ENTRY, _EXIT = -1, -2  # where edges cross the border of a group

_Edge = tuple[int, int]  # boxes are known by their place in `GraphLayout.boxes`


class Box(Struct, omit_defaults=True):
    kind: Literal["task", "group", "fan", "chain", "bend"]
    id: str = ""  # of a task or a group
    parent: int | None = None  # the box that it is in
    part: int = 0  # which of its group's unconnected parts it is in
    column: float = 0
    row: float = 0


class GraphLayout(Struct):
    boxes: list[Box]  # each after its parent
    edges: list[list[int]]  # the boxes that each one passes

    def add(self, box: Box) -> int:
        self.boxes.append(box)
        return len(self.boxes) - 1


def lay_out(spec: DagSpec, group_ids: Iterable[str]) -> GraphLayout:
    """`group_ids` are the groups to draw, each after its parent."""
    layout, topology = GraphLayout([Box("group")], []), Topology.of(spec)
    group_of = _add_groups(layout, spec, group_ids)
    block_of = _add_blocks(layout, topology, group_of)
    edges = sorted({(block_of[a], block_of[b]) for a, b in topology.edges() if block_of[a] != block_of[b]})
    legs = {edge: list(_legs(layout, edge)) for edge in edges}
    members, inner = defaultdict(list), defaultdict(set)
    for number, box in enumerate(layout.boxes):
        if box.parent is not None and layout.boxes[box.parent].kind == "group":
            members[box.parent].append(number)
    for group, leg in (each for own in legs.values() for each in own):
        inner[group].add(leg)
    bends: dict[_Edge, list[int]] = {}
    for group, own in members.items():
        bends |= _arrange(layout, group, own, sorted(inner[group]))
    layout.edges = [[a, *(bend for _, leg in legs[a, b] for bend in bends.get(leg, ())), b] for a, b in edges]
    return layout


def _add_groups(layout: GraphLayout, spec: DagSpec, group_ids: Iterable[str]) -> dict[str, int]:
    """Gives the box of each task's group."""
    boxes: dict[str | None, int] = {}
    for group_id in group_ids:
        boxes[group_id] = layout.add(Box("group", group_id, boxes.get(spec.about.groups[group_id].parent_id, _DAG)))
    return {task.task_id: boxes.get(spec.about_task(task.task_id).group_id, _DAG) for task in spec.tasks}


def _add_blocks(layout: GraphLayout, topology: Topology, group_of: dict[str, int]) -> dict[str, int]:
    """Gives the box at which each task's edges end: its own, or that of its fan or chain."""
    block_of: dict[str, int] = {}
    for tasks, kind in _packed(topology, group_of):
        block = layout.add(Box(kind, tasks[0] if kind == "task" else "", group_of[tasks[0]]))
        block_of |= dict.fromkeys(tasks, block)
        across = _ACROSS if kind == "chain" else min(math.ceil(len(tasks) / 8), _ACROSS)
        for at, task in enumerate(tasks if kind != "task" else ()):
            row, column = divmod(at, across)
            if kind == "chain" and row % 2:  # it winds, so that each task is beside the next
                column = across - 1 - column
            layout.add(Box("task", task, block, column=column, row=row))
    return block_of


def _packed(
    topology: Topology, group_of: dict[str, int]
) -> Iterator[tuple[list[str], Literal["task", "fan", "chain"]]]:
    alike = defaultdict(list)
    for task in topology.tasks:
        alike[group_of[task], topology.parents(task), tuple(topology.children[task])].append(task)
    following = {
        task: children[0]
        for task, children in topology.children.items()
        if len(children) == 1 and len(topology.parents(children[0])) == 1 and group_of[task] == group_of[children[0]]
    }
    continued = set(following.values())
    for tasks in alike.values():
        if len(tasks) >= _FAN_FROM:
            yield tasks, "fan"
            continue
        for task in (task for task in tasks if task not in continued):
            chain = [task]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            if len(chain) >= _CHAIN_FROM:
                yield chain, "chain"
            else:
                yield from (([link], "task") for link in chain)


def _legs(layout: GraphLayout, edge: _Edge) -> Iterator[tuple[int, _Edge]]:
    """Each group that an edge passes, with its way there: out of some groups, across one, and into others."""
    up, down = (_outwards(layout, end) for end in edge)
    while up[-1] == down[-1]:
        shared = up.pop()
        down.pop()
    yield from ((group, (box, _EXIT)) for box, group in pairwise(up))
    yield shared, (up[-1], down[-1])
    yield from ((group, (_ENTRY, box)) for group, box in pairwise(reversed(down)))


def _outwards(layout: GraphLayout, box: int) -> list[int]:
    path = [box]
    while (parent := layout.boxes[path[-1]].parent) is not None:
        path.append(parent)
    return path


def _arrange(layout: GraphLayout, group: int, members: list[int], edges: list[_Edge]) -> dict[_Edge, list[int]]:
    """Places the members of a group, and gives the bends that lead each edge around them."""
    forward = _without_cycles(edges)
    routed = _short_enough([*forward, *_to_borders(members, forward)])
    parts = from_edges([(str(a), str(b)) for a, b in routed], vertex_spacing=100, dummy_vertices=True, dummy_size=0.25)
    drawn, bends = set(edges), {}
    for part, (places, _, _, links) in enumerate(parts):
        # The library gives our nodes back as strings, and numbers its bends.
        cells = {node: (part, -down, -across / 100) for node, (across, down) in places}
        for node, cell in cells.items():
            if isinstance(node, str) and int(node) >= 0:
                box = layout.boxes[int(node)]
                box.part, box.column, box.row = cell
        for edge, way in _routes(list(links or ())):
            if edge in drawn:
                bends[edge] = [layout.add(Box("bend", "", group, *cells[bend])) for bend in way]
    linked = {node for edge in routed for node in edge}
    for at, member in enumerate(member for member in members if member not in linked):
        box = layout.boxes[member]
        box.part, (box.row, box.column) = len(parts), divmod(at, _ACROSS)
    return bends


def _without_cycles(edges: list[_Edge]) -> list[_Edge]:
    """A path can leave a group and come back to it. The edge that closes such a cycle is left to go straight."""
    children, ended, seen = defaultdict(list), dict[int, int](), set()
    for parent, child in edges:
        children[parent].append(child)
    targets = {child for _, child in edges}
    stack = [(node, False) for node in sorted(children, key=lambda node: (node not in targets, -node))]
    while stack:
        node, leaving = stack.pop()
        if leaving:
            ended[node] = len(ended)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((child, False) for child in children[node])]
    return [(parent, child) for parent, child in edges if ended[parent] > ended[child]]


def _to_borders(members: list[int], edges: list[_Edge]) -> Iterator[_Edge]:
    """Edges that are not drawn. They keep the entry left of all members, and the exit right of them."""
    parents, children = {parent for parent, _ in edges}, {child for _, child in edges}
    if _ENTRY in parents:
        yield from ((_ENTRY, member) for member in members if member not in children)
    if _EXIT in children:
        yield from ((member, _EXIT) for member in members if member not in parents)


def _short_enough(edges: list[_Edge]) -> list[_Edge]:
    """The edges that are led around tasks."""
    parents, depth = defaultdict(list), dict[int, int]()
    for parent, child in edges:
        parents[child].append(parent)
    for node in graphlib.TopologicalSorter(parents).static_order():
        depth[node] = max((depth[parent] + 1 for parent in parents[node]), default=0)
    by_length = sorted(edges, key=lambda edge: depth[edge[1]] - depth[edge[0]])
    crossings = list(accumulate(depth[child] - depth[parent] - 1 for parent, child in by_length))
    return sorted(by_length[: bisect_right(crossings, _CROSSINGS)])


def _routes(links: Sequence[tuple[int | str, int | str]]) -> Iterator[tuple[_Edge, list[int]]]:
    """Each edge, with the bends that the library has cut it at."""
    onward = dict(links)
    for start, node in links:
        if isinstance(start, str):
            way = []
            while not isinstance(node, str):
                way.append(node)
                node = onward[node]
            yield (int(start), int(node)), way
