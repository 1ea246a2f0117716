"""A DAG, or a run of it, in Graphviz's DOT language. The names, shapes and colours are those that Airflow gives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from verdag.core.model.instances import Instance
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import TaskState
from verdag.core.planner.graph import Graph
from verdag.reports.joins import IN, OUT, drawn_edges

# A mapped task gets the first of these that any of its instances has, so that no failure is hidden.
_FILLS = {
    TaskState.FAILED: "red",
    TaskState.UPSTREAM_FAILED: "orange",
    TaskState.UP_FOR_RETRY: "gold",
    TaskState.RUNNING: "lime",
    TaskState.AWAITING_INPUT: "darkorange",
    TaskState.DEFERRED: "mediumpurple",
    TaskState.UP_FOR_RESCHEDULE: "turquoise",
    TaskState.QUEUED: "gray",
    TaskState.SCHEDULED: "tan",
    TaskState.NONE: "lightblue",
    TaskState.SUCCESS: "green",
    TaskState.SKIPPED: "hotpink",
    TaskState.REMOVED: "lightgrey",
}
_ROUNDED = "filled,rounded"
_BARE = re.compile(r"(?!(?i:node|edge|graph|digraph|subgraph|strict)$)[A-Za-z_][A-Za-z0-9_]*|[0-9]+(\.[0-9]+)?")


def dot_source(spec: DagSpec, instances: Iterable[Instance] = ()) -> str:
    """With `instances`, the tasks have the colours of their states."""
    graph, groups = Graph(spec), spec.about.groups
    edges = sorted(drawn_edges(graph, graph.tasks))
    ends = {end for edge in edges for end in edge}
    members: defaultdict[str | None, list[str]] = defaultdict(list)
    for name in sorted([*graph.tasks, *groups]):
        members[groups[name].parent_id if name in groups else spec.about_task(name).group_id].append(name)
    states: defaultdict[str, set[TaskState]] = defaultdict(set)
    for instance in instances:
        states[instance.task_id].add(instance.state)

    def within(group_id: str | None) -> Iterator[str]:
        for name in members[group_id]:
            if name not in groups:
                yield _task(spec, name, states[name])
                continue
            group = groups[name]
            line, fill = _colour(group.ui_fgcolor), _colour(group.ui_color)
            box = _pairs(
                color=line, fillcolor="#6495ed7f", label=group.label or name, shape="rectangle", style="filled"
            )
            dot = _pairs(
                color=line, fillcolor=fill, height="0.2", label="", shape="circle", style=_ROUNDED, width="0.2"
            )
            joins = [f"{_quoted(end)} [{dot}]" for end in (name + IN, name + OUT) if end in ends]
            yield from _block(f"subgraph {_quoted(f'cluster_{name}')}", [box, *joins, *within(name)])

    heading = f"graph [{_pairs(label=spec.dag_id, labelloc='t', rankdir='LR')}]"
    lines = [heading, *within(None), *(_edge(spec, *each) for each in edges)]
    return "".join(f"{line}\n" for line in _block(f"digraph {_quoted(spec.dag_id)}", lines))


def _task(spec: DagSpec, task_id: str, states: set[TaskState]) -> str:
    about = spec.about_task(task_id)
    line, fill = _colour(about.ui_fgcolor), _colour(about.ui_color)
    if states:
        fill = next(colour for state, colour in _FILLS.items() if state in states)
        line = "white" if fill in ("red", "green") else "black"
    label = about.display_name or about.label or task_id
    return f"{_quoted(task_id)} [{_pairs(color=line, fillcolor=fill, label=label, shape='rectangle', style=_ROUNDED)}]"


def _edge(spec: DagSpec, tail: str, head: str) -> str:
    label = spec.about.edge_labels.get(tail, {}).get(head)
    return f"{_quoted(tail)} -> {_quoted(head)}" + (f" [{_pairs(label=label)}]" if label else "")


def _block(opening: str, lines: Iterable[str]) -> list[str]:
    return [f"{opening} {{", *(f"\t{line}" for line in lines), "}"]


def _pairs(**attributes: str) -> str:
    return " ".join(f"{name}={_quoted(value)}" for name, value in attributes.items())


def _quoted(text: str) -> str:
    if _BARE.fullmatch(text):
        return text
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", escaped) + '"'


def _colour(colour: str) -> str:
    """Graphviz does not know the short form, such as #fff."""
    return "#" + "".join(digit * 2 for digit in colour[1:]) if re.fullmatch("#...", colour) else colour
