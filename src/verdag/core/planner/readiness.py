"""Decides one instance that is still `none`. It reads the upstream counts and changes nothing."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from verdag.core.model.instances import Instance
from verdag.core.model.reasons import NAMED_PARENTS, Cause, Reason, Why
from verdag.core.model.spec import TaskSpec, TriggerRule, length_of
from verdag.core.model.states import TERMINAL, TaskState
from verdag.core.planner import rules
from verdag.core.planner.rules import Clause, Ruling
from verdag.core.planner.skips import Skips
from verdag.core.planner.upstream_counts import UpstreamCounts, UpstreamView

_ACTIVE = int(rules.ACTIVE)
_NO_PARENTS = Reason(Why.NO_PARENTS)


class Ruled(NamedTuple):
    ruling: Ruling
    reason: Reason


class Waiting(NamedTuple):
    """`on` is "parents", "setups", "scope", "input" or "decision"."""

    on: str
    view: UpstreamView | None = None
    task_ids: Iterable[str] = ()


class Readiness:
    def __init__(self, upstream: UpstreamCounts, skips: Skips, logical_date: datetime | None) -> None:
        self.upstream, self.graph, self.skips = upstream, upstream.graph, skips
        self.logical_date = logical_date

    def decide(self, instance: Instance) -> Ruled | Waiting:
        """In order: skip decisions, dates, setups, the list to map over, the trigger rule, a teardown's scope."""
        task = self.graph.tasks[instance.task_id]
        if reason := self.skips.reason_for(instance):
            return Ruled(Ruling.SKIP, reason)
        if self._outside_dates(task):
            return Ruled(Ruling.SKIP, Reason(Why.OUTSIDE_DATES))
        if instance.reason and (undecided := self._undecided_branches(task, instance.reason)):
            return Waiting("decision", task_ids=undecided)
        setups = self._by_setups(instance)
        if isinstance(setups, Ruled):
            return setups
        by_rule = self._by_rule(instance, task)
        ends = isinstance(by_rule, Ruled) and by_rule.ruling != Ruling.RUN
        by_input = self._by_input(task) if task.mapping else None
        if isinstance(by_input, Ruled) and not (ends and by_rule[0] in (Ruling.BLOCK, by_input.ruling)):
            return by_input
        if ends or isinstance(by_rule, Waiting):
            return by_rule
        return setups or by_input or self._by_scope(instance) or by_rule

    def length(self, task: TaskSpec) -> int | None:
        """How many instances a mapped task has, once its producers have ended with their lists."""
        if task.mapping is None or any(each in self.upstream.unfinished for each in self.graph.producers[task.task_id]):
            return None
        return length_of(task.mapping.length, self._output_length)

    def awaited(self, wait: Waiting, map_index: int) -> tuple[list[Instance], int]:
        """The first few, and how many there are."""
        if wait.view:
            return self.upstream.find(wait.view, map_index, _ACTIVE)
        above = [each for each in self.upstream.of_tasks(wait.task_ids) if each.state not in TERMINAL]
        return above[:NAMED_PARENTS], len(above)

    def _outside_dates(self, task: TaskSpec) -> bool:
        date = self.logical_date
        return date is not None and not (task.start_date or date) <= date <= (task.end_date or date)

    def _undecided_branches(self, task: TaskSpec, reason: Reason) -> list[str]:
        """A skipped task that was cleared along with its branch waits for the new decision, whatever its rule."""
        causes = reason.causes if reason.why == Why.CLEARED else ()
        branches = (self.upstream.instances.get(cause.task_id, {}).get(cause.map_index) for cause in causes)
        undecided = (branch.task_id for branch in branches if branch and branch.state not in TERMINAL)
        # In a later version that task may no longer be a branch, or may itself wait for this one.
        rank = self.graph.rank
        return [each for each in undecided if self.graph.tasks[each].branch and rank[each] < rank[task.task_id]]

    def _by_setups(self, instance: Instance) -> Ruled | Waiting | None:
        if (view := self.upstream.setups.get(instance.task_id)) is None:
            return None
        clause = rules.deciding_clause(rules.SETUP_RULE, self.upstream.present(view, instance.map_index))
        if clause is None:
            return Waiting("setups", view)
        if clause.ruling == Ruling.RUN:
            return None
        return Ruled(clause.ruling, self._reason(Why.SETUP, None, view, instance.map_index, clause))

    def _by_rule(self, instance: Instance, task: TaskSpec) -> Ruled | Waiting:
        if not task.depends_on:
            return Ruled(Ruling.RUN, _NO_PARENTS)
        view = self.upstream.parents[task.task_id]
        clause = rules.deciding_clause(task.trigger_rule, self.upstream.present(view, instance.map_index))
        if clause is None:
            return Waiting("parents", view)
        if task.trigger_rule == TriggerRule.ALWAYS:
            return Ruled(Ruling.RUN, Reason(Why.RULE, task.trigger_rule.value))
        reason = self._reason(Why.RULE, task.trigger_rule.value, view, instance.map_index, clause)
        return Ruled(clause.ruling, reason)

    def _by_input(self, task: TaskSpec) -> Ruled | Waiting | None:
        """Whatever the rule, a task cannot map over the result of a producer that left none."""
        producers = self.graph.producers[task.task_id]
        unmapped = [each for each in self.upstream.at_index(producers, -1) if each.state in TERMINAL]
        listless = [each for each in unmapped if each.state != TaskState.SUCCESS or each.map_length is None]
        if listless:
            blocking = [each for each in listless if each.state != TaskState.SKIPPED]
            reason = Reason(Why.MAP_INPUT, causes=tuple(map(cause_of, blocking or listless)))
            return Ruled(Ruling.BLOCK if blocking else Ruling.SKIP, reason)
        return (
            Waiting("input", task_ids=producers)
            if any(each in self.upstream.unfinished for each in producers)
            else None
        )

    def _by_scope(self, instance: Instance) -> Waiting | None:
        view = self.upstream.scopes.get(instance.task_id)
        return Waiting("scope", view) if view and self.upstream.present(view, instance.map_index) & _ACTIVE else None

    def _output_length(self, producer: str) -> int | None:
        instances = self.upstream.instances[producer]
        if -1 in instances:
            return instances[-1].map_length if instances[-1].state == TaskState.SUCCESS else None
        return sum(each.has_result for each in instances.values() if each.state != TaskState.REMOVED)

    def _reason(self, why: Why, rule: str | None, view: UpstreamView, map_index: int, clause: Clause) -> Reason:
        """Names the parents of the kinds that made the clause hold, or else all of them."""
        named, total = self.upstream.find(view, map_index, int(clause.some) or ~0)
        return Reason(why, rule, tuple(map(cause_of, named)), total - len(named))


def cause_of(instance: Instance) -> Cause:
    return Cause(instance.task_id, instance.map_index, instance.state)
