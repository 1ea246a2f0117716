"""What skips a task in a run in which nothing fails. A leaf that is skipped then can hide a failure on any day."""

from collections.abc import Iterator

from verdag.core.model.reasons import listing
from verdag.core.model.spec import ShortCircuit
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph
from verdag.prover.code_hints import if_all_can_succeed
from verdag.prover.simulation.lockstep import Lockstep
from verdag.prover.simulation.scenario import Scenario, can_skip_itself, other_choices, usual_choice
from verdag.prover.time_limit import TimeLimit

_MOST_NAMED = 4


class OrdinaryRuns:
    """The usual run, and each that differs from it by one choice or by one task's skip."""

    def __init__(self, graph: Graph) -> None:
        self._graph = Graph(if_all_can_succeed(graph.spec))
        self._events = list(self._single_events())
        self._endings = Lockstep(
            self._graph, [Scenario(), *(each for _, each in self._events)], TimeLimit(float("inf"))
        )

    def when_skipped(self, task_id: str) -> str | None:
        """Such as "when `a` or `b` is false"."""
        skipped = self._endings.some(task_id, TaskState.SKIPPED) & self._endings.known
        if skipped == self._endings.known and skipped & 1:
            return "in an ordinary run, in which nothing has failed"
        by_verb: dict[str, list[str]] = {}
        for number, ((name, verb), _) in enumerate(self._events, 1):
            if skipped >> number & 1 and not skipped & 1:
                by_verb.setdefault(verb, []).append(name)
        if skipped & 1 and (branch := self._nearest_branch(task_id)):
            by_verb[_chooses(usual_choice(self._graph, branch))] = [branch]
        events = [f"{listing(names, most=_MOST_NAMED, word='or')} {verb}" for verb, names in by_verb.items()]
        return f"when {', or '.join(events[:2])}{', and in other runs' * (len(events) > 2)}" if events else None

    def _nearest_branch(self, task_id: str) -> str | None:
        """One that skips the task in the usual run, and spares it with another choice."""
        spared = self._endings.none([self._endings.some(task_id, TaskState.SKIPPED)])
        sparing = (name for number, ((name, _), each) in enumerate(self._events, 1) if spared >> number & 1)
        return next((name for name in sparing if self._graph.tasks[name].branch), None)

    def _single_events(self) -> Iterator[tuple[tuple[str, str], Scenario]]:
        graph = self._graph
        for task_id in graph.order:
            is_short_circuit = isinstance(graph.tasks[task_id].branch, ShortCircuit)
            for choice in other_choices(graph, task_id):
                verb = "is false" if is_short_circuit else _chooses(choice)
                yield (task_id, verb), Scenario(choices={task_id: choice})
            if can_skip_itself(graph, task_id, ()):
                yield (task_id, "skips itself"), Scenario({task_id: "skip"})


def _chooses(choice: tuple[str, ...]) -> str:
    return f"chooses {listing(choice) or 'nothing'}"
