"""What the graph alone says of how a failure propagates.

It settles the easy properties, which in a sound DAG are nearly all, without the solver, and it shows
where a verdict leaf belongs. Whenever it is in doubt it says that a failure may stop.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import assert_never

from verdag.core.model.spec import TaskSpec, TriggerRule
from verdag.core.planner import Graph, rules
from verdag.core.planner.checks import Check, rule_of
from verdag.core.planner.skips import within_reach
from verdag.prover.simulation.scenario import can_skip_itself

_BLOCKED_AT_ONCE = rules.Clause(rules.BLOCK, some=rules.BROKEN)


class Propagation:
    def __init__(self, graph: Graph, required: Collection[str]) -> None:
        self._graph, self._required, self._skippers = graph, required, _skippers(graph)
        self.may_skip: set[str] = set()
        self._skips_alone: set[str] = set()  # with no task above it skipped or broken
        self._threats: dict[str, set[str]] = {}  # the tasks that can have one skipped before all its parents have ended
        for task in map(graph.tasks.__getitem__, graph.order):
            self._note_skips(task)
        leaves = self._leaves = set(graph.leaves)
        # For each task, a low one that is broken in every run in which this one is: a leaf, if there is one.
        self.lowest: dict[str, str] = {}
        for task_id in reversed(graph.order):
            below = [self.lowest[child] for child in graph.children[task_id] if self._passes_on(task_id, child)]
            self.lowest[task_id] = max([task_id, *below], key=lambda each: (each in leaves, graph.rank[each]))

    def fails_the_run(self, task_id: str) -> bool:
        return self.lowest[task_id] in self._leaves

    def may_race(self) -> bool:
        """If every failure fails the run, a green run has none, and up to the first one all orders go alike."""
        graph = self._graph
        return graph.spec.fail_fast or any(
            (task.type != "empty" and not self.fails_the_run(task_id)) or self._may_outrun_a_skip(task)
            for task_id, task in graph.tasks.items()
        )

    def _may_outrun_a_skip(self, task: TaskSpec) -> bool:
        skippers, clauses = self._skippers[task.task_id], rules.RULES[task.trigger_rule]
        eager = any(each.ruling == rules.RUN and not each.none and each.some != rules.BROKEN for each in clauses)
        indirect = any(each not in task.depends_on or self._graph.tasks[each].mapping for each in skippers)
        return bool((task.mapping and task.mapping.group) or (skippers and (eager or indirect)))

    def _note_skips(self, task: TaskSpec) -> None:
        task_id = task.task_id
        threats = self._threats[task_id] = set()
        if can_skip_itself(self._graph, task_id, self._required) or self._skippers[task_id]:
            self._skips_alone.add(task_id)
        if task.mapping or task_id in self._skips_alone:  # its list may be empty
            self.may_skip.add(task_id)
        for step in self._graph.steps[task_id]:
            for causes, early in self._ways_to_skip(step.check, task) if step.ruling == rules.SKIP else ():
                if causes:
                    self.may_skip.add(task_id)
                    threats.update(causes if early else ())

    def _ways_to_skip(self, check: Check, task: TaskSpec) -> Iterator[tuple[Collection[str], bool]]:
        """The tasks that can make this check skip the task, and whether that can be before its parents have ended."""
        match check:
            case Check.SKIP_DECISION:
                yield self._skippers[task.task_id], True
            case Check.DATES:
                yield [task.task_id], True
            case Check.CLEARED_BRANCH:
                pass  # a proof assumes that nobody clears a task
            case Check.SETUPS | Check.TRIGGER_RULE | Check.MAP_INPUT | Check.TEARDOWN_SCOPE:
                above = self._graph.upstream[check][task.task_id]
                for needs_a_skip, waits in _skipping_clauses(rule_of(check, task)):
                    causes = self.may_skip.intersection(above) if needs_a_skip else above
                    yield causes, not (waits and check == Check.TRIGGER_RULE)
            case _:
                assert_never(check)

    def _passes_on(self, parent_id: str, child_id: str) -> bool:
        """Whether nothing can skip the child before it sees that the parent broke."""
        parent, child = self._graph.tasks[parent_id], self._graph.tasks[child_id]
        if self._graph.spec.fail_fast or rules.RULES[child.trigger_rule][0] != _BLOCKED_AT_ONCE:
            return False
        if child_id in self._graph.judged_unexpanded and child.trigger_rule == TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS:
            return False
        # A broken parent neither skips nor decides, unless it has other instances that do.
        is_divided = parent.mapping and (parent.mapping.group or parent.branch or parent_id in self._skips_alone)
        return self._threats[child_id] <= (set() if is_divided else {parent_id})


@cache
def _skipping_clauses(rule: TriggerRule) -> Sequence[tuple[bool, bool]]:
    """For each, whether it takes a skip above, and whether it waits for all above to end."""
    clauses = (clause for clause in rules.RULES[rule] if clause.ruling == rules.SKIP)
    return [(clause.some == rules.SKIPPED, rules.ACTIVE in clause.none) for clause in clauses]


def _skippers(graph: Graph) -> dict[str, set[str]]:
    """For each task, those whose skip decision can reach it."""
    skippers = defaultdict(set)
    for task_id, task in graph.tasks.items():
        for target in within_reach(graph, [task_id]) if task.branch else ():
            skippers[target].add(task_id)
    return skippers
