"""For each property, finds a replayed run in which it holds, or proves that there is none.

Most such runs are one step from a run that is already known, such as the same run with one more task failing,
and those are tried in bulk. The solver gets what is left. Its runs may rest on an order that cannot happen,
so each is replayed, and where the replay differs the encoding is made exact and the solver is asked again.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from verdag.core.model.states import TaskState
from verdag.prover.properties import FINAL_STATES, Endings, FindingKind, OneEnding, Properties, Property
from verdag.prover.shrinking import Witness, shrunk, shrunk_in_bulk
from verdag.prover.simulation.lockstep import Lockstep, fits_lockstep
from verdag.prover.simulation.replay import ImpossibleOrder, Replay
from verdag.prover.simulation.scenario import Scenario, can_skip_itself, other_choices, possible_outcomes
from verdag.prover.time_limit import OutOfTime, TimeLimit

if TYPE_CHECKING:
    from verdag.prover.smt.proposer import Proposer

# Work is counted in tasks replayed, so that the same DAG always gets the same witnesses.
FULL_REPLAYS = 30_000  # up to here, what lockstep finds is played in full as well
_SHRINKING = 4_000  # for each witness
_RECENT = 8  # replays that are kept, since guessing and shrinking come back to them
_BULK = 40  # proposals that are replayed together


class SearchResult(NamedTuple):
    """A scenario, and how it ended: run `number` of `endings`."""

    scenario: Scenario
    endings: Endings
    number: int = 0
    other: "SearchResult | None" = None  # of a race: the same outcomes in the order that ends red

    @property
    def replays(self) -> list[Replay]:
        """Of the runs that were played in full."""
        own = [self.endings.replay] if isinstance(self.endings, OneEnding) else []
        return own + (self.other.replays if self.other else [])

    def has(self, task_id: str, *states: TaskState) -> bool:
        return bool(self.endings.some(task_id, *states) >> self.number & 1)

    def state(self, task_id: str) -> TaskState:
        return next(state for state in FINAL_STATES if self.has(task_id, state))


class Search:
    def __init__(self, properties: Properties, asked: Iterable[Property], time_limit: TimeLimit) -> None:
        self.properties, self.graph, self._time_limit = properties, properties.graph, time_limit
        self.open = dict.fromkeys(asked)
        self.results: dict[Property, SearchResult] = {}
        self.impossible: list[Property] = []
        self.undecided: list[Property] = []
        self._seeds: dict[str, Scenario] = {}  # for each task, a small scenario in which it runs
        self._unvaried: list[str] = []
        # A race takes two orders, so it is never asked for in bulk.
        self._asked = {each for each in self.open if each.kind == FindingKind.RACE}
        self._recent: dict[tuple[str, ...], SearchResult] = {}
        self._has_finding = False
        self._full_replays = FULL_REPLAYS // max(len(self.graph.tasks), 1)

    def run(self, *, until_a_finding: bool = False) -> "Search":
        try:
            self._take(self.usual)
            while self.open and not (until_a_finding and self._has_finding):
                if self._unvaried:
                    self._vary()
                elif unasked := [each for each in self.open if each not in self._asked]:
                    self._ask_in_bulk(unasked)
                else:
                    self._ask_solver(next(iter(self.open)))
        except OutOfTime:
            self.undecided += self.open
        return self

    @cached_property
    def usual(self) -> SearchResult:
        return self.replay(Scenario())

    def replay(self, scenario: Scenario) -> SearchResult:
        self._time_limit.seconds_left()
        said = tuple(scenario.flags())
        result = self._recent.pop(said, None) or SearchResult(scenario, OneEnding(Replay(self.graph, scenario)))
        self._recent = dict(list(self._recent.items())[-_RECENT:]) | {said: result}
        return result

    def _take(self, result: SearchResult) -> None:
        """Learns all that one replayed run, or one pair of them, has to tell."""
        other = result.other and result.other.endings
        for prop in [each for each in self.open if self.properties.holds(each, result.endings, other)]:
            self._close(prop, result if prop.kind == FindingKind.RACE else result._replace(other=None))
        if fits_lockstep(result.scenario):
            self._sow(result.endings, [result.scenario])

    def _close(self, prop: Property, result: SearchResult) -> None:
        self.results[prop] = result
        self._has_finding |= prop.kind != FindingKind.NEVER_RUNS
        del self.open[prop]

    def _sow(self, endings: Endings, scenarios: Sequence[Scenario]) -> None:
        for task_id in self.graph.order:
            if task_id not in self._seeds and (runs := endings.ran(task_id)):
                self._seeds[task_id] = scenarios[_first(runs)]
                self._unvaried.append(task_id)

    def _vary(self) -> None:
        """For each task that was newly seen to run, tries all else that it could have done there."""
        tasks, self._unvaried = self._unvaried, []
        scenarios = [varied for task_id in tasks for varied in self._variations(task_id)]
        scenarios += [  # last, since a skip that is only assumed makes a poorer witness
            replace(self._seeds[task_id], outcomes=self._seeds[task_id].outcomes | {task_id: "skip"})
            for task_id in tasks
            if can_skip_itself(self.graph, task_id, self.properties.assumed_to_skip)
            and not can_skip_itself(self.graph, task_id, ())
        ]
        self._try(scenarios)

    def _try(self, scenarios: Sequence[Scenario]) -> None:
        endings = Lockstep(self.graph, scenarios, self._time_limit)
        found = {each: _first(runs) for each in self.open if (runs := self.properties.holds(each, endings))}
        results = {number: SearchResult(scenarios[number], endings, number) for number in found.values()}
        if len(results) <= self._full_replays:
            self._full_replays -= len(results)
            results = {number: self.replay(scenarios[number]) for number in results}
        for prop, number in found.items():
            if self.properties.holds(prop, results[number].endings):
                self._close(prop, results[number])
        self._sow(endings, scenarios)

    def _variations(self, task_id: str) -> Iterator[Scenario]:
        seed = self._seeds[task_id]
        for outcome in possible_outcomes(self.graph, task_id, ())[1:]:
            yield replace(seed, outcomes=seed.outcomes | {task_id: outcome})
        for choice in other_choices(self.graph, task_id):
            yield replace(seed, choices=seed.choices | {task_id: choice})

    def _ask_in_bulk(self, unasked: Iterable[Property]) -> None:
        """Takes the solver's first proposal for each, which mostly holds in the usual order."""
        proposed: dict[Property, Scenario] = {}
        for prop in unasked:
            self._asked.add(prop)
            if (proposal := next(self._solver.proposals(prop), None)) is None:
                self._rule_out(prop)
            elif fits_lockstep(scenario := proposal[0][0]):
                proposed[prop] = scenario
            if len(proposed) == _BULK:
                break
        if proposed:
            self._try(list(shrunk_in_bulk(proposed, self._hold_in_lockstep).values()))

    def _hold_in_lockstep(self, trials: Sequence[tuple[Property, Scenario]]) -> list[bool]:
        endings = Lockstep(self.graph, [scenario for _, scenario in trials], self._time_limit)
        holds = cache(lambda prop: self.properties.holds(prop, endings))
        return [bool(holds(prop) >> number & 1) for number, (prop, _) in enumerate(trials)]

    def _rule_out(self, prop: Property) -> None:
        self.impossible.append(prop)
        self._has_finding |= prop.kind == FindingKind.NEVER_RUNS
        del self.open[prop]

    def _ask_solver(self, prop: Property) -> None:
        for witness, differs in self._solver.proposals(prop):
            result = self._played(witness)
            shown = result if self._shows(prop, result) else self._with_failures_first(prop, witness)
            if shown:
                self._take(self._smallest(prop, shown))
                return
            if not (result and differs(result.replays)):
                self.undecided.append(prop)  # a run that the encoding and the planner do not agree on
                del self.open[prop]
                return
        self._rule_out(prop)

    def _with_failures_first(self, prop: Property, witness: Witness) -> SearchResult | None:
        """The opposite of the usual order is often all that it takes, and it costs far less than clocks."""
        usual = replace(witness[0], order=())
        failing = [name for name, outcome in usual.outcomes.items() if outcome == "fail"]
        others = [name for name in dict.fromkeys([*usual.outcomes, *usual.choices]) if name not in failing]
        for names in dict.fromkeys([(*failing,), (*failing, *others)]) if failing else ():
            hasty = replace(usual, order=tuple((name,) for name in names))
            for guess in [(usual, hasty), (hasty, usual)] if prop.kind == FindingKind.RACE else [(hasty,)]:
                if self._shows(prop, result := self._played(guess)):
                    return result
        return None

    def _smallest(self, prop: Property, result: SearchResult) -> SearchResult:
        witness = tuple(each.scenario for each in (result, result.other) if each)
        tries = max(_SHRINKING // len(self.graph.tasks), 4)
        return self._played(shrunk(witness, lambda each: self._shows(prop, self._played(each)), tries)) or result

    def _played(self, witness: Witness) -> SearchResult | None:
        try:
            first, *other = map(self.replay, witness)
        except ImpossibleOrder:
            return None
        return first._replace(other=next(iter(other), None))

    def _shows(self, prop: Property, result: SearchResult | None) -> bool:
        return bool(result and self.properties.holds(prop, result.endings, result.other and result.other.endings))

    @cached_property
    def _solver(self) -> "Proposer":
        from verdag.prover.smt.proposer import Proposer  # which imports z3

        return Proposer(self.properties, self._time_limit)


def _first(runs: int) -> int:
    return (runs & -runs).bit_length() - 1
