"""Asks the solver for runs in which a property would hold, and corrects it when the planner disagrees."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.shrinking import Witness
from verdag.prover.simulation.replay import Replay
from verdag.prover.smt.encoding import AllRuns
from verdag.prover.smt.logic import FALSE, Formula, Logic, Model, Solver
from verdag.prover.smt.timing import Timing
from verdag.prover.smt.units import Unit
from verdag.prover.smt.unknowns import Unknowns
from verdag.prover.time_limit import TimeLimit

# Is given the replays that did not go as proposed, and says whether there was anything to learn from them.
Correction = Callable[[Sequence[Replay]], bool]


class Proposer:
    def __init__(self, properties: Properties, time_limit: TimeLimit) -> None:
        self._properties, self._logic = properties, Logic(time_limit)
        self._unknowns = Unknowns(self._logic, properties.graph, properties.assumed_to_skip, properties.shortest_list)
        self._runs = [AllRuns(self._unknowns)]
        self._timings = [Timing(self._runs[0])]
        self._loose, self._timed = Solver(self._logic), Solver(self._logic, timed=True)

    def proposals(self, prop: Property) -> Iterator[tuple[Witness, Correction]]:
        """When they run out, it is proved that the property holds in no run."""
        solver, goal = self._loose, self._formula(prop)
        while model := solver.plainest(goal, [-unknown for unknown in self._unknowns.unknowns]):
            yield self._witness(prop, model, solver), partial(self._learn, prop, model, solver)
            solver = self._timed

    def _formula(self, prop: Property) -> Formula:
        if prop.kind == FindingKind.RACE:
            if not self._runs[0].order_matters:
                return FALSE
            if len(self._runs) == 1:
                self._runs.append(AllRuns(self._unknowns))
                self._timings.append(Timing(self._runs[1]))
        return self._properties.holds(prop, self._runs[0], self._runs[-1])

    def _witness(self, prop: Property, model: Model, solver: Solver) -> Witness:
        count = 2 if prop.kind == FindingKind.RACE else 1
        ran: dict[str, dict[int, int]] = {}
        for runs in self._runs[:count]:
            for unit in (unit for unit in runs if model.holds(unit.ran)):
                own = ran.setdefault(unit.task.task_id, {})
                own[unit.index] = max(own.get(unit.index, 0), runs.length_in(model, unit.task.task_id))
        scenario = self._unknowns.scenario(model, ran)
        orders = (timing.order(model) if solver.timed else () for timing in self._timings[:count])
        return tuple(replace(scenario, order=order) for order in orders)

    def _learn(self, prop: Property, model: Model, solver: Solver, replays: Sequence[Replay]) -> bool:
        """Gives clocks to where the replays parted from the model."""
        graph = self._properties.graph
        telling = {prop.task_id, *self._properties.inputs(prop.task_id), *graph.leaves}
        differing = [_differing(runs, model, replay) for runs, replay in zip(self._runs, replays, strict=False)]
        for suspects in ([_first_causes(units, telling) for units in differing], differing):
            learnt = [timing.extend(units) for timing, units in zip(self._timings, suspects, strict=False) if units]
            if any(learnt) or not solver.timed:
                return True
        return False


def _differing(runs: AllRuns, model: Model, replay: Replay) -> list[Unit]:
    def differs(unit: Unit) -> bool:
        instance = replay.planner.upstream.instances[unit.task.task_id].get(unit.index)
        if instance is None:
            return any(map(model.holds, unit.states.values()))
        return not model.holds(unit.states[instance.state]) or model.holds(unit.ran) != (instance.try_number > 0)

    return list(filter(differs, runs))


def _first_causes(differing: list[Unit], telling: set[str]) -> list[Unit]:
    """The topmost differences that lead down to one of the `telling` tasks."""
    differs, relevant, first = set(differing), {unit for unit in differing if unit.task.task_id in telling}, []
    for unit in reversed(differing):
        if unit in relevant:
            above = differs.intersection(unit.sources)
            relevant |= above
            first += [] if above else [unit]
    return first
