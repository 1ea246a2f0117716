"""Drafts the strictest contract that every healthy run of a DAG meets, whichever way its branches go.

For each task it works out the choices of branches under which the task is sure to succeed when
nothing fails. A task that is sure under all of them is required, and the others must not fail.
"""

import graphlib
from collections import Counter
from collections.abc import Iterable

from verdag.core.model.contract import Contract, checked_contract
from verdag.core.model.spec import Branch, DagSpec, ShortCircuit, Skipper, TaskSpec, TriggerRule, length_of, producers
from verdag.core.model.spec_format import graph_revision, tagged_revision
from verdag.core.model.topology import Topology
from verdag.gate.causes import walk

Choice = tuple[str, int]  # a branch, and which of its ways it went
When = frozenset[Choice] | None  # any one of these choices is enough; None for always
NEVER: When = frozenset()

_R = TriggerRule
_NEEDS_ALL = {_R.ALL_SUCCESS, _R.NONE_SKIPPED, _R.ALL_DONE_MIN_ONE_SUCCESS}
_NEEDS_ONE = {_R.ONE_SUCCESS, _R.ONE_DONE, _R.NONE_FAILED_MIN_ONE_SUCCESS}
_NEEDS_TROUBLE = {_R.ONE_FAILED, _R.ALL_FAILED, _R.ALL_SKIPPED}


def draft_contract(spec: DagSpec) -> Contract:
    health = _Health(spec)
    judged = [task.task_id for task in spec.tasks if not task.may_fail]
    tagged = tagged_revision(spec.about.tags)
    source = None if tagged else spec.about.source_sha256
    contract = Contract(
        dag_id=spec.dag_id,
        graph_revision=None if source else graph_revision(spec),
        source_sha256=source,
        task_inventory=tuple(task.task_id for task in spec.tasks),
        required_success=tuple(task_id for task_id in judged if health.sure[task_id] is None),
        not_failed=tuple(task_id for task_id in judged if health.sure[task_id] is not None),
        one_of=tuple(filter(None, map(health.sides, health.ways))),
    )
    return checked_contract(contract, f"The contract for `{spec.dag_id}`")


class _Health:
    def __init__(self, spec: DagSpec) -> None:
        self._tasks = {task.task_id: task for task in spec.tasks}
        self._topology = Topology.of(spec)
        self.ways = {task.task_id: self._ways(spec, task) for task in spec.tasks if isinstance(task.branch, Branch)}
        self._naming: dict[str, set[Choice]] = {}  # for each task, the choices that name it
        for branch, ways in self.ways.items():
            for number, way in enumerate(ways):
                for task_id in way:
                    self._naming.setdefault(task_id, set()).add((branch, number))
        self._skippable = self._within_reach_of_a_skip()
        self.sure: dict[str, When] = {}
        self._needs = self._needs_whatever_the_rule()
        edges = {task.task_id: {*task.depends_on, *self._needs[task.task_id]} for task in spec.tasks}
        for task_id in graphlib.TopologicalSorter(edges).static_order():
            self.sure[task_id] = self._when(self._tasks[task_id])

    def sides(self, branch: str) -> tuple[str, ...]:
        """The branch's children of which one is sure to succeed, if that is worth saying."""
        sides = {child: self.sure[child] for child in self._topology.children[branch]}
        unsure = {child: when for child, when in sides.items() if when and not self._tasks[child].may_fail}
        # Each index of a mapped branch chooses for itself, so no side succeeds as a whole.
        return tuple(unsure) if self._any(unsure.values()) is None and not self._tasks[branch].mapping else ()

    def _ways(self, spec: DagSpec, branch: TaskSpec) -> list[tuple[str, ...]]:
        children, choices = self._topology.children[branch.task_id], spec.about_task(branch.task_id).choices
        if choices and all(task_id in self._tasks for choice in choices for task_id in choice):
            return list(choices)
        # A branch with one child is only there to skip it at times, and so is a LatestOnlyOperator.
        may_stop = len(children) == 1 or () in (choices or ())
        may_stop |= spec.about_task(branch.task_id).operator == "LatestOnlyOperator"
        return [*((child,) for child in children), *([()] * may_stop)]

    def _within_reach_of_a_skip(self) -> set[str]:
        children, kinds = self._topology.children, {name: task.branch for name, task in self._tasks.items()}
        circuits = {name: kind for name, kind in kinds.items() if isinstance(kind, ShortCircuit)}
        far = [
            child for name, kind in circuits.items() if kind.ignore_downstream_trigger_rules for child in children[name]
        ]
        cut_off = walk(far, children.__getitem__).union(*(children[name] for name in circuits))
        named = {child for name, kind in kinds.items() if isinstance(kind, Skipper) for child in children[name]}
        return named | {name for name in cut_off if self._tasks[name].role != "teardown"}

    def _needs_whatever_the_rule(self) -> dict[str, set[str]]:
        """The producers of the lists that a task maps over, and the setups whose scope it is in."""
        children, tasks = self._topology.children, self._tasks
        needs = {name: producers(task.mapping.length) if task.mapping else set() for name, task in tasks.items()}
        for setup in (name for name, task in tasks.items() if task.role == "setup"):
            scope = walk(children[setup], children.__getitem__)
            if teardowns := [child for child in children[setup] if tasks[child].role == "teardown"]:
                scope &= walk(teardowns, self._topology.parents)
            for name in scope.difference(children[setup]):
                if tasks[name].role != "teardown" and tasks[name].trigger_rule != _R.ALWAYS:
                    needs[name].add(setup)
        return needs

    def _when(self, task: TaskSpec) -> When:
        if task.task_id in self._skippable or _skips_by_design(task):
            return NEVER
        filters = {parent: when for parent in task.depends_on if (when := self._followed(parent, task)) is not None}
        parents = {parent: filters.get(parent, self.sure[parent]) for parent in task.depends_on}
        by_rule: When = None
        if task.trigger_rule in _NEEDS_ALL:
            by_rule = _all(parents.values())
        elif task.trigger_rule in _NEEDS_ONE and parents:
            by_rule = self._any(parents.values())
        elif task.trigger_rule == _R.ALL_DONE_SETUP_SUCCESS:
            by_rule = _all(when for parent, when in parents.items() if self._tasks[parent].role == "setup")
        when = _all([by_rule, *filters.values(), *(self.sure[need] for need in self._needs[task.task_id])])
        return when and frozenset(choice for choice in when if _one_choice_for(self._tasks[choice[0]], task))

    def _followed(self, parent: str, task: TaskSpec) -> When:
        """The choices of `parent` that spare `task`: those that name it, or a task above it."""
        if parent not in self.ways:
            return None
        above = walk([task.task_id], lambda task_id: () if task_id == parent else self._topology.parents(task_id))
        sparing = frozenset(c for task_id in above for c in self._naming.get(task_id, ()) if c[0] == parent)
        return None if len(sparing) == len(self.ways[parent]) else sparing

    def _any(self, conditions: Iterable[When]) -> When:
        """All the ways of a branch together are as good as the branch having run."""
        choices: set[Choice] = set()
        counts: Counter[str] = Counter()
        pending = list(conditions)
        while pending:
            if (when := pending.pop()) is None:
                return None
            for branch, number in when - choices:
                choices.add((branch, number))
                counts[branch] += 1
                if counts[branch] == len(self.ways[branch]):
                    pending.append(self.sure[branch])
        return frozenset(choices)


def _skips_by_design(task: TaskSpec) -> bool:
    """It waits for trouble, runs only between its own dates, or maps over a list that is always empty."""
    waits = bool(task.depends_on) and task.trigger_rule in _NEEDS_TROUBLE
    empty = task.mapping is not None and length_of(task.mapping.length, lambda _: 1) == 0
    return waits or empty or bool(task.start_date or task.end_date)


def _one_choice_for(branch: TaskSpec, task: TaskSpec) -> bool:
    """Outside its own mapped group, a mapped branch has gone several ways at once."""
    return branch.mapping is None or (branch.mapping.group is not None and branch.mapping == task.mapping)


def _all(conditions: Iterable[When]) -> When:
    limiting = [when for when in conditions if when is not None]
    return frozenset.intersection(*limiting) if limiting else None
