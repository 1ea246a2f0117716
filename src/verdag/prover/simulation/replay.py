"""Plays a scenario through the real planner. No task runs: the scenario says how each one ends."""

import heapq
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache

from verdag.core.model.errors import InvalidInput
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Reason, Why, listing
from verdag.core.model.runs import Run
from verdag.core.model.skip_decisions import SkipDecision
from verdag.core.model.states import TERMINAL, Actor, RunState, RunStatePolicy, TaskState
from verdag.core.planner import Graph, Planner
from verdag.core.planner.checks import outside_dates
from verdag.core.planner.rulebook import Quirk
from verdag.prover.simulation.scenario import (
    USUAL_LENGTH,
    Outcome,
    Scenario,
    list_lengths,
    said_of,
    skip_decision_for,
    split_name,
    usual_outcome,
)

START = datetime(2026, 1, 1, tzinfo=UTC)
_STEP = timedelta(seconds=1)
_ENDINGS = {
    "success": (TaskState.SUCCESS, Reason(Why.SUCCEEDED)),
    "fail": (TaskState.FAILED, Reason(Why.RAISED)),
    "skip": (TaskState.SKIPPED, Reason(Why.SKIPPED_ITSELF)),
}


class ImpossibleOrder(InvalidInput):
    """The order has a task end before one that it waits for."""


class Replay:
    """A run that has been played to its end. A task starts as soon as it is scheduled, and a failure is its last."""

    def __init__(self, graph: Graph, scenario: Scenario) -> None:
        self.graph, self.scenario = graph, scenario
        self.planner = Planner(graph, logical_date=scenario.logical_date)
        self._now = START
        self._lengths = list_lengths(graph, scenario.expand)
        self._skip_decision = cache(self._skip_decision_for)
        self._ordered = {name for step in scenario.order for name in step}
        self._succeeding: list[tuple[int, int]] = []  # a heap of the rank and index of running instances
        self._failing: list[Instance] = []
        self._plan()
        for step in scenario.order:
            self._take(step)
        while self._end_the_usual_way():
            pass

    @property
    def green(self) -> bool:
        return self.planner.run_state() == RunState.SUCCESS

    @property
    def instances(self) -> list[Instance]:
        """As the run would have them. Airflow makes none for a task that is outside its own dates."""
        date = self.scenario.logical_date if self.graph.rulebook.has(Quirk.NO_INSTANCE_OUTSIDE_DATES) else None
        return [each for each in self.planner.instances if not outside_dates(self.graph.tasks[each.task_id], date)]

    def of_task(self, task_id: str) -> Iterable[Instance]:
        return self.planner.upstream.instances[task_id].values()

    def named(self, name: str) -> list[Instance]:
        task_id, index = split_name(name)
        own = self.planner.upstream.instances[task_id]
        if index < 0:
            return list(own.values())
        return [own[index]] if index in own else [own[-1]] if -1 in own else []

    def ran(self, name: str) -> bool:
        return any(instance.try_number for instance in self.named(name))

    def as_run(self, policy: RunStatePolicy = RunStatePolicy.LEAVES) -> Run:
        return Run(
            dag_id=self.graph.spec.dag_id,
            run_id="simulated",
            version_key=0,
            state=self.planner.run_state(policy),
            state_policy=policy,
            logical_date=self.scenario.logical_date,
            run_after=START,
            start_date=START,
            end_date=self._now,
        )

    def _take(self, step: tuple[str, ...]) -> None:
        """Tasks that the order leaves out end as far as they must for this step's to start."""
        for name in step:
            while waiting := [each for each in self.named(name) if each.state == TaskState.NONE]:
                for instance in waiting:
                    self._await_start(instance)
        instances = {each.key: each for name in step for each in self.named(name)}
        self._end(instances.values())

    def _await_start(self, instance: Instance) -> None:
        own = self.planner.upstream.instances[instance.task_id]
        while instance.state == TaskState.NONE and instance.map_index in own:  # an expansion replaces index -1
            if not self._end_the_usual_way():
                raise self._impossible(instance)

    def _impossible(self, waiting: Instance) -> ImpossibleOrder:
        running = [each.label for each in self.planner.instances if each.state == TaskState.RUNNING]
        return ImpossibleOrder(
            f"`{waiting.label}` cannot end at that point of the order: it has to wait for {listing(running)}.",
            "Put the tasks above it before it.",
        )

    def _end_the_usual_way(self) -> bool:
        if self._succeeding:
            rank, index = heapq.heappop(self._succeeding)
            self._end([self.planner.instance(self.graph.order[rank], index)])
            return True
        failing, self._failing = self._failing, []
        self._end(failing)
        return bool(failing)

    def _end(self, instances: Iterable[Instance]) -> None:
        if running := [each for each in instances if each.state not in TERMINAL]:
            self._now += _STEP
            for instance in running:
                self._report(instance)
            self._plan()

    def _report(self, instance: Instance) -> None:
        state, reason = _ENDINGS[self._outcome(instance)]
        if state == TaskState.SUCCESS:
            instance.has_result = True
            instance.map_length = self._lengths.get(instance.task_id, USUAL_LENGTH)
            if self.graph.tasks[instance.task_id].branch:
                instance.skip_decision = self._skip_decision(
                    instance.task_id, said_of(self.scenario.choices, *instance.key)
                )
        self.planner.move(instance, Actor.SCHEDULER, state, reason=reason, end_date=self._now)

    def _outcome(self, instance: Instance) -> Outcome:
        return said_of(self.scenario.outcomes, *instance.key) or usual_outcome(self.graph, instance.task_id)

    def _skip_decision_for(self, task_id: str, chosen: tuple[str, ...] | None) -> SkipDecision:
        return skip_decision_for(self.graph, task_id, chosen)

    def _plan(self) -> None:
        for instance in self.planner.plan(self._now):
            # The planner treats all unfinished states alike, so it need not hear of this.
            instance.state, instance.start_date = TaskState.RUNNING, self._now
            if instance.task_id in self._ordered or instance.label in self._ordered:
                continue
            if self._outcome(instance) == "fail":
                self._failing.append(instance)
            else:
                heapq.heappush(self._succeeding, (self.graph.rank[instance.task_id], instance.map_index))
