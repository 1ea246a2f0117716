"""Makes the encoding exact for some instances, by giving them and all above them clocks.

Clocks for a whole large graph are beyond z3, and few questions need any.
"""

from collections import defaultdict
from collections.abc import Iterable

from verdag.model.reasons import label
from verdag.prover.chances import MANY
from verdag.prover.encoding import Runs, Unit
from verdag.prover.logic import FALSE, Clock, Formula, Model
from verdag.prover.scenario import Order


class Timing:
    def __init__(self, runs: Runs) -> None:
        self._runs, self._logic = runs, runs.logic
        self._start, self._first_failure = self._logic.clock(), self._logic.clock()
        self._ends: dict[Unit, Clock] = {}

    def extend(self, units: Iterable[Unit]) -> bool:
        """Whether any of them had no clock yet."""
        # Under fail_fast, any task's failure bears on all the others.
        frontier, new = list(self._runs if self._runs.graph.spec.fail_fast else units), []
        while frontier:
            if (unit := frontier.pop()) not in self._ends:
                self._ends[unit] = self._logic.clock()
                new.append(unit)
                frontier += unit.sources
        with self._logic.about_clocks():
            for unit in new:
                self._logic.deadline.seconds_left()
                self._time(unit)
            if new and self._runs.graph.spec.fail_fast:
                self._time_first_failure()
        return bool(new)

    def order(self, model: Model) -> Order:
        steps = defaultdict(list)
        for unit in (unit for unit in self._runs if unit in self._ends and model.holds(self._works(unit))):
            if not model.holds(unit.killed):
                steps[model.time(self._ends[unit])] += self._names(unit, model)
        return tuple(tuple(steps[time]) for time in sorted(steps))

    def _names(self, unit: Unit, model: Model) -> list[str]:
        last = self._runs.length_in(model, unit.task.task_id) if unit.index == MANY - 1 else unit.index + 1
        return [label(unit.task.task_id, index) for index in range(unit.index, last)]

    def _works(self, unit: Unit) -> Formula:
        """Whether it takes time."""
        return FALSE if unit.task.type == "empty" else unit.ran

    def _time(self, unit: Unit) -> None:
        logic, runs, end = self._logic, self._runs, self._ends[unit]
        decided = logic.clock()

        def by_then(source: Unit | None) -> Formula:
            return self._or_absent(source, logic.no_later(self._end_of(source), decided))

        def before_then(source: Unit | None) -> Formula:
            return self._or_absent(source, -logic.no_later(decided, self._end_of(source)))

        waited = -logic.any(runs.rule_on(unit, before_then))
        facts = [
            *map(logic.same, runs.rule_on(unit, by_then), unit.rulings),
            logic.any(unit.rulings),
            logic.no_later(self._start, decided),
            logic.either(waited, logic.no_later(decided, self._start)),
            logic.no_later(decided, end),
            logic.same(self._works(unit), -logic.no_later(end, decided)),
        ]
        for fact in facts:
            logic.require(fact, given=unit.exists)

    def _time_first_failure(self) -> None:
        logic, runs, first = self._logic, self._runs, self._first_failure
        for unit, end in self._ends.items():
            logic.require(logic.no_later(first, end), given=runs.fails_itself(unit))
            if runs.stops_on_failure(unit):
                logic.require(logic.no_later(end, first), given=logic.both(unit.ran, runs.has_failure))
                logic.require(logic.no_later(first, end), given=unit.killed)
        causes = (logic.both(runs.fails_itself(unit), logic.no_later(end, first)) for unit, end in self._ends.items())
        logic.require(logic.any(causes), given=runs.has_failure)

    def _end_of(self, source: Unit | None) -> Clock:
        return self._ends[source] if source else self._first_failure

    def _or_absent(self, source: Unit | None, ended: Formula) -> Formula:
        return self._logic.either(ended, -source.exists) if source else ended
