"""Decides one instance that is still `none`, by `checks.ORDER`. It reads the upstream counts and changes nothing."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from verdag.core.model.instances import Instance
from verdag.core.model.reasons import NAMED_PARENTS, Cause, Reason, Why
from verdag.core.model.spec import TaskSpec, TriggerRule, length_of
from verdag.core.model.states import TERMINAL, TaskState
from verdag.core.planner import rules
from verdag.core.planner.checks import WAIT, Check, outside_dates, rule_of
from verdag.core.planner.rules import Clause, Ruling
from verdag.core.planner.skips import Skips
from verdag.core.planner.upstream_counts import UpstreamCounts, UpstreamView

_ACTIVE = int(rules.ACTIVE)


class Ruled(NamedTuple):
    ruling: Ruling
    reason: Reason


class Waiting(NamedTuple):
    on: Check
    view: UpstreamView | None = None
    task_ids: Iterable[str] = ()
    ruling: None = WAIT


_Answer = Ruled | Waiting | None  # of one check; None lets the instance run, and gives no reason
_NO_PARENTS = Ruled(Ruling.RUN, Reason(Why.NO_PARENTS))
_UNSEEN = "this Airflow judges it before it expands, when it sees no parent that has expanded"


class Readiness:
    def __init__(self, upstream: UpstreamCounts, skips: Skips, logical_date: datetime | None) -> None:
        self.upstream, self.graph, self.skips = upstream, upstream.graph, skips
        self.logical_date = logical_date

    def decide(self, instance: Instance) -> Ruled | Waiting:
        task = self.graph.tasks[instance.task_id]
        answers: dict[Check, _Answer] = {}
        for check, ruling, _ in self.graph.steps[instance.task_id]:
            if check not in answers:
                answers[check] = _ASK[check](self, check, instance, task)
            if (answer := answers[check]) and answer.ruling is ruling:
                return answer
        return answers.get(Check.TRIGGER_RULE) or _NO_PARENTS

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

    def _by_skip_decision(self, check: Check, instance: Instance, task: TaskSpec) -> _Answer:
        reason = self.skips.reason_for(instance)
        return Ruled(Ruling.SKIP, reason) if reason else None

    def _by_dates(self, check: Check, instance: Instance, task: TaskSpec) -> _Answer:
        return Ruled(Ruling.SKIP, Reason(Why.OUTSIDE_DATES)) if outside_dates(task, self.logical_date) else None

    def _by_cleared_branch(self, check: Check, instance: Instance, task: TaskSpec) -> _Answer:
        if instance.reason is None or instance.reason.why != Why.CLEARED:
            return None
        causes = instance.reason.causes
        branches = (self.upstream.instances.get(cause.task_id, {}).get(cause.map_index) for cause in causes)
        unfinished = (branch.task_id for branch in branches if branch and branch.state not in TERMINAL)
        # In a later version that task may no longer be a branch, or may itself wait for this one.
        rank = self.graph.rank
        undecided = [each for each in unfinished if self.graph.tasks[each].branch and rank[each] < rank[task.task_id]]
        return Waiting(check, task_ids=undecided) if undecided else None

    def _by_trigger_rule(self, check: Check, instance: Instance, task: TaskSpec) -> _Answer:
        view, clause = self._deciding(check, instance, task)
        if task.task_id in self.graph.judged_unexpanded:
            present = self.upstream.present(view, instance.map_index)
            unseen = Reason(Why.RULE, task.trigger_rule.value, detail=_UNSEEN)
            if task.task_id in self.graph.expands_skipped:
                if instance.map_index >= 0:
                    return Ruled(Ruling.SKIP, unseen)
                clause = rules.first_clause(TriggerRule.NONE_FAILED, present)
            elif not present and (clause := rules.first_clause(task.trigger_rule, present)):
                return Ruled(clause.ruling, unseen)
        if clause is None:
            return Waiting(check, view)
        if task.trigger_rule == TriggerRule.ALWAYS:
            return Ruled(Ruling.RUN, Reason(Why.RULE, task.trigger_rule.value))
        return Ruled(clause.ruling, self._reason(Why.RULE, task.trigger_rule.value, view, instance.map_index, clause))

    def _by_setup_or_teardown(self, check: Check, instance: Instance, task: TaskSpec) -> _Answer:
        view, clause = self._deciding(check, instance, task)
        if clause is None:
            return Waiting(check, view)
        if clause.ruling == Ruling.RUN:
            return None
        return Ruled(clause.ruling, self._reason(Why.SETUP, None, view, instance.map_index, clause))

    def _by_map_input(self, check: Check, instance: Instance, task: TaskSpec) -> _Answer:
        producers = self.graph.producers[task.task_id]
        unexpanded = [(each, _kind_as_producer(each)) for each in self.upstream.at_index(producers, -1)]
        present = _ACTIVE if any(each in self.upstream.unfinished for each in producers) else 0
        for _, kind in unexpanded:
            present |= kind
        clause = rules.deciding_clause(rule_of(check, task), present)
        if clause is None:
            return Waiting(check, task_ids=producers)
        if clause.ruling == Ruling.RUN:
            return None
        causes = tuple(cause_of(each) for each, kind in unexpanded if kind & clause.some)
        return Ruled(clause.ruling, Reason(Why.MAP_INPUT, causes=causes))

    def _deciding(self, check: Check, instance: Instance, task: TaskSpec) -> tuple[UpstreamView, Clause | None]:
        view = self.upstream.views[check][task.task_id]
        return view, rules.deciding_clause(rule_of(check, task), self.upstream.present(view, instance.map_index))

    def _output_length(self, producer: str) -> int | None:
        instances = self.upstream.instances[producer]
        if -1 in instances:
            return instances[-1].map_length if instances[-1].state == TaskState.SUCCESS else None
        return sum(each.has_result for each in instances.values() if each.state != TaskState.REMOVED)

    def _reason(self, why: Why, rule: str | None, view: UpstreamView, map_index: int, clause: Clause) -> Reason:
        """Names the parents of the kinds that made the clause hold, or else all of them."""
        named, total = self.upstream.find(view, map_index, int(clause.some) or ~0)
        return Reason(why, rule, tuple(map(cause_of, named)), total - len(named))


_ASK: dict[Check, Callable[[Readiness, Check, Instance, TaskSpec], _Answer]] = {
    Check.SKIP_DECISION: Readiness._by_skip_decision,
    Check.DATES: Readiness._by_dates,
    Check.CLEARED_BRANCH: Readiness._by_cleared_branch,
    Check.SETUPS: Readiness._by_setup_or_teardown,
    Check.TRIGGER_RULE: Readiness._by_trigger_rule,
    Check.MAP_INPUT: Readiness._by_map_input,
    Check.TEARDOWN_SCOPE: Readiness._by_setup_or_teardown,
}


def _kind_as_producer(instance: Instance) -> int:
    """One that was removed, or succeeded and left no list, is as good as failed."""
    no_list = instance.state == TaskState.SUCCESS and instance.map_length is None
    return rules.kinds_of(TaskState.FAILED if no_list or instance.state == TaskState.REMOVED else instance.state)


def cause_of(instance: Instance) -> Cause:
    return Cause(instance.task_id, instance.map_index, instance.state)
