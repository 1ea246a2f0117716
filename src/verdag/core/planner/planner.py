"""Carries a run from its stored rows to the next point at which it has to wait.

Tell a planner what happened with `move`, then call `plan`. It looks only at the instances that the
change touched, parents before children, so one call settles every consequence. A new planner on
the same rows comes to the same result: it holds nothing that they do not.
"""

import heapq
from collections.abc import Iterable, Set
from datetime import datetime
from typing import Any

from verdag.core.model import limits
from verdag.core.model.changes import Changes
from verdag.core.model.instances import AFTER_ATTEMPT, AFTER_CLEAR, Instance, first_instances
from verdag.core.model.reasons import Reason, Why
from verdag.core.model.spec import TaskSpec
from verdag.core.model.states import BROKEN, TERMINAL, Actor, RunState, RunStatePolicy, TaskState
from verdag.core.planner.checks import Check
from verdag.core.planner.graph import Graph
from verdag.core.planner.readiness import Readiness, Ruled, Waiting, cause_of
from verdag.core.planner.rules import Ruling
from verdag.core.planner.skips import Skips
from verdag.core.planner.upstream_counts import EVERY_INDEX, UpstreamCounts

_STATE_FOR = {Ruling.SKIP: TaskState.SKIPPED, Ruling.BLOCK: TaskState.UPSTREAM_FAILED}


class Planner:
    def __init__(
        self,
        graph: Graph,
        instances: Iterable[Instance] = (),
        *,
        logical_date: datetime | None = None,
        max_map_length: int = limits.MAP_LENGTH,
        resumed: bool = False,
    ) -> None:
        """The instances are changed in place; a task that has none gets those of a new run.

        `resumed` says that `fail_fast` has already acted on the failures among them, as it has in stored rows.
        """
        self.graph = graph
        self.max_map_length = max_map_length
        self.changes = Changes()
        self._queue: list[int] = []  # ranks of the tasks in `_touched`, as a heap
        self._touched: dict[str, set[int]] = {}
        self._stopped: list[str] = []
        self._held: Set[str] = frozenset()
        self._sized: set[str] = set()  # mapped tasks whose instances match their list
        self._awaiting: dict[str, set[str]] = {}  # for a branch, the cleared tasks that wait for its skip decision
        self._failures: list[Instance] = []  # those that `fail_fast` has yet to act on
        self.upstream = UpstreamCounts(graph, instances, self._touch)
        self._skips = Skips(self.upstream)
        self._readiness = Readiness(self.upstream, self._skips, logical_date)
        for task in graph.spec.tasks:
            self._take_stock(task)
        if resumed:
            self._failures.clear()

    @property
    def instances(self) -> list[Instance]:
        return list(self.upstream)

    def instance(self, task_id: str, map_index: int = -1) -> Instance:
        return self.upstream.instances[task_id][map_index]

    def take_changes(self) -> Changes:
        """All that has changed since the last call, to be stored."""
        changes, self.changes = self.changes, Changes()
        return changes

    def take_stopped(self) -> list[str]:
        """The tokens of the attempts that planning has ended since the last call."""
        stopped, self._stopped = self._stopped, []
        return stopped

    def move(self, instance: Instance, actor: Actor, state: TaskState, **fields: Any) -> None:
        before = self.upstream.kinds(instance)
        self.changes.move(instance, actor, state, **fields)
        self.upstream.recount(instance, before, self.upstream.kinds(instance))
        if state in TERMINAL:
            self._instance_ended(instance)
            if instance.task_id not in self.upstream.unfinished:
                self._task_ended(instance.task_id)

    def hold(self, task_ids: Set[str]) -> None:
        """Exactly these tasks wait for an earlier run, by `depends_on_past`."""
        for released in self._held - task_ids:
            self._touch(released, EVERY_INDEX)
        self._held = task_ids

    def plan(self, now: datetime) -> list[Instance]:
        """Makes every transition that is due, and returns the instances that became `scheduled`."""
        scheduled: list[Instance] = []
        self._fail_fast(now)
        self._overwrite(now)
        while self._queue:
            task = self.graph.tasks[self.graph.order[heapq.heappop(self._queue)]]
            for instance in self._undecided(task, now):
                self._decide(task, instance, now)
                if instance.state == TaskState.SCHEDULED:
                    scheduled.append(instance)
            self._fail_fast(now)
        return [instance for instance in scheduled if instance.state == TaskState.SCHEDULED]

    def time_out(self, now: datetime) -> None:
        """The run passed its `dagrun_timeout`."""
        for instance in self._unfinished(self.upstream.unfinished):
            self._end(instance, TaskState.SKIPPED, Reason(Why.RUN_TIMEOUT), now)

    def run_state(self, policy: RunStatePolicy = RunStatePolicy.LEAVES) -> RunState:
        if self.upstream.unfinished:
            return RunState.RUNNING
        counted = self.graph.order if policy == RunStatePolicy.ALL_TASKS else self.graph.leaves
        broken = any(instance.state in BROKEN for instance in self.upstream.of_tasks(counted))
        return RunState.FAILED if broken else RunState.SUCCESS

    def waits_for(self, instance: Instance) -> tuple[Check, list[Instance], int] | None:
        """The check that keeps an instance in `none`, the first few that it waits for, and how many."""
        wait = self._readiness.decide(instance)
        return (wait.on, *self._readiness.awaited(wait, instance.map_index)) if isinstance(wait, Waiting) else None

    def _take_stock(self, task: TaskSpec) -> None:
        if not self.upstream.instances[task.task_id]:
            for instance in first_instances(task):
                self._add(instance)
        for instance in self.upstream.instances[task.task_id].values():
            if instance.state in TERMINAL:
                self._instance_ended(instance)
        if task.task_id not in self.upstream.unfinished:
            self._task_ended(task.task_id)
        self._touch(task.task_id, EVERY_INDEX)

    def _touch(self, task_id: str, map_index: int) -> None:
        if task_id not in self._touched:
            self._touched[task_id] = set()
            heapq.heappush(self._queue, self.graph.rank[task_id])
        self._touched[task_id].add(map_index)

    def _instance_ended(self, instance: Instance) -> None:
        if self.graph.tasks[instance.task_id].branch:
            self._skips.instance_ended(instance)
            self._wake_awaiting(instance.task_id)
        fails_fast = instance.state == TaskState.FAILED and self.graph.spec.fail_fast
        if fails_fast and not (instance.reason and instance.reason.why == Why.FAIL_FAST):
            self._failures.append(instance)

    def _wake_awaiting(self, branch_id: str) -> None:
        for waiting in self._awaiting.pop(branch_id, ()):
            self._touch(waiting, EVERY_INDEX)

    def _task_ended(self, task_id: str) -> None:
        if self.graph.tasks[task_id].branch:
            self._skips.task_ended(task_id)
        for consumer in self.graph.consumers[task_id]:
            self._sized.discard(consumer)
            self._touch(consumer, EVERY_INDEX)

    def _fail_fast(self, now: datetime) -> None:
        """As in Airflow, a failure spares teardowns, and the other indexes of its own task."""
        if not self._failures:
            return
        failures, self._failures = sorted(self._failures, key=lambda each: each.key), []
        for task_id in list(self.upstream.unfinished):
            failure = next((each for each in failures if each.task_id != task_id), None)
            if failure and self.graph.tasks[task_id].role != "teardown":
                reason = Reason(Why.FAIL_FAST, causes=(cause_of(failure),))
                for instance in self._unfinished([task_id]):
                    state = TaskState.FAILED if instance.state == TaskState.RUNNING else TaskState.SKIPPED
                    self._end(instance, state, reason, now)

    def _overwrite(self, now: datetime) -> None:
        """Only on Airflow, where a skip is written without regard to the transitions that the engine allows."""
        for instance, reason in self._skips.take_overwritten():
            before = self.upstream.kinds(instance)
            self.changes.set(instance, state=TaskState.SKIPPED, reason=reason, end_date=now)
            self.upstream.recount(instance, before, self.upstream.kinds(instance))
            if instance.task_id not in self.upstream.unfinished:
                self._task_ended(instance.task_id)

    def _unfinished(self, task_ids: Iterable[str]) -> list[Instance]:
        return [each for each in self.upstream.of_tasks(task_ids) if each.state not in TERMINAL]

    def _undecided(self, task: TaskSpec, now: datetime) -> list[Instance]:
        """The touched instances of a task that are in `none`, after its number of instances has been put right."""
        instances = self.upstream.instances[task.task_id]
        if task.task_id in self.upstream.unfinished and (task.mapping or -1 not in instances):
            self._keep_in_step(task, now)
        indexes = self._touched.pop(task.task_id)
        if EVERY_INDEX in indexes:
            indexes = set(instances)
        touched = (instances.get(index) for index in sorted(indexes))
        return [instance for instance in touched if instance and instance.state == TaskState.NONE]

    def _keep_in_step(self, task: TaskSpec, now: datetime) -> None:
        """Expands along with the task's group, and follows a list that a clear has made longer or shorter."""
        if task.task_id in self._sized:
            return
        group_has_expanded = any(map(self.upstream.is_expanded, self.upstream.parents[task.task_id].aligned))
        group_has_expanded &= task.task_id not in self.graph.judged_unexpanded
        if not (group_has_expanded or self.upstream.is_expanded(task.task_id)):
            return
        if any(each.state == TaskState.NONE for each in self.upstream.instances[task.task_id].values()):
            length = self._readiness.length(task)
            if task.mapping is None:  # it was mapped in an earlier version
                self._resize(task, range(-1, 0), now)
            elif length == 0 and self.upstream.is_expanded(task.task_id):
                self._collapse(task, now)
            elif length and length <= self.max_map_length:
                self._resize(task, range(length), now)

    def _collapse(self, task: TaskSpec, now: datetime) -> None:
        """A list that a clear has emptied leaves its task unexpanded, as on a first run."""
        indexes = list(self.upstream.instances[task.task_id].values())
        self._resize(task, range(-1, 0), now)
        for instance in indexes:
            before = self.upstream.kinds(instance)
            self.changes.set(instance, reason=Reason(Why.EMPTY_MAP))
            self.upstream.recount(instance, before, self.upstream.kinds(instance))

    def _resize(self, task: TaskSpec, indexes: range, now: datetime) -> None:
        instances = self.upstream.instances[task.task_id]
        for index in indexes:
            if index not in instances:
                self._add(Instance(task_id=task.task_id, map_index=index, max_tries=task.retries))
            elif instances[index].state == TaskState.REMOVED:
                self.move(instances[index], Actor.PLANNER, TaskState.NONE, reason=Reason(Why.LONGER_MAP), **AFTER_CLEAR)
        for instance in [each for index, each in instances.items() if index not in indexes]:
            if instance.map_index == -1:
                self.changes.drop(instance)
                self.upstream.drop(instance)
                self._wake_awaiting(task.task_id)
            elif instance.state != TaskState.REMOVED:
                self._end(instance, TaskState.REMOVED, Reason(Why.SHORTER_MAP), now)
        self._sized.add(task.task_id)
        self._touch(task.task_id, EVERY_INDEX)

    def _add(self, instance: Instance) -> None:
        self.changes.add(instance)
        self.upstream.add(instance)

    def _decide(self, task: TaskSpec, instance: Instance, now: datetime) -> None:
        ruled = self._readiness.decide(instance)
        if isinstance(ruled, Waiting):
            for branch in ruled.task_ids if ruled.on == Check.CLEARED_BRANCH else ():
                self._awaiting.setdefault(branch, set()).add(task.task_id)
        elif task.task_id in self._held and _past_comes_first(task, ruled):
            return
        elif ruled.ruling != Ruling.RUN:
            self._end(instance, _STATE_FOR[ruled.ruling], ruled.reason, now)
        elif task.mapping and instance.map_index == -1:
            self._expand(task, instance, now)
        elif task.type == "empty":
            self._end(instance, TaskState.SUCCESS, ruled.reason, now, try_number=instance.try_number + 1)
        else:
            fields = {"reason": ruled.reason, "try_number": instance.try_number + 1, "scheduled_at": now}
            self.move(instance, Actor.PLANNER, TaskState.SCHEDULED, **fields)

    def _expand(self, task: TaskSpec, unexpanded: Instance, now: datetime) -> None:
        length = self._readiness.length(task)
        if not length:
            self._end(unexpanded, TaskState.SKIPPED, Reason(Why.EMPTY_MAP), now)
        elif length > self.max_map_length:
            self._end(unexpanded, TaskState.FAILED, too_long(length, self.max_map_length), now)
        else:
            self._resize(task, range(length), now)

    def _end(self, instance: Instance, state: TaskState, reason: Reason, now: datetime, **fields: Any) -> None:
        if instance.token:
            self._stopped.append(instance.token)
        if instance.state != TaskState.NONE:
            fields.update(AFTER_ATTEMPT)
        start_date = instance.start_date or now
        self.move(instance, Actor.PLANNER, state, reason=reason, start_date=start_date, end_date=now, **fields)


def too_long(length: int, limit: int) -> Reason:
    detail = f"{length:,} items, and the limit is {limit:,}. Map over batches, or raise VERDAG_MAX_MAP_LENGTH."
    return Reason(Why.MAP_TOO_LONG, detail=detail)


def _past_comes_first(task: TaskSpec, ruled: Ruled) -> bool:
    skip_waits = task.wait_for_past_depends_before_skipping
    return ruled.ruling == Ruling.RUN or (ruled.ruling == Ruling.SKIP and skip_waits)
