"""What the graph leaves open in a run, as unknowns: outcomes, choices, the lengths of lists and the logical date.

Each unknown is false in the usual run, so a model with few true ones is a small scenario.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeVar

from verdag.core.model.instances import InstanceKey
from verdag.core.model.reasons import label
from verdag.core.model.spec import Branch, TaskSpec
from verdag.core.planner import Graph
from verdag.core.planner.checks import has_dates, outside_dates
from verdag.core.planner.skips import followed, hits, skipped_by, within_reach
from verdag.prover.simulation.scenario import (
    USUAL_LENGTH,
    Outcome,
    Scenario,
    known_choices,
    name_for_list,
    possible_outcomes,
    skip_decision_for,
    telling_dates,
    usual_choice,
    usual_outcome,
)
from verdag.prover.smt.logic import FALSE, TRUE, Formula, Logic, Model

T = TypeVar("T")
# A rule sees only which kinds of state are present, and three instances can succeed, fail and skip at once.
# In a longer list, the rest do as the third does.
MANY = 3


class Unknowns:
    def __init__(self, logic: Logic, graph: Graph, required: Collection[str], shortest_list: int = 0) -> None:
        self.logic, self.graph, self._required = logic, graph, required
        self._sizes = sorted(range(shortest_list, MANY + 1), key=lambda size: size != USUAL_LENGTH)
        self.unknowns: list[Formula] = []
        self._outcomes: dict[InstanceKey, dict[Outcome, Formula]] = {}
        self._lengths: dict[str, dict[int, Formula]] = {}
        self._skipped: dict[InstanceKey, dict[str, Formula]] = {}
        self._picked: dict[InstanceKey, dict[tuple[str, ...], Formula]] = {}  # one of the known choices
        self._named: dict[InstanceKey, dict[str, Formula]] = {}  # or else any set of tasks
        self._logical_date = self._one_of([None, *telling_dates(graph)])

    def outcome(self, key: InstanceKey) -> dict[Outcome, Formula]:
        if key not in self._outcomes:
            possible = self._one_of(possible_outcomes(self.graph, key[0], self._required))
            self._outcomes[key] = {"success": FALSE, "fail": FALSE, "skip": FALSE, **possible}
        return self._outcomes[key]

    def length(self, producer: str) -> dict[int, Formula]:
        if producer not in self._lengths:
            self._lengths[producer] = self._one_of(self._sizes)
        return self._lengths[producer]

    def outside_dates(self, task: TaskSpec) -> Formula:
        if not has_dates(task):
            return FALSE
        return self.logic.any(when for date, when in self._logical_date.items() if outside_dates(task, date))

    def skipped(self, key: InstanceKey) -> dict[str, Formula]:
        """When this instance's skip decision skips each of the tasks that it can."""
        if key not in self._skipped:
            if choices := known_choices(self.graph, key[0]):
                self._skipped[key] = self._skipped_by_one_of(key, choices)
            elif isinstance(self.graph.tasks[key[0]].branch, Branch):
                self._skipped[key] = self._skipped_by_any_children(key)
            else:
                below = sorted(within_reach(self.graph, [key[0]]))
                self._skipped[key] = self._named[key] = {task_id: self._unknown() for task_id in below}
        return self._skipped[key]

    def scenario(self, model: Model, ran: dict[str, dict[int, int]]) -> Scenario:
        """`ran` has, for each task and each modelled index that ran, the length of the task's list."""
        scenario = Scenario(logical_date=_chosen(model, self._logical_date))
        for task_id, indexes in ran.items():
            outcomes = {index: _chosen(model, self.outcome((task_id, index))) for index in indexes}
            has_copies = MANY - 1 in indexes and indexes[MANY - 1] > MANY
            scenario.outcomes.update(_said(task_id, outcomes, usual_outcome(self.graph, task_id), has_copies))
            if self.graph.tasks[task_id].branch:
                choices = {index: self._choice(model, (task_id, index)) for index in indexes}
                scenario.choices.update(_said(task_id, choices, usual_choice(self.graph, task_id), has_copies))
            if task_id in self._lengths and (size := _chosen(model, self._lengths[task_id])) != USUAL_LENGTH:
                scenario.expand[name_for_list(self.graph, task_id)] = size
        return scenario

    def _choice(self, model: Model, key: InstanceKey) -> tuple[str, ...]:
        if key in self._picked:
            return _chosen(model, self._picked[key])
        return tuple(task_id for task_id, named in self._named[key].items() if model.holds(named))

    def _skipped_by_one_of(self, key: InstanceKey, choices: Sequence[tuple[str, ...]]) -> dict[str, Formula]:
        picked = self._picked[key] = self._one_of(choices)
        skipped = {
            choice: skipped_by(self.graph, key[0], skip_decision_for(self.graph, key[0], choice)) for choice in picked
        }
        # One choice holds, and of 300 there is one that spares a task: so say when it is spared.
        spared = defaultdict(list)
        targets = set().union(*skipped.values())
        for choice, formula in picked.items():
            for task_id in targets - skipped[choice]:
                spared[task_id].append(formula)
        return {task_id: -self.logic.any(spared[task_id]) for task_id in sorted(targets)}

    def _skipped_by_any_children(self, key: InstanceKey) -> dict[str, Formula]:
        children = self.graph.children[key[0]]
        chosen = self._named[key] = {child: -self._unknown() for child in children}
        spared = followed(self.graph, key[0], chosen, self.logic.any)
        return {child: -spared[child] for child in children if hits(self.graph, key[0], child)}

    def _one_of(self, options: Sequence[T]) -> dict[T, Formula]:
        """Exactly one holds: the first, unless an unknown says otherwise."""
        picked, none_yet = {}, TRUE
        for option in options[1:]:
            unknown = self._unknown()
            picked[option] = self.logic.both(none_yet, unknown)
            none_yet = self.logic.both(none_yet, -unknown)
        return {options[0]: none_yet} | picked

    def _unknown(self) -> Formula:
        self.unknowns.append(self.logic.unknown())
        return self.unknowns[-1]


def _chosen(model: Model, options: dict[T, Formula]) -> T:
    return next(option for option, formula in options.items() if model.holds(formula))


def _said(task_id: str, by_index: dict[int, T], usual: T, has_copies: bool) -> dict[str, T]:
    """In the fewest words: one for the whole task where that will do, and then the exceptions."""
    values = list(by_index.values())
    whole = by_index[MANY - 1] if has_copies else values[0] if len(set(values)) == 1 else usual
    exceptions = {label(task_id, index): value for index, value in by_index.items() if value != whole}
    return ({task_id: whole} if whole != usual else {}) | exceptions
