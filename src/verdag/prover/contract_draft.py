"""Drafts the strictest contract that every healthy run of a DAG meets, whichever way its branches go.

For each task it works out the choices of branches under which the task is sure to succeed when
nothing fails. A task that is sure under all of them is required, and the others must not fail.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import product
from operator import or_
from typing import assert_never

from verdag.core.model.contract import Contract, checked_contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.reasons import listing
from verdag.core.model.revisions import rival_revisions, tagged_revision
from verdag.core.model.spec import Branch, DagSpec, TaskSpec, TriggerRule, length_of
from verdag.core.model.spec_format import graph_revision
from verdag.core.model.states import TaskState
from verdag.core.planner import Graph, rules
from verdag.core.planner.checks import Check, rule_of
from verdag.core.planner.skips import followed, hits, within_reach

Choice = tuple[str, int]  # a branch, and which of its ways it went
When = frozenset[Choice] | None  # any one of these choices is enough; None for always
NEVER: When = frozenset()


def draft_contract(spec: DagSpec) -> Contract:
    if rivals := rival_revisions(spec.about.tags):
        raise InvalidInput(f"`{spec.dag_id}` has several `graph_revision` tags: {listing(rivals)}.", "Keep one.")
    health = _Health(Graph.for_its_airflow(spec))
    counted = [task.task_id for task in spec.tasks if not task.may_fail]
    tagged = tagged_revision(spec.about.tags)
    source = None if tagged else spec.about.source_sha256
    contract = Contract(
        dag_id=spec.dag_id,
        graph_revision=None if source else graph_revision(spec),
        source_sha256=source,
        task_inventory=tuple(task.task_id for task in spec.tasks),
        required_success=tuple(task_id for task_id in counted if health.sure[task_id] is None),
        not_failed=tuple(task_id for task_id in counted if health.sure[task_id] is not None),
        one_of=tuple(filter(None, map(health.sides, health.ways))),
    )
    return checked_contract(contract, f"The contract for `{spec.dag_id}`")


class _Health:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._tasks = graph, graph.tasks
        self.ways = {name: self._ways(name) for name, task in graph.tasks.items() if isinstance(task.branch, Branch)}
        # For each child of a branch that can skip it, and each such branch, the choices that spare it.
        self._spared: dict[str, dict[str, When]] = defaultdict(dict)
        for branch in self.ways:
            self._note_spared(branch)
        self._skippable = within_reach(graph, graph.tasks.keys() - self.ways.keys())
        self.sure: dict[str, When] = {}
        for task_id in graph.order:
            self.sure[task_id] = self._when(self._tasks[task_id])

    def sides(self, branch: str) -> tuple[str, ...]:
        """The branch's children of which one is sure to succeed, if that is worth saying."""
        sides = {child: self.sure[child] for child in self._graph.children[branch]}
        unsure = {child: when for child, when in sides.items() if when and not self._tasks[child].may_fail}
        # Each index of a mapped branch chooses for itself, so no side succeeds as a whole.
        return tuple(unsure) if self._any(unsure.values()) is None and not self._tasks[branch].mapping else ()

    def _ways(self, branch: str) -> list[tuple[str, ...]]:
        children, about = self._graph.children[branch], self._graph.spec.about_task(branch)
        choices = about.choices
        if choices and all(task_id in self._tasks for choice in choices for task_id in choice):
            return list(choices)
        # A branch with one child is only there to skip it at times, and so is a LatestOnlyOperator.
        may_stop = len(children) == 1 or () in (choices or ())
        may_stop |= about.operator == "LatestOnlyOperator"
        return [*((child,) for child in children), *([()] * may_stop)]

    def _note_spared(self, branch: str) -> None:
        naming = defaultdict(set)
        for number, way in enumerate(self.ways[branch]):
            for task_id in way:
                naming[task_id].add((branch, number))
        sparing = followed(self._graph, branch, naming, lambda choices: set().union(*choices))
        for child in self._graph.children[branch]:
            if len(choices := sparing.get(child, set())) < len(self.ways[branch]) and hits(self._graph, branch, child):
                self._spared[child][branch] = frozenset(choices)

    def _when(self, task: TaskSpec) -> When:
        """It must pass every check, so their order does not matter here."""
        if task.mapping and length_of(task.mapping.length, lambda _: 1) == 0:
            return NEVER
        if task.task_id in self._graph.judged_unexpanded and task.task_id not in self._graph.judged_on_every_index:
            unseen = rules.first_clause(task.trigger_rule, 0)
            if unseen and unseen.ruling != rules.RUN:
                return NEVER
        when = _all(self._passes(check, task) for check in {step.check for step in self._graph.steps[task.task_id]})
        return when and frozenset(choice for choice in when if self._one_choice_for(choice[0], task.task_id))

    def _passes(self, check: Check, task: TaskSpec) -> When:
        spared = self._spared[task.task_id]
        match check:
            case Check.SKIP_DECISION:
                return NEVER if task.task_id in self._skippable else _all(spared.values())
            case Check.DATES:
                return NEVER
            case Check.CLEARED_BRANCH:
                return None
            case Check.SETUPS | Check.TRIGGER_RULE | Check.MAP_INPUT | Check.TEARDOWN_SCOPE:
                # A branch that made a choice has succeeded.
                above = self._graph.upstream[check][task.task_id]
                return self._by_rule(rule_of(check, task), {name: spared.get(name, self.sure[name]) for name in above})
        assert_never(check)

    def _by_rule(self, rule: TriggerRule, above: dict[str, When]) -> When:
        """Each task above either succeeds or is skipped. To a rule, they differ only in being setups or not."""
        is_setup = {name: self._tasks[name].role == "setup" for name in above}
        sorts = tuple(sorted(set(is_setup.values())))
        if _runs(rule, sorts, succeeding=()):
            return None
        if enough := [sort for sort in sorts if _runs(rule, sorts, succeeding=(sort,))]:
            return self._any(when for name, when in above.items() if is_setup[name] in enough)
        return _all(above.values()) if _runs(rule, sorts, succeeding=sorts, skips=False) else NEVER

    def _one_choice_for(self, branch: str, task_id: str) -> bool:
        """Outside its own mapped group, a mapped branch has gone several ways at once."""
        return self._tasks[branch].mapping is None or self._graph.share_indexes(branch, task_id)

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


@cache
def _runs(rule: TriggerRule, sorts: Sequence[bool], *, succeeding: Sequence[bool], skips: bool = True) -> bool:
    """Whether the rule is sure to say run if a task of each `succeeding` sort succeeds, and the rest may skip."""

    def views(is_setup: bool) -> list[int]:
        success, skipped = (rules.kinds_of(state, is_setup) for state in (TaskState.SUCCESS, TaskState.SKIPPED))
        return [success, *[success | skipped] * skips, *[skipped] * (is_setup not in succeeding)]

    clauses = (rules.deciding_clause(rule, reduce(or_, seen)) for seen in product(*map(views, sorts)))
    return all(clause and clause.ruling == rules.RUN for clause in clauses)


def _all(conditions: Iterable[When]) -> When:
    limiting = [when for when in conditions if when is not None]
    return frozenset.intersection(*limiting) if limiting else None
