"""Which tasks can start while another one is still running. In doubt, a task can."""

from collections.abc import Collection
from functools import cache, reduce
from operator import or_

from verdag.core.model.spec import ShortCircuit, TriggerRule
from verdag.core.planner import rules
from verdag.core.planner.checks import Check, rule_of
from verdag.core.planner.graph import Graph
from verdag.core.planner.skips import within_reach

_ACTIVE, _ANY_END = int(rules.ACTIVE), int(rules.SUCCESS | rules.BROKEN | rules.SKIPPED)
_END_BY = {rules.SKIP: int(rules.SKIPPED), rules.BLOCK: int(rules.UPSTREAM_FAILED), rules.RUN: 0}


class EarlyStarts:
    def __init__(self, graph: Graph, unbroken: Collection[str] = (), unskipped: Collection[str] = ()) -> None:
        """Only those runs count in which no `unbroken` task has broken so far, and no `unskipped` one was skipped."""
        self._graph, self._unbroken, self._unskipped = graph, unbroken, unskipped
        self.reach = {name: within_reach(graph, [name]) for name in graph.order if graph.tasks[name].branch}

    def during(self, running: str, task_ids: Collection[str]) -> list[str]:
        """Those of these tasks whose trigger rule can pass before `running` has ended."""
        graph, rank = self._graph, self._graph.rank.__getitem__
        below = graph.descendants([running], up_to_rank=max(map(rank, task_ids), default=-1))
        # The kinds of state in which each task can have ended by then. ACTIVE says that some of it surely has not.
        ends = dict.fromkeys(self._succeeded_before(running), int(rules.SUCCESS))
        skippable = set[str]().union(*(self.reach[each] for each in self.reach if self._may_stop(each, running, below)))
        started = set[str]()
        for task_id in sorted(below, key=rank):
            is_divided = graph.tasks[running].mapping and not graph.sees_own_index(task_id, running)
            ends[running] = _ACTIVE | (_ANY_END if is_divided else 0)
            own = int(rules.SKIPPED) if task_id in skippable else 0
            for check in (Check.TRIGGER_RULE, Check.SETUPS, Check.MAP_INPUT):
                if above := [ends.get(each) or self._any_end(each) for each in graph.upstream[check].get(task_id, ())]:
                    rulings = _rulings(rule_of(check, graph.tasks[task_id]), reduce(or_, above))
                    own = reduce(or_, map(_END_BY.__getitem__, rulings), own)
                    if check == Check.TRIGGER_RULE and rules.RUN in rulings:
                        started.add(task_id)
                        skippable.update(self.reach.get(task_id, ()))
            ends[task_id] = self._any_end(task_id) if task_id in started else own or _ACTIVE
        return [task_id for task_id in sorted(task_ids) if task_id in started or task_id not in below]

    def _any_end(self, task_id: str) -> int:
        broken, skipped = task_id not in self._unbroken, task_id not in self._unskipped
        return int(rules.SUCCESS) | int(rules.BROKEN) * broken | int(rules.SKIPPED) * skipped

    def _succeeded_before(self, task_id: str) -> set[str]:
        succeeded, frontier = set[str](), [task_id]
        while frontier:
            if (task := self._graph.tasks[frontier.pop()]).trigger_rule == TriggerRule.ALL_SUCCESS:
                frontier += set(task.depends_on) - succeeded
                succeeded.update(task.depends_on)
        return succeeded

    def _may_stop(self, skipper: str, running: str, below: Collection[str]) -> bool:
        """A short circuit that would have skipped the running task was not false."""
        went_on = isinstance(self._graph.tasks[skipper].branch, ShortCircuit) and running in self.reach[skipper]
        return skipper != running and skipper not in below and not went_on


@cache
def _rulings(rule: TriggerRule, possible: int) -> set[rules.Ruling]:
    subsets = [kinds for kinds in range(possible + 1) if not kinds & ~possible]
    views = {kinds | active for kinds in subsets for active in (_ACTIVE, possible & _ACTIVE)}
    return {clause.ruling for seen in views if seen and (clause := rules.first_clause(rule, seen))}
