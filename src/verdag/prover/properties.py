"""What the prover asks of a DAG, stated once for replayed runs and for the solver's formulas."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple, Protocol

from verdag.core.model.contract import Contract
from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner import Graph, rules
from verdag.prover.propagation import Propagation
from verdag.prover.simulation.replay import Replay

_S = TaskState
FINAL_STATES = _S.FAILED, _S.UPSTREAM_FAILED, _S.SUCCESS, _S.SKIPPED
# The rules of tasks that exist to run after a failure. `one_success` only puts up with one.
AFTER_FAILURES = frozenset(
    rule
    for rule in TriggerRule
    for seen in (rules.FAILED, rules.FAILED | rules.SUCCESS)
    if (clause := rules.deciding_clause(rule, int(seen))) and clause.ruling == rules.RUN
) - {TriggerRule.ONE_SUCCESS}


class FindingKind(StrEnum):
    HIDDEN_FAILURE = "hidden_failure"
    SILENT_SKIP = "silent_skip"
    NEVER_RUNS = "never_runs"
    NO_INPUT = "no_input"
    RACE = "race"


class Property(NamedTuple):
    """A run in which it holds is a finding's witness, except for `never_runs`, which such a run refutes."""

    kind: FindingKind
    task_id: str


class Facts(Protocol):
    """What is true of a set of runs. A fact is a formula, or a mask with a bit for each run."""

    green: int

    def all(self, facts: Iterable[int]) -> int: ...
    def none(self, facts: Iterable[int]) -> int: ...
    def some(self, task_id: str, *states: TaskState) -> int: ...
    def ran(self, task_id: str) -> int: ...
    def starved(self, task_id: str, inputs: Sequence[str]) -> int:
        """An instance ran although none of its inputs succeeded."""


class Endings:
    """How some replayed runs ended. Bit n of a fact is about run n."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.known = 0  # the runs that were played to their end
        self.green = 0
        self.states: dict[str, dict[TaskState, int]] = {}  # a mapped task can be in several at once
        self.started: dict[str, int] = {}

    def all(self, facts: Iterable[int]) -> int:
        return reduce(and_, facts, self.known)

    def none(self, facts: Iterable[int]) -> int:
        return self.known & ~reduce(or_, facts, 0)

    def some(self, task_id: str, *states: TaskState) -> int:
        own, found = self.states[task_id], 0
        for state in states:
            found |= own.get(state, 0)
        return found

    def ran(self, task_id: str) -> int:
        return self.started[task_id] & self.known

    def starved(self, task_id: str, inputs: Sequence[str]) -> int:
        return self.ran(task_id) & self.none(self.some(each, _S.SUCCESS) for each in inputs)


class OneEnding(Endings):
    def __init__(self, replay: Replay) -> None:
        super().__init__(replay.graph)
        self.replay, self.known, self.green = replay, 1, int(replay.green)
        for task_id, own in replay.planner.upstream.instances.items():
            self.states[task_id] = {instance.state: 1 for instance in own.values()}
            self.started[task_id] = any(instance.try_number for instance in own.values())

    def starved(self, task_id: str, inputs: Sequence[str]) -> int:
        aligned = [each for each in inputs if self.graph.share_indexes(task_id, each)]
        fed = {each.map_index for name in aligned for each in self.replay.of_task(name) if each.state == _S.SUCCESS}
        unfed = any(each.try_number and each.map_index not in fed for each in self.replay.of_task(task_id))
        return unfed and super().starved(task_id, [each for each in inputs if each not in aligned])


class Properties:
    shortest_list = 0

    def __init__(self, graph: Graph, contract: Contract | None) -> None:
        self.graph, self.contract = graph, contract
        known = graph.tasks.keys()
        self.required = known & contract.required_success if contract else set()
        self.assumed_to_skip = self.required  # so that a contract's demand is tested, whatever the code shows
        self.propagation = Propagation(graph, self.required)
        self.may_not_fail = {task_id for task_id, task in graph.tasks.items() if not task.may_fail}
        self._groups: dict[str, list[list[str]]] = defaultdict(list)
        if contract:
            self.may_not_fail = self.required | known & contract.not_failed
            for group in ([task_id for task_id in group if task_id in known] for group in contract.one_of):
                for task_id in group:
                    self._groups[task_id].append(group)

    def every(self) -> list[Property]:
        """But for those that the graph alone shows to hold in no run."""
        graph, properties = self.graph, []
        for task_id in graph.order:
            in_group = task_id in self._groups
            must_not_fail = graph.tasks[task_id].type != "empty" and (in_group or task_id in self.may_not_fail)
            asked = {
                FindingKind.HIDDEN_FAILURE: must_not_fail and not self.propagation.fails_the_run(task_id),
                FindingKind.SILENT_SKIP: in_group or task_id in self.required,
                FindingKind.NEVER_RUNS: True,
                FindingKind.NO_INPUT: self._rule_allows_no_input(task_id),
            }
            properties += [Property(kind, task_id) for kind in asked if asked[kind]]
        return properties + [Property(FindingKind.RACE, leaf) for leaf in graph.leaves] * self.propagation.may_race()

    def inputs(self, task_id: str) -> list[str]:
        taken = self.graph.spec.about_task(task_id).takes_results_of
        return sorted(set(taken).intersection(self.graph.parents[task_id])) if taken else []

    def holds(self, prop: Property, facts: Facts, other_order: Facts | None = None) -> int:
        kind, task_id = prop
        if kind == FindingKind.NEVER_RUNS:
            return facts.ran(task_id)
        if kind == FindingKind.NO_INPUT:
            return facts.starved(task_id, self.inputs(task_id))
        if kind == FindingKind.RACE:
            return facts.all([facts.green, (other_order or facts).some(task_id, *BROKEN)])
        state, always = (
            (_S.FAILED, self.may_not_fail) if kind == FindingKind.HIDDEN_FAILURE else (_S.SKIPPED, self.required)
        )
        conditions = [facts.green, facts.some(task_id, state)]
        if task_id not in always:
            conditions.append(facts.none([facts.all(self._met(group, facts) for group in self._groups[task_id])]))
            # A required task's skip is its own finding, and takes all below with it.
            if kind == FindingKind.SILENT_SKIP:
                conditions.append(facts.none(facts.some(each, _S.SKIPPED) for each in self.required))
        return facts.all(conditions)

    def _rule_allows_no_input(self, task_id: str) -> bool:
        task, inputs = self.graph.tasks[task_id], self.inputs(task_id)
        if not inputs or task.trigger_rule in AFTER_FAILURES:
            return False
        return _runs_without(task.trigger_rule, any_success=len(inputs) == len(task.depends_on))

    def _met(self, group: list[str], facts: Facts) -> int:
        """Whether one task of a `one_of` list succeeded in all its instances."""
        return facts.none([facts.all(facts.some(task_id, _S.SKIPPED, *BROKEN) for task_id in group)])


@cache
def _runs_without(rule: TriggerRule, *, any_success: bool) -> bool:
    """Whether the rule can let a task run without any parent's success, or else without some parent's."""
    unsuccessful = rules.ACTIVE | rules.BROKEN | rules.SKIPPED
    return any(
        (clause := rules.deciding_clause(rule, present)) and clause.ruling == rules.RUN
        for present in range(2 * max(rules.StateKind))
        if present & unsuccessful and not (any_success and present & rules.SUCCESS)
    )
