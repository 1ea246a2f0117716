"""Replays thousands of scenarios in one pass over the graph.

A chain of 1,000 tasks above a cleanup has 1,000 witnesses, and playing each in full would take a million
steps. But the planner's ruling on a task depends only on what it sees of the tasks above. So scenarios
that show a task the same things share one ruling, which a real `Planner` gives on a miniature of that view.

In the usual order a run has phases: in an even one, tasks that do not fail end one at a time, and in an
odd one all the running failures are seen together. Where a ruling could depend on the order within an even
phase, or on more of a mapped task than is kept here, the scenario is dropped and left to a full replay.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import combinations
from typing import NamedTuple, get_args

from verdag.core.model.instances import Instance
from verdag.core.model.skip_decisions import Skip
from verdag.core.model.spec import Combined, DagSpec, Fixed, Mapping, Output, Skipper, TaskSpec, TriggerRule, length_of
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.checks import Check, has_dates, outside_dates
from verdag.core.planner.skips import skipped_by
from verdag.prover.properties import Endings
from verdag.prover.simulation.replay import START
from verdag.prover.simulation.scenario import Outcome, Scenario, length_under, skip_decision_for, usual_outcome
from verdag.prover.time_limit import TimeLimit

_S = TaskState
_SUBJECT = "subject"
_MOST_IN_A_PHASE = 8  # kinds of ending, each subset of which is tried


# What a task above is to the one that is being decided, as bits: one for each check that looks at it, and two more.
_TIE = {check: 1 << number for number, check in enumerate(Check)}
_PARENT, _PRODUCER, _SKIPPER = _TIE[Check.TRIGGER_RULE], _TIE[Check.MAP_INPUT], _TIE[Check.SKIP_DECISION]
_SETUP_PARENT = 1 << len(Check)
_OTHER = _SETUP_PARENT << 1  # its failure sets off fail_fast
_Ending = tuple[int, int, TaskState]  # phase, ties, state
_View = frozenset[tuple[int, TaskState]]  # ties and state, which is `running` for those that have not ended


class _Shape(NamedTuple):
    rule: TriggerRule
    is_empty: bool
    length: int | None  # 0 or 1 for a mapped task, whose instances all do the same
    fail_fast: bool
    outside_dates: bool


def fits_lockstep(scenario: Scenario) -> bool:
    whole_tasks = not any("[" in name for name in (*scenario.outcomes, *scenario.choices))
    return whole_tasks and not scenario.order and not scenario.expand


class Lockstep(Endings):
    def __init__(self, graph: Graph, scenarios: Sequence[Scenario], time_limit: TimeLimit) -> None:
        super().__init__(graph)
        self.known = (1 << len(scenarios)) - 1
        self._ends: dict[str, dict[tuple[int, TaskState], int]] = {}  # the runs for each phase and state
        self._skipped: dict[str, dict[str, int]] = defaultdict(dict)  # by target, then by the task that decided
        self._outcomes: dict[tuple[str, Outcome], int] = defaultdict(int)
        self._choices: dict[str, dict[tuple[str, ...], int]] = defaultdict(lambda: defaultdict(int))
        self._dates: dict[datetime | None, int] = defaultdict(int)
        for number, scenario in enumerate(scenarios):
            self._dates[scenario.logical_date] |= 1 << number
            for said in scenario.outcomes.items():
                self._outcomes[said] |= 1 << number
            for task_id, chosen in scenario.choices.items():
                self._choices[task_id][chosen] |= 1 << number
        for task_id in graph.order:
            time_limit.seconds_left()
            self._play(graph.tasks[task_id])
        self.green = self.none(self.some(leaf, *BROKEN) for leaf in graph.leaves)

    def _play(self, task: TaskSpec) -> None:
        task_id = task.task_id
        length = min(length_under(self.graph, task_id, {}), 1) if task.mapping else None
        stops = self.graph.spec.fail_fast and task.role != "teardown"
        outside = sum(runs for date, runs in self._dates.items() if outside_dates(task, date)) if has_dates(task) else 0
        ends, started = defaultdict[tuple[int, TaskState], int](int), 0
        for endings, runs in _alike(self._endings_above(task), [self.known & ~outside, self.known & outside]):
            shape = _Shape(task.trigger_rule, task.type == "empty", length, stops, bool(outside and runs & outside))
            if (ruled := _ruled(shape, endings)) is None or self._is_otherwise_on_airflow(task, endings, ruled[1]):
                self.known &= ~runs
                continue
            phase, state = ruled
            started |= runs if state in (_S.SCHEDULED, _S.SUCCESS) else 0
            for end, some in self._worked(task_id, phase, runs) if state == _S.SCHEDULED else [(ruled, runs)]:
                ends[end] |= some
        self._ends[task_id] = {end: runs for end, runs in ends.items() if runs}
        self.started[task_id], states = started, defaultdict[TaskState, int](int)
        for (_, state), runs in ends.items():
            states[state] |= runs
        self.states[task_id] = states
        if task.branch:
            self._decide(task, states[_S.SUCCESS])
        if task.mapping and self.graph.consumers[task_id]:
            # Whether it expanded matters to those that map over it, and is known only if it started.
            may_have_expanded = self.known if task.mapping.group or length_of(task.mapping.length) else started
            self.known &= ~may_have_expanded | (0 if task.type == "empty" else states[_S.SUCCESS])

    def _is_otherwise_on_airflow(self, task: TaskSpec, endings: frozenset[_Ending], state: TaskState) -> bool:
        """The miniature knows only the engine's rules, and neither a late skip nor a group that is yet to expand."""
        if self.graph.rulebook.quirks and state != _S.SKIPPED and any(ties & _SKIPPER for _, ties, _ in endings):
            return True
        if task.task_id not in self.graph.judged_unexpanded:
            return False
        is_plain = len(task.depends_on) == 1 or all(ended == _S.SUCCESS for _, _, ended in endings)
        return not (is_plain and task.trigger_rule in (TriggerRule.ALL_SUCCESS, TriggerRule.NONE_FAILED))

    def _worked(self, task_id: str, phase: int, runs: int) -> Iterator[tuple[tuple[int, TaskState], int]]:
        phase += phase % 2
        ends = {outcome: runs & self._outcomes[task_id, outcome] for outcome in get_args(Outcome)}
        ends[usual_outcome(self.graph, task_id)] |= runs & ~sum(ends.values())
        yield (phase + 1, _S.FAILED), ends["fail"]
        yield (phase, _S.SKIPPED), ends["skip"]
        yield (phase, _S.SUCCESS), ends["success"]

    def _decide(self, task: TaskSpec, succeeded: int) -> None:
        choices = self._choices[task.task_id]
        for chosen, runs in [*choices.items(), (None, self.none(choices.values()))]:
            if deciding := runs & succeeded:
                for target in skipped_by(self.graph, task.task_id, skip_decision_for(self.graph, task.task_id, chosen)):
                    self._skipped[target][task.task_id] = self._skipped[target].get(task.task_id, 0) | deciding
                    if task.mapping or self.graph.rank[target] <= self.graph.rank[task.task_id]:
                        self.known &= ~deciding

    def _endings_above(self, task: TaskSpec) -> dict[_Ending, int]:
        graph, ties, skipped = self.graph, defaultdict[str, int](int), self._skipped.get(task.task_id, {})
        for check, edges in graph.upstream.items():
            for other in edges.get(task.task_id, ()):
                ties[other] |= _TIE[check]
        for parent in task.depends_on:
            if graph.tasks[parent].role == "setup":
                ties[parent] |= _SETUP_PARENT
        endings = defaultdict[_Ending, int](int)
        for other in ties.keys() | skipped.keys():
            skipping = skipped.get(other, 0)
            for (phase, state), runs in self._ends[other].items():
                if runs & skipping:
                    endings[phase, ties[other] | _SKIPPER, state] |= runs & skipping
                if ties[other]:
                    endings[phase, ties[other], state] |= runs & ~skipping
        return endings


def _alike(endings: dict[_Ending, int], groups: Iterable[int]) -> Iterator[tuple[frozenset[_Ending], int]]:
    """The groups of runs, split further by which of these endings they have."""
    classes: list[tuple[tuple[_Ending, ...], int]] = [((), runs) for runs in groups if runs]
    for ending, having in endings.items():
        split = (part for seen, own in classes for part in (((*seen, ending), own & having), (seen, own & ~having)))
        classes = [part for part in split if part[1]]
    return ((frozenset(seen), own) for seen, own in classes)


@cache
def _ruled(shape: _Shape, endings: frozenset[_Ending]) -> tuple[int, TaskState] | None:
    """The phase in which the task leaves `none`, and for which state. None if the order decides."""
    if shape.fail_fast and any(phase for phase, _, _ in endings):
        endings |= {(1, _OTHER, _S.FAILED)}
    for phase in sorted({0, *(phase for phase, _, _ in endings)}):
        earlier, now = {each for each in endings if each[0] < phase}, [each for each in endings if each[0] == phase]
        state = _ruling(shape, _view(endings, earlier.union(now)))
        if state == _S.NONE:
            continue
        if phase % 2 == 0:
            if len(now) > _MOST_IN_A_PHASE:
                return None
            parts = (earlier.union(part) for size in range(len(now) + 1) for part in combinations(now, size))
            # An ending may stand for several tasks, so some like it can still be running when it has been seen.
            views = (_view(endings, part, lingering) for part in parts for lingering in ((), now))
            if any(_ruling(shape, view) not in (state, _S.NONE) for view in views):
                return None
        return phase, state
    return None


def _view(endings: frozenset[_Ending], seen: set[_Ending], lingering: Iterable[_Ending] = ()) -> _View:
    running = {(ties & ~_SKIPPER, _S.RUNNING) for _, ties, _ in (endings - seen).union(lingering)}
    return frozenset(running | {(ties, state) for _, ties, state in seen})


@cache
def _ruling(shape: _Shape, view: _View) -> TaskState:
    """What the planner makes of a task with one task above it for each part of the view."""
    above = {f"above{number}": part for number, part in enumerate(sorted(view))}

    def tied(tie: int) -> tuple[str, ...]:
        return tuple(name for name, (ties, _) in above.items() if ties & tie)

    length = Combined("product", (Fixed(shape.length or 0), *map(Output, tied(_PRODUCER))))
    tasks = [
        TaskSpec(task_id=name, type="airflow", branch=Skipper(), role="setup" if ties & _SETUP_PARENT else None)
        for name, (ties, _) in above.items()
    ]
    subject = TaskSpec(
        task_id=_SUBJECT,
        type="empty" if shape.is_empty else "airflow",
        depends_on=tied(_PARENT),
        trigger_rule=shape.rule,
        mapping=None if shape.length is None else Mapping(length),
        end_date=START - timedelta(days=1) if shape.outside_dates else None,
    )
    graph = Graph(DagSpec(schema_version="1.0", dag_id="miniature", tasks=(*tasks, subject), fail_fast=shape.fail_fast))
    graph.upstream = {check: {**edges, _SUBJECT: tied(_TIE[check])} for check, edges in graph.upstream.items()}
    rows = [
        Instance(task_id=name, state=state, map_length=1, skip_decision=Skip((_SUBJECT,)) if ties & _SKIPPER else None)
        for name, (ties, state) in above.items()
    ]
    planner = Planner(graph, rows, logical_date=START)
    planner.plan(START)
    [instance] = planner.upstream.instances[_SUBJECT].values()
    return instance.state
