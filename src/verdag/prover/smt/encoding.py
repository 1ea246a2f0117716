"""All runs of a DAG at once, as formulas.

The planner decides an instance at the first moment at which what has ended above it is enough.
`AllRuns.rule_on` states its ruling for any answer to "has this one ended yet?". Here the answer is
left open, which allows every real run and a few whose order cannot happen. `timing` ties it to clocks,
for the few instances where a replay shows that this is needed.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from verdag.core.model.spec import TaskSpec, TriggerRule, length_of
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner.checks import Check
from verdag.core.planner.rulebook import Quirk
from verdag.core.planner.skips import acts_by_index, is_written
from verdag.prover.smt.lengths import Lengths
from verdag.prover.smt.logic import FALSE, TRUE, Formula, Model
from verdag.prover.smt.readiness import ReadinessFormulas, any_order_will_do
from verdag.prover.smt.units import Decider, HasEnded, Rulings, Unit
from verdag.prover.smt.unknowns import MANY, Unknowns

_S = TaskState


class AllRuns:
    """Two of these over the same unknowns are two orders of the same outcomes."""

    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns, self.logic, self.graph = unknowns, unknowns.logic, unknowns.graph
        self.units: dict[str, list[Unit]] = {}
        self.lengths = Lengths(unknowns, self.units)
        self.order_matters = False
        self.halts: dict[str | None, Unit] = {}  # by the mapped task whose own failures spare it
        self._deciders: dict[tuple[str, int], list[Decider]] = defaultdict(list)  # index -1 is for every index
        for task_id in self.graph.order:
            self.logic.time_limit.seconds_left()
            self._add(self.graph.tasks[task_id])
        for spared, halt in self.halts.items():
            self.logic.require(self.logic.same(halt.exists, self.logic.any(self.failures(but_of=spared).values())))
        self.green = -self.logic.any(self.some(leaf, *BROKEN) for leaf in self.graph.leaves)

    def __iter__(self) -> "itertools.chain[Unit]":
        return itertools.chain.from_iterable(self.units.values())

    def all(self, facts: Iterable[Formula]) -> Formula:
        return self.logic.all(facts)

    def none(self, facts: Iterable[Formula]) -> Formula:
        return -self.logic.any(facts)

    def some(self, task_id: str, *states: TaskState) -> Formula:
        return self.logic.any(unit.states[state] for unit in self.units[task_id] for state in states)

    def ran(self, task_id: str) -> Formula:
        return self.logic.any(unit.ran for unit in self.units[task_id])

    def starved(self, task_id: str, inputs: Sequence[str]) -> Formula:
        return self.logic.any(
            self.logic.all([unit.ran, *(-each.states[_S.SUCCESS] for each in self._feeding(unit, inputs))])
            for unit in self.units[task_id]
        )

    def length_in(self, model: Model, task_id: str) -> int:
        return next((size for size, when in self.lengths.of_task.get(task_id, {}).items() if model.holds(when)), 0)

    def failures(self, but_of: str | None) -> dict[Unit, Formula]:
        """When each unit fails by itself."""
        others = (unit for unit in self if unit.task.task_id != but_of)
        return {unit: self.logic.both(unit.states[_S.FAILED], -unit.killed) for unit in others}

    def rule_on(self, unit: Unit, ended: HasEnded) -> Rulings:
        return ReadinessFormulas(self.logic, self.graph, ended).decide(unit)

    def _add(self, task: TaskSpec) -> None:
        units = self.units[task.task_id] = []
        if task.mapping is None:
            units.append(self._unit(task, -1))
        elif fixed := length_of(task.mapping.length):
            self.lengths.of_task[task.task_id] = {fixed: TRUE}
            units += [self._unit(task, index) for index in range(min(fixed, MANY))]
        else:
            length = self.lengths.of_task[task.task_id] = self.lengths.number(task.mapping.length)
            units.append(origin := self._unit(task, -1))
            for index in range(min(max(length), MANY)):
                reaches = self.logic.any(when for size, when in length.items() if size > index)
                units.append(self._unit(task, index, self.logic.both(origin.expands, reaches), origin))
        if task.branch:
            self._add_skip_decisions(task, [unit for unit in units if not unit.is_placeholder])

    def _unit(self, task: TaskSpec, index: int, exists: Formula = TRUE, origin: Unit | None = None) -> Unit:
        graph, task_id = self.graph, task.task_id
        unit = Unit(task, index, exists, origin=origin)
        for check, edges in graph.upstream.items():
            if check != Check.MAP_INPUT and (above := edges.get(task_id)):
                unit.upstream[check] = self._seen_by(unit, above)
        if unit.is_placeholder:  # the others exist only once their list does
            unit.upstream[Check.MAP_INPUT] = [each for name in graph.producers[task_id] for each in self.units[name]]
        unit.outside_dates = self.unknowns.outside_dates(task)
        unit.deciders = self._deciders[task_id, -1] + (self._deciders[task_id, index] if index >= 0 else [])
        if graph.spec.fail_fast and task.role != "teardown":
            if (spared := task_id if task.mapping else None) not in self.halts:
                self.halts[spared] = Unit(task, -1, self.logic.unknown())
            unit.halt = self.halts[spared]
        unit.rulings = self._rulings(unit)
        self._settle(unit)
        self._overwrite(unit)
        return unit

    def _seen_by(self, unit: Unit, task_ids: Iterable[str]) -> list[Unit]:
        graph, task_id = self.graph, unit.task.task_id
        sees_all = unit.is_placeholder and task_id in graph.judged_on_every_index
        return self._units_of(task_ids, unit.index, lambda other: not sees_all and graph.sees_own_index(task_id, other))

    def _feeding(self, unit: Unit, task_ids: Iterable[str]) -> list[Unit]:
        return self._units_of(task_ids, unit.index, partial(self.graph.share_indexes, unit.task.task_id))

    def _units_of(self, task_ids: Iterable[str], index: int, is_aligned: Callable[[str], bool]) -> list[Unit]:
        """Within a mapped group, only those of one index."""
        return [
            other
            for task_id in task_ids
            for other in self.units[task_id]
            if other.index in (-1, index) or not is_aligned(task_id)
        ]

    def _rulings(self, unit: Unit) -> Rulings:
        if any_order_will_do(unit):
            return self.rule_on(unit, lambda _: TRUE)
        self.order_matters = True
        rulings = self.rule_on(unit, cache(self._maybe_ended))
        self.logic.require(self.logic.any(rulings), given=unit.exists)
        return rulings

    def _maybe_ended(self, source: Unit) -> Formula:
        return self.logic.either(self.logic.unknown(), -source.exists)

    def _settle(self, unit: Unit) -> None:
        logic = self.logic
        run, skip, block = (logic.both(unit.exists, ruling) for ruling in unit.rulings)
        unit.states = {_S.SUCCESS: FALSE, _S.FAILED: FALSE, _S.SKIPPED: skip, _S.UPSTREAM_FAILED: block}
        if unit.is_placeholder:
            empty = self.lengths.of_task[unit.task.task_id].get(0, FALSE)
            unit.expands = logic.both(run, -empty)
            unit.states[_S.SKIPPED] = logic.either(skip, logic.both(run, empty))
            return
        unit.ran = run
        if unit.halt and unit.task.type != "empty":
            unit.killed = logic.both(run, unit.halt.exists, logic.unknown())
            self.order_matters = True
        outcome = self.unknowns.outcome((unit.task.task_id, unit.index))
        unit.states[_S.SUCCESS] = logic.both(run, -unit.killed, outcome["success"])
        unit.states[_S.FAILED] = logic.either(unit.killed, logic.both(run, outcome["fail"]))
        unit.states[_S.SKIPPED] = logic.either(skip, logic.both(run, -unit.killed, outcome["skip"]))

    def _overwrite(self, unit: Unit) -> None:
        """As `Skips.take_overwritten`. A unit that waits for nothing but its decider has no state before the skip."""
        logic, graph, unit.first_states = self.logic, self.graph, unit.states
        written = [each for each in unit.deciders if is_written(graph, each.task_id, expanded=unit.index >= 0)]
        if not written or (len(unit.sources) < 2 and unit.task.trigger_rule != TriggerRule.ALWAYS):
            return
        gives_way = unit.states[_S.UPSTREAM_FAILED]
        if graph.rulebook.has(Quirk.SKIP_OVERWRITES_WORK):
            gives_way = logic.either(gives_way, unit.ran)
        unit.overwriters = [each._replace(skips=logic.both(each.skips, gives_way)) for each in written]
        skipped = logic.any(each.skips for each in unit.overwriters)
        unit.states = {state: logic.both(when, -skipped) for state, when in unit.first_states.items()}
        unit.states[_S.SKIPPED] = logic.either(skipped, unit.first_states[_S.SKIPPED])

    def _add_skip_decisions(self, task: TaskSpec, units: list[Unit]) -> None:
        """As `Skips` applies them: at the same index, or else once all have ended and none objects."""
        logic = self.logic
        decided = {unit: unit.states[_S.SUCCESS] for unit in units}
        skipped = {unit: self.unknowns.skipped((task.task_id, unit.index)) for unit in units}
        for target in skipped[units[0]] if units else ():
            if acts_by_index(self.graph, task.task_id, target):
                for unit in units:
                    skips = logic.both(decided[unit], skipped[unit][target])
                    self._deciders[target, unit.index].append(Decider([unit], skips, task.task_id))
            else:
                agree = (logic.either(-decided[unit], skipped[unit][target]) for unit in units)
                skips = logic.all([logic.any(decided.values()), *agree])
                if len(units) == 1:
                    skips = logic.both(decided[units[0]], skipped[units[0]][target])
                self._deciders[target, -1].append(Decider(self.units[task.task_id], skips, task.task_id))
