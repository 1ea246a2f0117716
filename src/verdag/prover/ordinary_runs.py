"""What skips a task in a run in which nothing fails. A leaf that is skipped then can hide a failure on any day."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from verdag.core.model.reasons import listing
from verdag.core.model.spec import ShortCircuit
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph
from verdag.prover.code_hints import if_all_can_succeed
from verdag.prover.properties import AFTER_FAILURES
from verdag.prover.search import FULL_REPLAYS
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import STOP, Scenario, can_skip_itself, other_choices, usual_choice

_MOST_NAMED = 4


class _Event(NamedTuple):
    task_id: str
    verb: str
    scenario: Scenario


class OrdinaryRuns:
    """The usual run, and those that differ from it by one choice or by one task's skip."""

    def __init__(self, graph: Graph) -> None:
        self._graph = Graph.for_its_airflow(if_all_can_succeed(graph.spec))

    def when_skipped(self, task_id: str, witness: Scenario) -> str | None:
        """Such as "when `a` or `b` is false"."""
        if task_id not in self._usually_skipped:
            events = [event for event, skipped in self._variations if task_id in skipped]
        elif self._graph.tasks[task_id].trigger_rule in AFTER_FAILURES:  # a watcher is meant to be skipped then
            events = [event for event, _ in self._variations if _is_part(event.scenario, witness)]
        else:
            sparing = (event.task_id for event, skipped in self._variations if task_id not in skipped)
            if branch := next((each for each in sparing if self._graph.tasks[each].branch), None):
                return f"when `{branch}` {_chooses(usual_choice(self._graph, branch))}"
            return "in an ordinary run, in which nothing has failed"
        by_verb = defaultdict(list)
        for event in events:
            by_verb[event.verb].append(event.task_id)
        said = [f"{listing(names, most=_MOST_NAMED, word='or')} {verb}" for verb, names in by_verb.items()]
        return f"when {', or '.join(said[:2])}{', and in other runs' * (len(said) > 2)}" if said else None

    @cached_property
    def _usually_skipped(self) -> set[str]:
        return self._skipped_in(Scenario())

    @cached_property
    def _variations(self) -> list[tuple[_Event, set[str]]]:
        events = islice(self._events(), FULL_REPLAYS // len(self._graph.tasks))
        return [(event, self._skipped_in(event.scenario)) for event in events]

    def _events(self) -> Iterator[_Event]:
        graph = self._graph
        for task_id in graph.order:
            is_short_circuit = isinstance(graph.tasks[task_id].branch, ShortCircuit)
            for choice in other_choices(graph, task_id):
                verb = "is false" if is_short_circuit and choice == STOP else _chooses(choice)
                yield _Event(task_id, verb, Scenario(choices={task_id: choice}))
            if can_skip_itself(graph, task_id, ()):
                yield _Event(task_id, "skips itself", Scenario({task_id: "skip"}))

    def _skipped_in(self, scenario: Scenario) -> set[str]:
        instances = Replay(self._graph, scenario).planner.instances
        return {instance.task_id for instance in instances if instance.state == TaskState.SKIPPED}


def _is_part(part: Scenario, whole: Scenario) -> bool:
    return part.choices.items() <= whole.choices.items() and part.outcomes.items() <= whole.outcomes.items()


def _chooses(choice: tuple[str, ...]) -> str:
    return f"chooses {listing(choice) or 'nothing'}"
