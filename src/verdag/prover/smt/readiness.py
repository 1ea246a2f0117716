"""The planner's order of checks and its rule table as formulas, over what has ended by one moment."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import dropwhile
from typing import assert_never

from verdag.core.model.spec import TriggerRule
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, rules
from verdag.core.planner.checks import WAIT, Check, Step, rule_of
from verdag.core.planner.rules import Ruling
from verdag.prover.smt.logic import FALSE, TRUE, Formula, Logic
from verdag.prover.smt.units import HasEnded, Rulings, Unit

_POSITION = {Ruling.RUN: 0, Ruling.SKIP: 1, Ruling.BLOCK: 2}  # in `Rulings`
_Case = tuple[Ruling | None, Formula]  # a ruling, and when it is given unless an earlier case holds


class ReadinessFormulas:
    def __init__(self, logic: Logic, graph: Graph, ended: HasEnded) -> None:
        self._logic, self._graph, self._ended = logic, graph, ended

    def decide(self, unit: Unit) -> Rulings:
        """As `Planner` would. A placeholder that is ruled to run expands."""
        cases = [*self._before_the_checks(unit), *self._checks(unit)]
        return self._first_of(cases, given=self._ended(unit.origin) if unit.origin else TRUE)

    def _before_the_checks(self, unit: Unit) -> Iterator[_Case]:
        """`fail_fast` stops the unit, or it expands along with its group."""
        logic, ended = self._logic, self._ended
        if unit.halt and unit.sources:  # the others are decided before any task can fail
            seen = logic.either(ended(unit.halt), self._present(unit.parents, rules.BROKEN))
            yield Ruling.SKIP, logic.both(unit.halt.exists, seen)
        if unit.is_placeholder and unit.task.task_id not in self._graph.judged_unexpanded:
            group = (each for each in unit.parents if self._graph.share_indexes(unit.task.task_id, each.task.task_id))
            yield Ruling.RUN, logic.any(logic.both(parent.expands, ended(parent)) for parent in group)

    def _checks(self, unit: Unit) -> Iterator[_Case]:
        steps = self._graph.steps[unit.task.task_id]
        answers = {check: self._answer(check, unit) for check in dict.fromkeys(step.check for step in steps)}
        for check, ruling, _ in _without_last_waits(steps):
            yield ruling, -self._logic.any(answers[check]) if ruling is WAIT else answers[check][_POSITION[ruling]]
        yield Ruling.RUN, self._logic.all(answer.run for answer in answers.values())

    def _answer(self, check: Check, unit: Unit) -> Rulings:
        logic, units = self._logic, unit.upstream.get(check, [])
        match check:
            case Check.SKIP_DECISION:
                skips = logic.any(logic.both(each.skips, self._done(each.units)) for each in unit.deciders)
                return Rulings(run=-skips, skip=skips)
            case Check.DATES:
                return Rulings(run=-unit.outside_dates, skip=unit.outside_dates)
            case Check.CLEARED_BRANCH:
                return Rulings(run=TRUE)  # a proof assumes that nobody clears a task
            case Check.MAP_INPUT:
                answer = self._by_rule(rule_of(check, unit.task), [each for each in units if each.index < 0])
                return answer._replace(run=logic.both(answer.run, self._done(units)))
            case Check.TRIGGER_RULE if unit.task.task_id in self._graph.expands_skipped:
                return self._by_rule(TriggerRule.NONE_FAILED, units) if unit.is_placeholder else Rulings(skip=TRUE)
            case Check.SETUPS | Check.TRIGGER_RULE | Check.TEARDOWN_SCOPE:
                return self._by_rule(rule_of(check, unit.task), units)
        assert_never(check)

    def _by_rule(self, rule: TriggerRule, units: Sequence[Unit]) -> Rulings:
        if not units:
            return Rulings(run=TRUE)
        cases = []
        for clause in rules.RULES[rule]:
            some = self._present(units, clause.some) if clause.some else TRUE
            cases.append((clause.ruling, self._logic.both(some, -self._present(units, clause.none))))
        return self._first_of(cases)

    def _first_of(self, cases: Iterable[_Case], given: Formula = TRUE) -> Rulings:
        logic, earlier = self._logic, [given]
        found: list[list[Formula]] = [[], [], []]
        for ruling, holds in cases:
            if holds != FALSE:
                if ruling is not WAIT:
                    found[_POSITION[ruling]].append(logic.all([holds, *earlier]))
                earlier.append(-holds)
        return Rulings(*map(logic.any, found))

    def _done(self, units: Iterable[Unit]) -> Formula:
        return self._logic.all(map(self._has_ended, units))

    def _has_ended(self, unit: Unit) -> Formula:
        return self._logic.either(self._ended(unit), self._overwritten(unit)) if unit.overwriters else self._ended(unit)

    def _overwritten(self, unit: Unit) -> Formula:
        logic = self._logic
        return logic.any(logic.all([each.skips, *map(self._ended, each.units)]) for each in unit.overwriters)

    def _present(self, units: Iterable[Unit], kinds: int) -> Formula:
        logic, kinds, found = self._logic, int(kinds), []
        for unit in units if kinds else ():
            is_setup = unit.task.role == "setup"
            overwritten = self._overwritten(unit) if unit.overwriters else FALSE
            if ends := [when for state, when in unit.first_states.items() if rules.kinds_of(state, is_setup) & kinds]:
                found.append(logic.both(self._ended(unit), logic.any(ends), -overwritten))
            if rules.kinds_of(TaskState.SKIPPED, is_setup) & kinds:
                found.append(overwritten)
            if rules.kinds_of(TaskState.NONE, is_setup) & kinds:
                found.append(-self._has_ended(unit))
        return logic.any(found)


def any_order_will_do(unit: Unit) -> bool:
    """Whether its ruling surely follows from the final states above it. False is always safe."""
    sources, task = unit.sources, unit.task
    if unit.halt or unit.outside_dates != FALSE:
        return not sources
    if len(sources) < 2 and task.trigger_rule != TriggerRule.ALWAYS:
        return True
    if unit.deciders or (unit.is_placeholder and task.mapping and task.mapping.group):
        return False
    if any(source.overwriters for source in sources):
        return False
    possible = 0
    for source in sources:
        for state in (state for state, formula in source.states.items() if formula != FALSE):
            possible |= rules.kinds_of(state, source.task.role == "setup")
    applied = [rule_of(check, task) for check, units in unit.upstream.items() if units]
    # Two checks that can end a task in different states race each other.
    endings = [found for rule in applied if (found := _endings(rule, possible))]
    rivals = len(endings) > 1 and len(set().union(*endings)) > 1
    return not rivals and not any(_can_rule_otherwise_early(rule, possible) for rule in applied)


@cache
def _without_last_waits(steps: tuple[Step, ...]) -> list[Step]:
    """They outrank only running, which needs every check's consent anyway. The formulas are smaller without."""
    return list(dropwhile(lambda step: step.ruling is WAIT, reversed(steps)))[::-1]


@cache
def _endings(rule: TriggerRule, possible: int) -> set[Ruling]:
    clauses = (clause for clause in rules.RULES[rule] if not clause.some or clause.some & possible)
    return {clause.ruling for clause in clauses} - {Ruling.RUN}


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
