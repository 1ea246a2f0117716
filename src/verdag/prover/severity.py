"""Tells the findings that the graph alone shows from those that rest on what a task's own code does.

A counterexample that leans on code does not settle it, since another may not. So such a finding is looked for again,
among only the runs that lean on none.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from verdag.core.model.contract import Contract
from verdag.core.model.reasons import listing
from verdag.core.model.spec import Branch, DagSpec, Skipper, TriggerRule
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner import Graph
from verdag.prover import code_hints
from verdag.prover.findings import Finding, Severity
from verdag.prover.properties import AFTER_FAILURES, Facts, FindingKind, Properties, Property
from verdag.prover.questions import Answers, ask
from verdag.prover.simulation.scenario import split_name
from verdag.prover.time_limit import TimeLimit

_RUN_BESIDE_A_FAILURE = AFTER_FAILURES | {TriggerRule.ONE_SUCCESS}


class _Noticed(NamedTuple):
    by_task: dict[str, int]  # when it succeeded after a failure that it may notice
    by_none: int


def graded(properties: Properties, findings: Sequence[Finding], time_limit: TimeLimit) -> Answers:
    if not findings:
        return Answers([], [])
    plain = GraphAlone(properties.graph, properties.contract)
    leaning = {each.property: why for each in findings if (why := plain.leans_on(each))}
    again = ask(plain, list(leaning), time_limit)
    shown = {finding.property: finding for finding in again.findings}
    revived, undecided = _revived_by_a_skip(properties, findings, time_limit)
    leaning |= dict.fromkeys(revived, "code that could not be followed: it would run if a task above it skipped itself")

    def grade(finding: Finding) -> Finding:
        if finding.kind == FindingKind.NO_INPUT:
            return replace(finding, severity=Severity.NOTE)
        if finding.property in shown or finding.property not in leaning:
            return shown.get(finding.property, finding)
        return replace(finding, severity=Severity.WARNING, rests_on=leaning[finding.property])

    return Answers(list(map(grade, findings)), again.undecided + undecided)


class GraphAlone(Properties):
    """Asks only about the runs that lean on no task's code.

    In those no list is empty, a task skips itself only if an argument says that it can, a branch whose choices are not
    known follows one child or all, and a task that may notice a failure above it does not succeed after one.
    """

    shortest_list = 1

    def __init__(self, graph: Graph, contract: Contract | None) -> None:
        self._full = graph
        super().__init__(Graph.for_its_airflow(_without_code(graph)), contract)
        self.assumed_to_skip = set()
        counted = (task for task in graph.spec.tasks if task.type != "empty" and not task.may_fail)
        working = [task for task in counted if task.trigger_rule in _RUN_BESIDE_A_FAILURE]
        self._reporters = [
            task.task_id
            for task in working
            if task.trigger_rule in AFTER_FAILURES and graph.spec.about_task(task.task_id).can_raise
        ]
        self._takers = [task.task_id for task in working if self.inputs(task.task_id)]
        self._noticed = WeakKeyDictionary[Facts, _Noticed]()

    def holds(self, prop: Property, facts: Facts, other_order: Facts | None = None) -> int:
        holds = super().holds(prop, facts, other_order)
        return holds if prop.kind == FindingKind.NEVER_RUNS else facts.all([holds, self._may_notice(facts).by_none])

    def leans_on(self, finding: Finding) -> str | None:
        """What in this counterexample the graph alone does not show."""
        if finding.kind in (FindingKind.NEVER_RUNS, FindingKind.NO_INPUT):
            return None
        witness, spec = finding.witness, self.graph.spec
        scenario, noticed = witness.scenario, self._may_notice(witness.endings)
        if name := next((name for name, runs in noticed.by_task.items() if runs >> witness.number & 1), None):
            how = "may raise after a failure" if name in self._reporters else "may fail without its input"
            return f"the code of `{name}`, which {how}"
        if empty := [name for name, size in scenario.expand.items() if not size]:
            return f"an empty list for {listing(empty)}"
        for name, outcome in scenario.outcomes.items():
            if outcome == "skip" and not spec.about_task(task_id := split_name(name)[0]).can_skip:
                why = self._full.spec.about_task(task_id).can_skip
                return f"what `{task_id}` does: {why}" if why else f"the assumption that `{task_id}` can skip itself"
        for name, chosen in scenario.choices.items():
            task_id = split_name(name)[0]
            choices = map(set, spec.about_task(task_id).choices or [chosen])
            if set(chosen) not in choices or (chosen and not self.graph.tasks[task_id].branch):
                return f"the code of `{task_id}`, which does not show what it can choose"
        return None

    def _may_notice(self, facts: Facts) -> _Noticed:
        if facts not in self._noticed:
            healthy: dict[str, int] = {}  # no task above it has failed
            for task_id in self.graph.order if self._reporters else ():
                parents = self.graph.parents[task_id]
                unfailed = facts.none(facts.some(each, TaskState.FAILED) for each in parents)
                healthy[task_id] = facts.all([unfailed, *map(healthy.__getitem__, parents)])
            fed = {name: facts.none(facts.some(each, *BROKEN) for each in self.inputs(name)) for name in self._takers}
            by_task = {
                name: facts.all([facts.some(name, TaskState.SUCCESS), facts.none([calm])])
                for name, calm in (fed | {name: healthy[name] for name in self._reporters}).items()
            }
            self._noticed[facts] = _Noticed(by_task, facts.none(by_task.values()))
        return self._noticed[facts]


def _without_code(graph: Graph) -> DagSpec:
    changes: dict[str, dict[str, Any]] = {}
    for task_id, task in graph.tasks.items():
        about, own, children = graph.spec.about_task(task_id), dict[str, Any](), graph.children[task_id]
        if about.can_skip and not about.skip_is_declared:
            own["can_skip"] = None
        if isinstance(task.branch, Branch) and not about.choices:
            own["choices"] = (tuple(children), *(((child,) for child in children) if len(children) > 1 else [()]))
        changes |= {task_id: own} if own else {}
    tasks = (replace(task, branch=None) if isinstance(task.branch, Skipper) else task for task in graph.spec.tasks)
    return replace(code_hints.with_hints(graph.spec, changes), tasks=tuple(tasks))


def _revived_by_a_skip(
    properties: Properties, findings: Sequence[Finding], time_limit: TimeLimit
) -> tuple[set[Property], list[Property]]:
    spec = properties.graph.spec
    dead = [finding.property for finding in findings if finding.kind == FindingKind.NEVER_RUNS]
    if not dead or not (doubted := code_hints.unfollowed(spec)):
        return set(), []
    answers = ask(
        Properties(Graph.for_its_airflow(code_hints.if_they_skip(spec, doubted)), properties.contract), dead, time_limit
    )
    return set(dead).difference(finding.property for finding in answers.findings), answers.undecided
