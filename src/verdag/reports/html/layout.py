"""Where each task and edge of a graph goes, from left to right.

A layered layout alone turns a fan of 300 into a column and a chain of 300 into a line, and neither
fits a screen. So both are first packed into blocks, and the library lays out the blocks.
"""

import graphlib
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from fast_sugiyama import from_edges
from msgspec import Struct

from verdag.core.model.topology import Topology

HEIGHT = 40
_ROW = HEIGHT + 14
_BETWEEN_COLUMNS = 56
_BETWEEN_CELLS = 22
_PADDING = 10
_MARGIN = 16
_FAN_FROM, _CHAIN_FROM = 10, 8  # tasks, from which they are packed
_ACROSS = 5  # cells in a row of a block
# The layout's cost grows with the columns that edges cross. Past this many, long edges go straight.
_CROSSINGS = 5_000

Point = tuple[float, float]


class Box(Struct):
    x: float
    y: float
    width: float
    height: float


class GraphLayout(Struct):
    width: float = 0
    height: float = 0
    tasks: dict[str, Box] = {}
    frames: list[Box] = []  # each around tasks that share all their parents and children
    edges: list[str] = []  # SVG paths


class _Block(Struct):
    tasks: list[str]
    cell: float
    is_chain: bool = False

    @property
    def across(self) -> int:
        return min(len(self.tasks), _ACROSS) if self.is_chain else min(math.ceil(len(self.tasks) / 8), _ACROSS)

    @property
    def padding(self) -> int:
        return _PADDING if len(self.tasks) > 1 else 0

    @property
    def width(self) -> float:
        return self.across * (self.cell + _BETWEEN_CELLS) - _BETWEEN_CELLS + 2 * self.padding

    @property
    def height(self) -> float:
        return (math.ceil(len(self.tasks) / self.across) - 1) * _ROW + HEIGHT + 2 * self.padding


def lay_out(topology: Topology, widths: dict[str, int]) -> GraphLayout:
    blocks = [_Block(tasks, max(widths[task] for task in tasks), chain) for tasks, chain in _packed(topology)]
    block_of = {task: number for number, block in enumerate(blocks) for task in block.tasks}
    edges = sorted({(block_of[a], block_of[b]) for a, b in topology.edges() if block_of[a] != block_of[b]})
    routed, straight = _split(edges)
    layout, boxes = GraphLayout(height=_MARGIN), dict[int, Box]()
    for places, links in _components(len(blocks), routed):
        own = _boxes(places, blocks, layout.height)
        boxes |= {node: box for node, box in own.items() if node < len(blocks)}
        layout.edges += (_curve(route, own) for route in _routes(links, len(blocks)))
        layout.width = max(layout.width, *(box.x + box.width + _MARGIN for box in own.values()))
        layout.height = max(box.y + box.height for box in own.values()) + _MARGIN
    layout.edges += (_curve(edge, boxes) for edge in straight)
    for number, block in enumerate(blocks):
        _fill(layout, block, boxes[number])
    return layout


def _packed(topology: Topology) -> Iterator[tuple[list[str], bool]]:
    """The tasks of each block, and whether they are a chain."""
    alike = defaultdict(list)
    for task in topology.tasks:
        alike[topology.parents(task), tuple(topology.children[task])].append(task)
    following = {
        task: children[0]
        for task, children in topology.children.items()
        if len(children) == 1 and len(topology.parents(children[0])) == 1
    }
    continued = set(following.values())
    for tasks in alike.values():
        if len(tasks) >= _FAN_FROM:
            yield tasks, False
            continue
        for task in (task for task in tasks if task not in continued):
            chain = [task]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            yield from [(chain, True)] if len(chain) >= _CHAIN_FROM else (([link], False) for link in chain)


def _split(edges: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The edges that are led around tasks, and those that are not."""
    parents, depth = defaultdict(list), dict[int, int]()
    for parent, child in edges:
        parents[child].append(parent)
    for node in graphlib.TopologicalSorter(parents).static_order():
        depth[node] = max((depth[parent] + 1 for parent in parents[node]), default=0)
    by_length = sorted(edges, key=lambda edge: depth[edge[1]] - depth[edge[0]])
    crossings = list(accumulate(depth[child] - depth[parent] - 1 for parent, child in by_length))
    cut = bisect_right(crossings, _CROSSINGS)
    return sorted(by_length[:cut]), by_length[cut:]


def _components(count: int, edges: list[tuple[int, int]]) -> Iterator[tuple[dict[int, Point], list[tuple[int, int]]]]:
    """Each connected part: (column, row) by node, and its edges. A node from `count` up is a bend in an edge."""
    named = [(str(parent), str(child)) for parent, child in edges]  # the library gives bends numbers, not names
    for places, _, _, links in from_edges(named, vertex_spacing=100, dummy_vertices=True, dummy_size=0.25):
        node = {each: int(each) if isinstance(each, str) else each + count for each, _ in places}
        yield (
            {node[each]: (-down, across / 100) for each, (across, down) in places},
            [(node[a], node[b]) for a, b in links or ()],
        )
    linked = {node for edge in edges for node in edge}
    if alone := [node for node in range(count) if node not in linked]:
        yield {node: (at % _ACROSS, at // _ACROSS) for at, node in enumerate(alone)}, []


def _boxes(places: dict[int, Point], blocks: list[_Block], top: float) -> dict[int, Box]:
    """The library takes all nodes to be of one size, so columns and rows are moved apart for the larger."""
    widths, extra = defaultdict[float, float](float), defaultdict[float, float](float)
    for node, (column, row) in places.items():
        if node < len(blocks):
            widths[column] = max(widths[column], blocks[node].width)
            extra[row] = max(extra[row], blocks[node].height - HEIGHT)
    columns, rows = sorted({column for column, _ in places.values()}), sorted(extra)
    left = dict(
        zip(columns, accumulate((widths[c] + _BETWEEN_COLUMNS for c in columns), initial=_MARGIN), strict=False)
    )
    above = list(accumulate((extra[row] for row in rows), initial=0.0))
    boxes = {}
    for node, (column, row) in places.items():
        width, height = (blocks[node].width, blocks[node].height) if node < len(blocks) else (widths[column], 0)
        middle = row * _ROW + above[bisect_left(rows, row)] + extra.get(row, 0) / 2
        boxes[node] = Box(left[column] + (widths[column] - width) / 2, middle - height / 2, width, height)
    shift = top - min(box.y for box in boxes.values())
    for box in boxes.values():
        box.y += shift
    return boxes


def _routes(links: list[tuple[int, int]], count: int) -> Iterator[list[int]]:
    onward = dict(links)
    for link in (link for link in links if link[0] < count):
        route = list(link)
        while route[-1] >= count:
            route.append(onward[route[-1]])
        yield route


def _curve(route: Sequence[int], boxes: dict[int, Box]) -> str:
    path: list[str] = []
    for source, target in pairwise(route):
        start, end = boxes[source], boxes[target]
        x1, y1, x2, y2 = start.x + start.width, start.y + start.height / 2, end.x, end.y + end.height / 2
        middle = (x1 + x2) / 2
        path.append(
            f"{'L' if path else 'M'}{x1:.0f} {y1:.0f}C{middle:.0f} {y1:.0f} {middle:.0f} {y2:.0f} {x2:.0f} {y2:.0f}"
        )
    return "".join(path)


def _fill(layout: GraphLayout, block: _Block, box: Box) -> None:
    """A chain winds through its block, so that each task is beside the next."""
    for at, task in enumerate(block.tasks):
        row, column = divmod(at, block.across)
        if block.is_chain and row % 2:
            column = block.across - 1 - column
        x = box.x + block.padding + column * (block.cell + _BETWEEN_CELLS)
        layout.tasks[task] = Box(x, box.y + block.padding + row * _ROW, block.cell, HEIGHT)
    if block.padding:
        layout.frames.append(box)
    if block.is_chain:
        layout.edges += (_step(layout.tasks[a], layout.tasks[b]) for a, b in pairwise(block.tasks))


def _step(start: Box, end: Box) -> str:
    if start.y != end.y:
        return f"M{start.x + start.width / 2:.0f} {start.y + HEIGHT:.0f}V{end.y:.0f}"
    x1, x2 = (start.x + start.width, end.x) if start.x < end.x else (start.x, end.x + end.width)
    return f"M{x1:.0f} {start.y + HEIGHT / 2:.0f}H{x2:.0f}"
