"""What the graph alone says of how a failure propagates.

It settles the easy properties, which in a sound DAG are nearly all, without the solver, and it shows
where a verdict leaf belongs. Whenever it is in doubt it says that a failure may stop.
"""

from collections import defaultdict
from collections.abc import Collection

from verdag.core.model.spec import Branch, ShortCircuit, TaskSpec, TriggerRule
from verdag.core.planner import Graph, rules
from verdag.prover.simulation.scenario import can_skip_itself

_BLOCKED_AT_ONCE = rules.Clause(rules.BLOCK, some=rules.BROKEN)


class Propagation:
    def __init__(self, graph: Graph, required: Collection[str]) -> None:
        self._graph, self._required, self._skippers = graph, required, _skippers(graph)
        self._may_skip: set[str] = set()
        for task in map(graph.tasks.__getitem__, graph.order):
            if task.mapping or self._skips_alone(task) or self._inherits_skip(task):
                self._may_skip.add(task.task_id)
        self._threats = {task_id: self._can_skip_early(task) for task_id, task in graph.tasks.items()}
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

    def _skips_alone(self, task: TaskSpec) -> bool:
        return bool(self._skippers[task.task_id]) or can_skip_itself(self._graph, task.task_id, self._required)

    def _inherits_skip(self, task: TaskSpec) -> bool:
        return not self._may_skip.isdisjoint(self._graph.indirect_setups.get(task.task_id, ())) or any(
            clause.some != rules.SKIPPED or not self._may_skip.isdisjoint(task.depends_on)
            for clause in rules.RULES[task.trigger_rule]
            if clause.ruling == rules.SKIP and task.depends_on
        )

    def _passes_on(self, parent_id: str, child_id: str) -> bool:
        """Whether nothing can skip the child before it sees that the parent broke."""
        parent, child = self._graph.tasks[parent_id], self._graph.tasks[child_id]
        if self._graph.spec.fail_fast or rules.RULES[child.trigger_rule][0] != _BLOCKED_AT_ONCE:
            return False
        # A broken parent neither skips nor decides, unless it has other instances that do.
        is_divided = parent.mapping and (parent.mapping.group or parent.branch or self._skips_alone(parent))
        return self._threats[child_id] <= (set() if is_divided else {parent_id})

    def _can_skip_early(self, task: TaskSpec) -> set[str]:
        """The tasks whose decision or own skip would skip this one without its waiting for the others."""
        watched = [*self._graph.indirect_setups.get(task.task_id, ()), *self._graph.producers[task.task_id]]
        watched += task.depends_on if task.trigger_rule == TriggerRule.ALL_SUCCESS else ()
        return self._skippers[task.task_id] | self._may_skip.intersection(watched)


def _skippers(graph: Graph) -> dict[str, set[str]]:
    skippers = defaultdict(set)
    for task_id, task in graph.tasks.items():
        near = isinstance(task.branch, Branch) or task.branch == ShortCircuit(ignore_downstream_trigger_rules=False)
        for target in (graph.children[task_id] if near else graph.descendants([task_id])) if task.branch else ():
            skippers[target].add(task_id)
    return skippers
