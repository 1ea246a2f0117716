"""All runs of a DAG at once, as formulas built from the planner's rule table.

The planner decides an instance at the first moment at which what has ended above it is enough.
`Runs.rule_on` states that decision for any answer to "has this one ended yet?". Here the answer is
left open, which allows every real run and a few whose order cannot happen. `timing` ties it to clocks,
for the few instances where a replay shows that this is needed.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from typing import NamedTuple

from msgspec import Struct

from verdag.core.model.spec import Combined, Fixed, Length, Output, TaskSpec, TriggerRule, length_of
from verdag.core.model.states import BROKEN, TaskState
from verdag.core.planner import rules
from verdag.core.planner.rules import Ruling
from verdag.prover.smt.logic import FALSE, TRUE, Formula, Model
from verdag.prover.smt.unknowns import MANY, Unknowns

Number = dict[int, Formula]  # when it has each of its values
_S = TaskState


class Rulings(NamedTuple):
    """When the planner rules each way. If none holds, the instance waits."""

    run: Formula = FALSE
    skip: Formula = FALSE
    block: Formula = FALSE


class Decider(NamedTuple):
    """Skips an instance once all `units` have ended, if `skips` holds."""

    units: "Sequence[Unit]"
    skips: Formula


class Unit(Struct, eq=False):
    """An instance that a run may have. A mapped task's index -1 has no final state if it expands."""

    task: TaskSpec
    index: int
    exists: Formula = TRUE
    # What the planner looks at to decide it.
    parents: "list[Unit]" = []
    setups: "list[Unit]" = []
    scope: "list[Unit]" = []
    producers: "list[Unit]" = []
    deciders: list[Decider] = []
    origin: "Unit | None" = None  # the unit that expands into this one
    halt: "Unit | None" = None  # under fail_fast: exists if a failure would stop this unit, and ends with the first
    # What comes of it.
    rulings: Rulings = Rulings()
    expands: Formula = FALSE
    ran: Formula = FALSE
    killed: Formula = FALSE  # by fail_fast
    states: dict[TaskState, Formula] = {}

    @property
    def is_placeholder(self) -> bool:
        return self.task.mapping is not None and self.index < 0

    @property
    def sources(self) -> "list[Unit]":
        deciders = (unit for decider in self.deciders for unit in decider.units)
        sources = [*self.parents, *self.setups, *self.scope, *self.producers, *deciders]
        return list(dict.fromkeys([*sources, self.origin] if self.origin else sources))


HasEnded = Callable[[Unit], Formula]  # by some moment; true of one that does not exist


class AllRuns:
    """Two of these over the same unknowns are two orders of the same outcomes."""

    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns, self.logic, self.graph = unknowns, unknowns.logic, unknowns.graph
        self.units: dict[str, list[Unit]] = {}
        self.lengths: dict[str, Number] = {}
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
            self.logic.all([unit.ran, *(-each.states[_S.SUCCESS] for each in self._seen_by(unit, inputs))])
            for unit in self.units[task_id]
        )

    def length_in(self, model: Model, task_id: str) -> int:
        return next((size for size, when in self.lengths.get(task_id, {}).items() if model.holds(when)), 0)

    def failures(self, but_of: str | None) -> dict[Unit, Formula]:
        """When each unit fails by itself."""
        others = (unit for unit in self if unit.task.task_id != but_of)
        return {unit: self.logic.both(unit.states[_S.FAILED], -unit.killed) for unit in others}

    def rule_on(self, unit: Unit, ended: HasEnded) -> Rulings:
        """As `Planner` and `Judge.decide` would. A placeholder that is ruled to run expands."""
        logic = self.logic
        ruled = _Ruler(self, ended)
        steps = []
        if unit.halt and unit.sources:  # the others are decided before any task can fail
            seen = logic.either(ended(unit.halt), ruled.present(unit.parents, rules.BROKEN))
            steps.append(Rulings(skip=logic.both(unit.halt.exists, seen)))
        group_expands = logic.any(
            logic.both(parent.expands, ended(parent))
            for parent in unit.parents
            if unit.is_placeholder and self.graph.share_indexes(unit.task.task_id, parent.task.task_id)
        )
        steps.append(Rulings(run=group_expands))
        steps.append(Rulings(skip=logic.any(logic.both(each.skips, ruled.done(each.units)) for each in unit.deciders)))
        setups = ruled.by_rule(rules.SETUP_RULE, unit.setups)
        steps.append(Rulings(skip=setups.skip, block=setups.block))
        own, listless = ruled.by_rule(unit.task.trigger_rule, unit.parents), [p for p in unit.producers if p.index < 0]
        steps.append(Rulings(block=logic.either(own.block, ruled.present(listless, rules.BROKEN))))
        steps.append(Rulings(skip=logic.either(own.skip, ruled.present(listless, rules.SKIPPED))))
        steps.append(Rulings(run=logic.both(own.run, setups.run, ruled.done([*unit.producers, *unit.scope]))))
        return ruled.first_of(steps, given=ended(unit.origin) if unit.origin else TRUE)

    def _add(self, task: TaskSpec) -> None:
        units = self.units[task.task_id] = []
        if task.mapping is None:
            units.append(self._unit(task, -1))
        elif fixed := length_of(task.mapping.length):
            self.lengths[task.task_id] = {fixed: TRUE}
            units += [self._unit(task, index) for index in range(min(fixed, MANY))]
        else:
            length = self.lengths[task.task_id] = self._length(task.mapping.length)
            units.append(origin := self._unit(task, -1))
            for index in range(min(max(length), MANY)):
                reaches = self.logic.any(when for size, when in length.items() if size > index)
                units.append(self._unit(task, index, self.logic.both(origin.expands, reaches), origin))
        if task.branch:
            self._add_decisions(task, [unit for unit in units if not unit.is_placeholder])

    def _unit(self, task: TaskSpec, index: int, exists: Formula = TRUE, origin: Unit | None = None) -> Unit:
        graph, task_id = self.graph, task.task_id
        unit = Unit(task, index, exists, origin=origin)
        unit.parents = self._seen_by(unit, graph.parents[task_id])
        unit.setups = self._seen_by(unit, graph.indirect_setups.get(task_id, ()))
        unit.scope = self._seen_by(unit, graph.indirect_work.get(task_id, ()))
        unit.producers = [each for name in graph.producers[task_id] for each in self.units[name] if index < 0]
        unit.deciders = self._deciders[task_id, -1] + (self._deciders[task_id, index] if index >= 0 else [])
        if graph.spec.fail_fast and task.role != "teardown":
            if (spared := task_id if task.mapping else None) not in self.halts:
                self.halts[spared] = Unit(task, -1, self.logic.unknown())
            unit.halt = self.halts[spared]
        unit.rulings = self._rulings(unit)
        self._settle(unit)
        return unit

    def _seen_by(self, unit: Unit, task_ids: Iterable[str]) -> list[Unit]:
        """Within a mapped group, an instance sees only its own index."""
        return [
            other
            for task_id in task_ids
            for other in self.units[task_id]
            if other.index in (-1, unit.index) or not self.graph.share_indexes(unit.task.task_id, task_id)
        ]

    def _rulings(self, unit: Unit) -> Rulings:
        if self._any_order_will_do(unit):
            return self.rule_on(unit, lambda _: TRUE)
        self.order_matters = True
        rulings = self.rule_on(unit, cache(self._maybe_ended))
        self.logic.require(self.logic.any(rulings), given=unit.exists)
        return rulings

    def _maybe_ended(self, source: Unit) -> Formula:
        return self.logic.either(self.logic.unknown(), -source.exists)

    def _any_order_will_do(self, unit: Unit) -> bool:
        """Whether its ruling surely follows from the final states above it. False is always safe."""
        sources, rule = unit.sources, unit.task.trigger_rule
        if unit.halt:
            return not sources
        if len(sources) < 2 and rule != TriggerRule.ALWAYS:
            return True
        if unit.deciders or (unit.is_placeholder and unit.task.mapping and unit.task.mapping.group):
            return False
        possible = 0
        for source in sources:
            for state in (state for state, formula in source.states.items() if formula != FALSE):
                possible |= rules.kinds_of(state, source.task.role == "setup")
        if unit.setups or unit.producers:
            return rule == TriggerRule.ALL_SUCCESS and not possible & rules.SKIPPED
        return not _can_rule_otherwise_early(rule, possible)

    def _settle(self, unit: Unit) -> None:
        logic = self.logic
        run, skip, block = (logic.both(unit.exists, ruling) for ruling in unit.rulings)
        unit.states = {_S.SUCCESS: FALSE, _S.FAILED: FALSE, _S.SKIPPED: skip, _S.UPSTREAM_FAILED: block}
        if unit.is_placeholder:
            empty = self.lengths[unit.task.task_id].get(0, FALSE)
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

    def _add_decisions(self, task: TaskSpec, units: list[Unit]) -> None:
        """As `Skips` applies them: at the same index, or else once all have ended and none objects."""
        logic = self.logic
        decided = {unit: unit.states[_S.SUCCESS] for unit in units}
        skipped = {unit: self.unknowns.skipped((task.task_id, unit.index)) for unit in units}
        for target in skipped[units[0]] if units else ():
            if self._acts_by_index(task, self.graph.tasks[target]):
                for unit in units:
                    skips = logic.both(decided[unit], skipped[unit][target])
                    self._deciders[target, unit.index].append(Decider([unit], skips))
            else:
                agree = (logic.either(-decided[unit], skipped[unit][target]) for unit in units)
                skips = logic.all([logic.any(decided.values()), *agree])
                if len(units) == 1:
                    skips = logic.both(decided[units[0]], skipped[units[0]][target])
                self._deciders[target, -1].append(Decider(self.units[task.task_id], skips))

    def _acts_by_index(self, branch: TaskSpec, target: TaskSpec) -> bool:
        if branch.mapping and branch.mapping.group:
            return self.graph.share_indexes(branch.task_id, target.task_id)
        return bool(branch.mapping and target.mapping and branch.task_id in target.depends_on)

    def _length(self, length: Length) -> Number:
        if isinstance(length, Fixed):
            return {length.length: TRUE}
        if isinstance(length, Output):
            return (
                self._results(length.task_id)
                if length.task_id in self.lengths
                else self.unknowns.length(length.task_id)
            )

        def combine(sizes: Sequence[int]) -> int:
            return length_of(Combined(length.by, tuple(map(Fixed, sizes)))) or 0

        return reduce(lambda one, other: self._combined([one, other], combine), map(self._length, length.of))

    def _results(self, task_id: str) -> Number:
        """How many instances of a mapped task have a result. The last modelled one stands for the rest."""
        instances = [unit.states[_S.SUCCESS] for unit in self.units[task_id] if unit.index >= 0]
        numbers = [self.lengths[task_id], *({0: -succeeded, 1: succeeded} for succeeded in instances)]

        def count(values: Sequence[int]) -> int:
            size, *succeeded = values
            return min(size, sum(succeeded) + (max(size - MANY, 0) * succeeded[-1] if succeeded else 0))

        return self._combined(numbers, count)

    def _combined(self, numbers: Sequence[Number], by: Callable[[Sequence[int]], int]) -> Number:
        ways = defaultdict(list)
        for values in itertools.product(*numbers):
            ways[by(values)].append(
                self.logic.all(number[value] for number, value in zip(numbers, values, strict=True))
            )
        return {value: self.logic.any(formulas) for value, formulas in ways.items()}


class _Ruler:
    """The rule table, over what has ended by one moment."""

    def __init__(self, runs: AllRuns, ended: HasEnded) -> None:
        self._logic, self._ended = runs.logic, ended

    def done(self, units: Iterable[Unit]) -> Formula:
        return self._logic.all(map(self._ended, units))

    def present(self, units: Iterable[Unit], kinds: int) -> Formula:
        logic, kinds, found = self._logic, int(kinds), []
        for unit in units if kinds else ():
            is_setup = unit.task.role == "setup"
            if final := [when for state, when in unit.states.items() if rules.kinds_of(state, is_setup) & kinds]:
                found.append(logic.both(self._ended(unit), logic.any(final)))
            if rules.kinds_of(_S.NONE, is_setup) & kinds:
                found.append(-self._ended(unit))
        return logic.any(found)

    def by_rule(self, rule: TriggerRule, units: Sequence[Unit]) -> Rulings:
        if not units:
            return Rulings(run=TRUE)
        steps = []
        for clause in rules.RULES[rule]:
            some = self.present(units, clause.some) if clause.some else TRUE
            holds = self._logic.both(some, -self.present(units, clause.none))
            steps.append(Rulings(*(holds if clause.ruling == ruling else FALSE for ruling in _RULINGS)))
        return self.first_of(steps)

    def first_of(self, steps: Iterable[Rulings], given: Formula = TRUE) -> Rulings:
        logic, earlier = self._logic, [given]
        found: list[list[Formula]] = [[], [], []]
        for step in steps:
            for ways, holds in zip(found, step, strict=True):
                if holds != FALSE:
                    ways.append(logic.all([holds, *earlier]))
            earlier += [-holds for holds in step if holds != FALSE]
        return Rulings(*map(logic.any, found))


_RULINGS = Ruling.RUN, Ruling.SKIP, Ruling.BLOCK


@cache
def _can_rule_otherwise_early(rule: TriggerRule, possible: int) -> bool:
    """Whether seeing only some of the parents end can give another ruling than seeing all of them."""
    subsets = [kinds for kinds in range(1, possible + 1) if not kinds & ~possible]
    return any(
        early and late and early.ruling != late.ruling
        for seen in subsets
        if (early := rules.deciding_clause(rule, seen | int(rules.ACTIVE)))
        for late in (rules.deciding_clause(rule, seen | more) for more in subsets)
    )
