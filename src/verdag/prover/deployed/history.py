"""How often each finding has really happened, and the false greens that no finding accounts for."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from functools import reduce
from operator import or_

from msgspec import Struct

from verdag.core.model.contract import Contract
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner import Graph, rules
from verdag.gate.sources.rest_shapes import NO_TIME
from verdag.prover.allowances import Allowance
from verdag.prover.deployed.lessons import has_these_tasks, is_of_an_older_version, ruling_for
from verdag.prover.deployed.shapes import Run, Shown
from verdag.prover.findings import Proof
from verdag.prover.properties import FINAL_STATES, Endings, FindingKind, Properties, Property

_S = TaskState
FALSE_GREENS = FindingKind.HIDDEN_FAILURE, FindingKind.SILENT_SKIP


class SeenRun(Struct, frozen=True):
    run_id: str
    ended: datetime | None
    failed: tuple[str, ...]  # or, if none did, those that are `upstream_failed`


class Count(Struct, frozen=True):
    times: int
    out_of: int
    last: SeenRun | None = None
    earlier: int = 0  # the false greens of an earlier graph that show it too


class History(Struct, frozen=True, kw_only=True):
    """Each list of runs starts with the one that ended last."""

    runs: int  # of the current graph
    read_in_full: int  # those of them that could teach a skip
    left_out: int  # runs in the window that are beyond the limits
    false_greens: list[SeenRun]  # of the current graph, but for those that the team allows
    unexplained: list[SeenRun]  # those of them that no finding accounts for
    older_runs: int  # of an earlier graph
    older_false_greens: list[SeenRun]
    counts: dict[Property, Count]  # for `never_runs`, of the runs in which the task did run


class _Happened(Endings):
    """Real runs as facts, so that they are asked the very questions that the proof asked."""

    def __init__(self, graph: Graph, runs: Sequence[Run]) -> None:
        super().__init__(graph)
        self.runs, self.known = runs, (1 << len(runs)) - 1
        self.states = {task_id: dict.fromkeys(FINAL_STATES, 0) for task_id in graph.tasks}
        for number, run in enumerate(runs):
            self.green |= run.is_green << number
            for each in run.instances or ():
                if each.task_id in self.states and each.state in FINAL_STATES:
                    self.states[each.task_id][_S(each.state)] |= 1 << number
        self.started = {task_id: self.some(task_id, _S.SUCCESS, _S.FAILED) for task_id in graph.tasks}

    def any(self, task_ids: Collection[str], *states: TaskState) -> int:
        return _union(self.some(task_id, *states) for task_id in task_ids)

    def where(self, holds: Callable[[Run], bool]) -> int:
        return sum(holds(run) << number for number, run in enumerate(self.runs))

    def lies(self, properties: Properties) -> dict[Property, int]:
        asked = (Property(kind, task_id) for kind in FALSE_GREENS for task_id in self.graph.tasks)
        return {each: runs for each in asked if (runs := properties.holds(each, self))}

    def those(self, fact: int) -> list[Run]:
        return [run for number, run in enumerate(self.runs) if fact >> number & 1]


def history_of(shown: Shown, proof: Proof, contract: Contract | None, allowances: Sequence[Allowance]) -> History:
    graph = Graph(proof.spec)
    current, older = _by_graph(graph, shown)
    properties, facts, before = Properties(graph, contract), _Happened(graph, current), _Happened(graph, older)
    lies, older_lies = facts.lies(properties), before.lies(properties)
    strayed = facts.where(lambda run: run.is_green and _strays(graph, run))
    found = {finding.property for finding in proof.findings}
    in_full = sum(run.instances is not None for run in current)

    def is_allowed(kind: FindingKind, task_id: str) -> bool:
        """Not by the proof's own list, which is empty where it is undecided, and lacks the tasks that are gone."""
        return any(each.covers(graph.spec.dag_id, kind, task_id) for each in allowances)

    def hid_more(run: Run) -> bool:
        """Whether it is a false green that no property of this graph describes."""
        gone = (name for name in run.by_task.keys() - graph.tasks.keys() if run.has(name, _S.FAILED))
        hid_a_failure = not all(is_allowed(FindingKind.HIDDEN_FAILURE, name) for name in gone)
        return run.is_green and (hid_a_failure or (not contract and _is_only_blocked(run)))

    def count(prop: Property) -> Count:
        runs = _raced(facts, prop.task_id) if prop.kind == FindingKind.RACE else properties.holds(prop, facts)
        happened = facts.those(runs if prop.kind == FindingKind.NEVER_RUNS else runs & ~strayed)
        out_of = len(current) if prop.kind in (FindingKind.HIDDEN_FAILURE, FindingKind.RACE) else in_full
        last = _seen(happened[0]) if happened else None
        return Count(len(happened), out_of, last, older_lies.get(prop, 0).bit_count())

    unexplained = facts.where(hid_more)
    for each, runs in lies.items():
        unexplained |= runs & strayed if each in found or is_allowed(*each) else runs
    false_greens = unexplained | _union(runs for each, runs in lies.items() if each in found)
    older_ones = before.where(hid_more) | _union(runs for each, runs in older_lies.items() if not is_allowed(*each))
    return History(
        runs=len(current),
        read_in_full=in_full,
        left_out=shown.runs_left_out,
        false_greens=list(map(_seen, facts.those(false_greens))),
        unexplained=list(map(_seen, facts.those(unexplained))),
        older_runs=len(older),
        older_false_greens=list(map(_seen, before.those(older_ones))),
        counts={each: count(each) for each in found | {finding.property for finding, _ in proof.allowed}},
    )


def _by_graph(graph: Graph, shown: Shown) -> tuple[list[Run], list[Run]]:
    """The runs of the current graph, and those of an earlier one.

    Any edit makes a new version, so an older version alone does not make an earlier graph. A run whose tasks were not
    read goes with the next later one whose tasks were.
    """
    current, older, is_older = list[Run](), list[Run](), False
    for run in shown.runs:
        if run.instances is not None:
            may_differ = is_of_an_older_version(shown, run, wholly=True)
            is_older = not has_these_tasks(graph, run) or (may_differ and _strays(graph, run))
        (older if is_older else current).append(run)
    for runs in (current, older):
        runs.sort(key=lambda run: run.end_date or NO_TIME, reverse=True)
    return current, older


def _strays(graph: Graph, run: Run) -> bool:
    """Whether this graph cannot have given the run: a task ran against its rule, or it is green over a broken leaf."""
    if run.is_green and any(run.has(leaf, *BROKEN) for leaf in graph.leaves):
        return True
    ran = (each for each in run.instances or () if each.state == _S.SUCCESS and each.task_id in graph.tasks)
    return any(ruling_for(graph, run, each) in (rules.BLOCK, rules.SKIP) for each in ran)


def _is_only_blocked(run: Run) -> bool:
    """A task can be `upstream_failed` with no failure above it, as after a mark or below a list that is missing."""
    states = {each.state for each in run.instances or ()}
    return _S.UPSTREAM_FAILED in states and _S.FAILED not in states


def _union(facts: Iterable[int]) -> int:
    return reduce(or_, facts, 0)


def _raced(facts: _Happened, leaf: str) -> int:
    """The green order: a skip reached the leaf before a failure above it could."""
    return facts.green & facts.some(leaf, _S.SKIPPED) & facts.any(facts.graph.ancestors([leaf]), _S.FAILED)


def _seen(run: Run) -> SeenRun:
    failed, blocked = (
        [name for name in run.by_task if run.has(name, state)] for state in (_S.FAILED, _S.UPSTREAM_FAILED)
    )
    return SeenRun(run.dag_run_id, run.end_date, tuple(sorted(failed or blocked)))
