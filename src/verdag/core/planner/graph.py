"""What follows from a spec's static edges. Build it once for a version; runs share it."""

import graphlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Self

from verdag.core.model import topology
from verdag.core.model.spec import DagSpec, TriggerRule, length_of, producers
from verdag.core.planner import checks
from verdag.core.planner.checks import Check, Step
from verdag.core.planner.rulebook import ENGINE, Quirk, Rulebook, rulebook_of

Edges = Mapping[str, Sequence[str]]
ONE_RULES = TriggerRule.ONE_SUCCESS, TriggerRule.ONE_FAILED, TriggerRule.ONE_DONE


class Graph:
    def __init__(self, spec: DagSpec, rulebook: Rulebook = ENGINE) -> None:
        self.spec, self.rulebook = spec, rulebook
        self.tasks = {task.task_id: task for task in spec.tasks}
        self.parents: Edges = {task.task_id: task.depends_on for task in spec.tasks}
        self.children = _reversed(self.parents)
        # The tasks whose results a mapped task expands over. Inside a mapped group they need not be its parents.
        self.producers: Edges = {
            task.task_id: sorted(producers(task.mapping.length)) if task.mapping else () for task in spec.tasks
        }
        self.consumers = _reversed(self.producers)
        needs = {task_id: [*self.parents[task_id], *self.producers[task_id]] for task_id in self.tasks}
        self.order = list(graphlib.TopologicalSorter(needs).static_order())
        self.rank = {task_id: rank for rank, task_id in enumerate(self.order)}

    @classmethod
    def for_its_airflow(cls, spec: DagSpec) -> Self:
        """Under the rules of the Airflow that the spec names, if it names one. The engine never asks for this."""
        return cls(spec, rulebook_of(spec.about.airflow_version))

    def descendants(self, task_ids: Iterable[str], *, up_to_rank: int | None = None) -> set[str]:
        return self._reach(task_ids, self.children, up_to_rank)

    def ancestors(self, task_ids: Iterable[str]) -> set[str]:
        return self._reach(task_ids, self.parents)

    def share_indexes(self, one: str, other: str) -> bool:
        """Whether both are in the same mapped group, where each index goes its own way."""
        first, second = self.tasks[one].mapping, self.tasks[other].mapping
        return bool(first and second and first.group and first.group == second.group)

    def is_expanded_at_first(self, task_id: str) -> bool:
        """Whether it is mapped over literals, so that a new run has its instances."""
        mapping = self.tasks[task_id].mapping
        return bool(mapping and length_of(mapping.length))

    def sees_own_index(self, task_id: str, above: str) -> bool:
        """Whether an instance is judged by only one instance of that task above it."""
        if self.rulebook.has(Quirk.ONE_SEES_EVERY_INDEX) and self._has_one_rule_in_group(task_id):
            return False
        return self.share_indexes(task_id, above)

    @cached_property
    def judged_unexpanded(self) -> frozenset[str]:
        """The tasks that do not expand along with their group, but only once their checks have passed."""
        if not self.rulebook.has(Quirk.JUDGED_UNEXPANDED):
            return frozenset()
        late = (task for task in self.spec.tasks if task.mapping and not self.is_expanded_at_first(task.task_id))
        inner = (task for task in late if any(self.share_indexes(task.task_id, each) for each in task.depends_on))
        return frozenset(task.task_id for task in inner)

    @cached_property
    def judged_on_every_index(self) -> frozenset[str]:
        """Those of them that see every index until they expand. The others see no parent that has expanded."""
        if self.rulebook.has(Quirk.UNEXPANDED_JOIN_SEES_EVERY_INDEX):
            seeing = *ONE_RULES, TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS
            return frozenset(each for each in self.judged_unexpanded if self.tasks[each].trigger_rule in seeing)
        if self.rulebook.has(Quirk.UNEXPANDED_ONE_SEES_EVERY_INDEX) or self.rulebook.has(Quirk.ONE_SEES_EVERY_INDEX):
            return frozenset(filter(self._has_one_rule_in_group, self.judged_unexpanded))
        return frozenset()

    @cached_property
    def expands_skipped(self) -> frozenset[str]:
        """Those of them that expand unless a parent is broken, but into instances that are all skipped."""
        tasks = map(self.tasks.get, self.judged_unexpanded if self.rulebook.has(Quirk.JOIN_EXPANDS_SKIPPED) else ())
        joins = (task for task in tasks if task and task.trigger_rule == TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS)
        return frozenset(
            task.task_id for task in joins if all(self.share_indexes(task.task_id, each) for each in task.depends_on)
        )

    @cached_property
    def leaves(self) -> list[str]:
        """The tasks that decide the run's state, parents first."""
        may_fail = {task.task_id for task in self.spec.tasks if task.may_fail}
        return sorted(topology.leaves(self.children, may_fail), key=self.rank.__getitem__)

    def teardowns_of(self, setup: str) -> list[str]:
        return [child for child in self.children[setup] if self.tasks[child].role == "teardown"]

    def setup_scope(self, setup: str) -> set[str]:
        """The tasks that a setup serves: all between it and its teardowns or, if it has none, all below it.

        Airflow both schedules and clears by this notion (`get_upstreams_only_setups_and_teardowns`).
        """
        teardowns = self.teardowns_of(setup)
        return self._between([setup], teardowns) if teardowns else self.descendants([setup])

    def teardown_scope(self, teardown: str) -> set[str]:
        """The tasks between a teardown's setups and itself (Airflow's `_evaluate_teardown_scope`).

        That is less than the scopes of those setups, if they have other teardowns too.
        """
        setups = [parent for parent in self.parents[teardown] if self.tasks[parent].role == "setup"]
        return self._between(setups, [teardown])

    @cached_property
    def indirect_setups(self) -> Edges:
        """For each task, the setups that it needs besides its parents."""
        needed = defaultdict(list)
        for setup in self.with_role("setup"):
            for task_id in self.setup_scope(setup).difference(self.children[setup]):
                if self.tasks[task_id].role != "teardown" and self.tasks[task_id].trigger_rule != TriggerRule.ALWAYS:
                    needed[task_id].append(setup)
        return dict(needed)

    @cached_property
    def indirect_work(self) -> Edges:
        """For each teardown, the tasks that it waits for besides its parents."""
        return {
            teardown: sorted(indirect, key=self.rank.__getitem__)
            for teardown in self.with_role("teardown")
            if (indirect := self.teardown_scope(teardown).difference(self.parents[teardown]))
        }

    @cached_property
    def upstream(self) -> Mapping[Check, Edges]:
        """For each check that applies a trigger rule, the tasks that it applies it to."""
        return {
            Check.TRIGGER_RULE: self.parents,
            Check.SETUPS: self.indirect_setups,
            Check.TEARDOWN_SCOPE: {} if self.rulebook.has(Quirk.TEARDOWN_IGNORES_SCOPE) else self.indirect_work,
            Check.MAP_INPUT: self.producers,
        }

    @cached_property
    def steps(self) -> Mapping[str, tuple[Step, ...]]:
        """For each task, the lines of `checks.ORDER` that can apply to it. Most have only their trigger rule's."""
        has_branch = any(task.branch for task in self.spec.tasks)
        common: tuple[Check, ...] = (Check.SKIP_DECISION, Check.CLEARED_BRANCH) if has_branch else ()
        applying = dict.fromkeys(self.tasks, common)
        for task in filter(checks.has_dates, self.spec.tasks):
            applying[task.task_id] += (Check.DATES,)
        for check, edges in self.upstream.items():
            for task_id in filter(edges.get, edges):
                applying[task_id] += (check,)
        lines = cache(lambda own: tuple(step for step in checks.ORDER if step.check in own))
        return {task_id: lines(own) for task_id, own in applying.items()}

    @cached_property
    def priority(self) -> dict[str, int]:
        """A task's own weight plus, by its `weight_rule`, that of everything below or above it."""
        rules = {task.weight_rule for task in self.spec.tasks}
        totals: dict[str, Mapping[str, int]] = {"absolute": dict.fromkeys(self.tasks, 0)}
        if "downstream" in rules:
            totals["downstream"] = self._weights_reached(self.order[::-1], self.children)
        if "upstream" in rules:
            totals["upstream"] = self._weights_reached(self.order, self.parents)
        return {task.task_id: task.priority_weight + totals[task.weight_rule][task.task_id] for task in self.spec.tasks}

    def with_role(self, role: str) -> list[str]:
        return [task_id for task_id in self.order if self.tasks[task_id].role == role]

    def _has_one_rule_in_group(self, task_id: str) -> bool:
        """Directly in a mapped group, not in a group within it."""
        task, group_id = self.tasks[task_id], self.spec.about_task(task_id).group_id
        group = task.mapping and task.mapping.group
        return bool(group) and task.trigger_rule in ONE_RULES and group_id in (None, group)

    def _between(self, setups: Sequence[str], teardowns: Sequence[str]) -> set[str]:
        """It looks no further, so a long row of setups and teardowns stays cheap."""
        below = self.descendants(setups, up_to_rank=max(self.rank[each] for each in teardowns))
        inner = {each: [parent for parent in self.parents[each] if parent in below] for each in (*below, *teardowns)}
        return self._reach(teardowns, inner)

    def _reach(self, start: Iterable[str], edges: Edges, up_to_rank: int | None = None) -> set[str]:
        reached: set[str] = set()
        frontier = list(start)
        while frontier:
            for task_id in edges[frontier.pop()]:
                if task_id not in reached and (up_to_rank is None or self.rank[task_id] <= up_to_rank):
                    reached.add(task_id)
                    frontier.append(task_id)
        return reached

    def _weights_reached(self, order: Sequence[str], edges: Edges) -> dict[str, int]:
        """Sets of tasks are bits of an integer, each dropped once it has been used, so a long chain stays cheap."""
        unusual: defaultdict[int, int] = defaultdict(int)  # for each weight but 1, the tasks that have it
        uses = Counter(task_id for targets in edges.values() for task_id in targets)
        with_self: dict[str, int] = {}
        totals = {}
        for position, task_id in enumerate(order):
            reached = 0
            for target in edges[task_id]:
                uses[target] -= 1
                reached |= with_self[target] if uses[target] else with_self.pop(target)
            extra = sum((weight - 1) * (reached & tasks).bit_count() for weight, tasks in unusual.items())
            totals[task_id] = reached.bit_count() + extra
            if uses[task_id]:
                with_self[task_id] = reached | 1 << position
            if (weight := self.tasks[task_id].priority_weight) != 1:
                unusual[weight] |= 1 << position
        return totals


def _reversed(edges: Edges) -> Edges:
    backwards: dict[str, list[str]] = {task_id: [] for task_id in edges}
    for task_id, targets in edges.items():
        for target in targets:
            backwards[target].append(task_id)
    return backwards
