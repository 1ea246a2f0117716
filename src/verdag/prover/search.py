"""Answers each question with a replayed run, or proves that there is none.

Most answers are one step from a run that is already known, such as the same run with one more task failing,
and those are tried in bulk. The solver gets what is left. Its runs may rest on an order that cannot happen,
so each is replayed, and where the replay differs the encoding is made exact and the solver is asked again.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from verdag.model.spec import Branch
from verdag.model.states import TaskState
from verdag.prover.chances import Chances, can_skip_itself, known_choices
from verdag.prover.encoding import Runs, Unit
from verdag.prover.lockstep import Lockstep, fits_lockstep
from verdag.prover.logic import FALSE, Deadline, Formula, Logic, Model, OutOfTime
from verdag.prover.questions import FINAL_STATES, Endings, Kind, OneEnding, Question, Questions
from verdag.prover.replay import ImpossibleOrder, Replay
from verdag.prover.scenario import Scenario, usual_choice
from verdag.prover.shrinking import Witness, shrunk
from verdag.prover.timing import Timing

# Work is counted in tasks replayed, so that the same DAG always gets the same witnesses.
FULL_REPLAYS = 30_000  # up to here, what lockstep finds is played in full as well
_SHRINKING = 4_000  # for each witness


class Answer(NamedTuple):
    """A scenario, and how it ended: run `number` of `endings`."""

    scenario: Scenario
    endings: Endings
    number: int = 0
    other: "Answer | None" = None  # of a race: the same outcomes in the order that ends red

    def has(self, task_id: str, *states: TaskState) -> bool:
        return bool(self.endings.some(task_id, *states) >> self.number & 1)

    def state(self, task_id: str) -> TaskState:
        return next(state for state in FINAL_STATES if self.has(task_id, state))


class Search:
    def __init__(self, questions: Questions, asked: Iterable[Question], deadline: Deadline) -> None:
        self.questions, self.graph, self._deadline = questions, questions.graph, deadline
        self.open = dict.fromkeys(asked)
        self.answers: dict[Question, Answer] = {}
        self.impossible: list[Question] = []
        self.undecided: list[Question] = []
        self._seeds: dict[str, Scenario] = {}  # for each task, a small scenario in which it runs
        self._unvaried: list[str] = []
        self._full_replays = FULL_REPLAYS // max(len(self.graph.tasks), 1)

    def run(self) -> "Search":
        try:
            self._take(self.usual)
            while self.open:
                while self._unvaried and self.open:
                    self._vary()
                self._ask_solver()
        except OutOfTime:
            self.undecided += self.open
        return self

    @cached_property
    def usual(self) -> Answer:
        return self.replay(Scenario())

    def replay(self, scenario: Scenario) -> Answer:
        self._deadline.seconds_left()
        return Answer(scenario, OneEnding(Replay(self.graph, scenario)))

    def _take(self, answer: Answer) -> None:
        """Learns all that one replayed run, or one pair of them, has to tell."""
        other = answer.other and answer.other.endings
        for question in [each for each in self.open if self.questions.answered(each, answer.endings, other)]:
            self._close(question, answer if question.kind == Kind.RACE else answer._replace(other=None))
        if fits_lockstep(answer.scenario):
            self._sow(answer.endings, [answer.scenario])

    def _close(self, question: Question, answer: Answer) -> None:
        self.answers[question] = answer
        del self.open[question]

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
            if can_skip_itself(self.graph, task_id, self.questions.required)
            and not can_skip_itself(self.graph, task_id, ())
        ]
        endings = Lockstep(self.graph, scenarios, self._deadline)
        found = {each: _first(runs) for each in self.open if (runs := self.questions.answered(each, endings))}
        answers = {number: Answer(scenarios[number], endings, number) for number in found.values()}
        if len(answers) <= self._full_replays:
            self._full_replays -= len(answers)
            answers = {number: self.replay(scenarios[number]) for number in answers}
        for question, number in found.items():
            if self.questions.answered(question, answers[number].endings):
                self._close(question, answers[number])
        self._sow(endings, scenarios)

    def _variations(self, task_id: str) -> Iterator[Scenario]:
        seed, task = self._seeds[task_id], self.graph.tasks[task_id]
        if task.type != "empty":
            yield replace(seed, outcomes=seed.outcomes | {task_id: "fail"})
        if can_skip_itself(self.graph, task_id, ()):
            yield replace(seed, outcomes=seed.outcomes | {task_id: "skip"})
        if task.branch:
            singles = [(child,) for child in self.graph.children[task_id]]
            for choice in known_choices(self.graph, task_id) or [*singles, *[()] * isinstance(task.branch, Branch)]:
                if choice != usual_choice(self.graph, task_id):
                    yield replace(seed, choices=seed.choices | {task_id: choice})

    def _ask_solver(self) -> None:
        if not self.open:
            return
        found = self._solver.any_of(self.open)
        if found is None:
            self.impossible += self.open
            self.open.clear()
            return
        while planned := self._solver.plan(found):
            model, witness = planned
            answer = self._played(witness)
            if answer and self._shows(found, answer):
                tries = max(_SHRINKING // len(self.graph.tasks), 2)
                small = shrunk(witness, lambda each: self._shows(found, self._played(each)), tries)
                self._take(self._played(small) or answer if small != witness else answer)
                return
            if not (answer and self._solver.learn(found, model, answer)):
                self.undecided.append(found)  # a run that the encoding and the planner do not agree on
                break
        else:
            self.impossible.append(found)
        del self.open[found]

    def _played(self, witness: Witness) -> Answer | None:
        try:
            first, *other = map(self.replay, witness)
        except ImpossibleOrder:
            return None
        return first._replace(other=next(iter(other), None))

    def _shows(self, question: Question, answer: Answer | None) -> bool:
        return bool(answer and self.questions.answered(question, answer.endings, answer.other and answer.other.endings))

    @cached_property
    def _solver(self) -> "_Solver":
        return _Solver(self.questions, self._deadline)


class _Solver:
    def __init__(self, questions: Questions, deadline: Deadline) -> None:
        self._questions, self._logic = questions, Logic(deadline)
        self._chances = Chances(self._logic, questions.graph, questions.required)
        self._runs = [Runs(self._chances)]
        self._timings = [Timing(self._runs[0])]
        self._formulas: dict[Question, Formula] = {}

    def any_of(self, questions: Iterable[Question]) -> Question | None:
        """One that may have an answer, or None if it is proved that none has. Races, which cost more, come last."""
        for races in (False, True):
            formulas = {each: self._formula(each) for each in questions if (each.kind == Kind.RACE) == races}
            if self._logic.possible(self._logic.any(formulas.values())):
                model = self._logic.model()
                return next(question for question, formula in formulas.items() if model.holds(formula))
        return None

    def plan(self, question: Question) -> tuple[Model, Witness] | None:
        model = self._logic.plainest(self._formula(question), [-unknown for unknown in self._chances.unknowns])
        if model is None:
            return None
        count = 2 if question.kind == Kind.RACE else 1
        ran: dict[str, dict[int, int]] = {}
        for runs in self._runs[:count]:
            for unit in (unit for unit in runs if model.holds(unit.ran)):
                own = ran.setdefault(unit.task.task_id, {})
                own[unit.index] = max(own.get(unit.index, 0), runs.length_in(model, unit.task.task_id))
        scenario = self._chances.scenario(model, ran)
        return model, tuple(replace(scenario, order=timing.order(model)) for timing in self._timings[:count])

    def learn(self, question: Question, model: Model, answer: Answer) -> bool:
        """Gives clocks to where the replay parted from the model. False if all those had them already."""
        replays = [
            each.endings.replay for each in (answer, answer.other) if each and isinstance(each.endings, OneEnding)
        ]
        graph = self._questions.graph
        telling = {question.task_id, *self._questions.inputs(question.task_id), *graph.leaves}
        differing = [_differing(runs, model, replay) for runs, replay in zip(self._runs, replays, strict=False)]
        for suspects in ([_first_causes(units, telling) for units in differing], differing):
            if sum(timing.extend(units) for timing, units in zip(self._timings, suspects, strict=False) if units):
                return True
        return False

    def _formula(self, question: Question) -> Formula:
        if question.kind == Kind.RACE:
            if not self._runs[0].order_matters:
                return FALSE
            if len(self._runs) == 1:
                self._runs.append(Runs(self._chances))
                self._timings.append(Timing(self._runs[1]))
        if question not in self._formulas:
            self._formulas[question] = self._questions.answered(question, self._runs[0], self._runs[-1])
        return self._formulas[question]


def _differing(runs: Runs, model: Model, replay: Replay) -> list[Unit]:
    def differs(unit: Unit) -> bool:
        instance = replay.planner.census.instances[unit.task.task_id].get(unit.index)
        state = next((state for state, formula in unit.states.items() if model.holds(formula)), None)
        return (state, model.holds(unit.ran)) != (
            (instance.state, instance.try_number > 0) if instance else (None, False)
        )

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


def _first(runs: int) -> int:
    return (runs & -runs).bit_length() - 1
