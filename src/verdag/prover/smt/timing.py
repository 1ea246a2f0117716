"""Makes the encoding exact for some instances, by giving them and all above them clocks.

Clocks for a whole large graph are beyond z3, and few properties need any.
"""

from collections import defaultdict
from collections.abc import Iterable

from verdag.core.model.reasons import label
from verdag.prover.simulation.scenario import Order
from verdag.prover.smt.encoding import AllRuns
from verdag.prover.smt.logic import FALSE, Clock, Formula, Model
from verdag.prover.smt.units import Unit
from verdag.prover.smt.unknowns import MANY


class Timing:
    def __init__(self, runs: AllRuns) -> None:
        self._runs, self._logic = runs, runs.logic
        self._start = self._logic.clock()
        self._ends: dict[Unit, Clock] = {halt: self._logic.clock() for halt in runs.halts.values()}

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
                self._logic.time_limit.seconds_left()
                self._time(unit)
            for spared, halt in self._runs.halts.items() if new else ():
                self._time_halt(spared, halt)
        return bool(new)

    def order(self, model: Model) -> Order:
        steps = defaultdict[int, list[str]](list)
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

        def by_then(source: Unit) -> Formula:
            return logic.either(-source.exists, logic.no_later(self._ends[source], decided))

        def before_then(source: Unit) -> Formula:
            return logic.either(-source.exists, -logic.no_later(decided, self._ends[source]))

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

    def _time_halt(self, spared: str | None, halt: Unit) -> None:
        logic, first, failures = self._logic, self._ends[halt], self._runs.failures(but_of=spared)
        for unit, fails in failures.items():
            logic.require(logic.no_later(first, self._ends[unit]), given=fails)
        causes = (logic.both(fails, logic.no_later(self._ends[unit], first)) for unit, fails in failures.items())
        logic.require(logic.any(causes), given=halt.exists)
        for unit in (unit for unit in self._runs if unit.halt is halt):
            logic.require(logic.no_later(self._ends[unit], first), given=logic.both(unit.ran, halt.exists))
            logic.require(logic.no_later(first, self._ends[unit]), given=unit.killed)
