"""What keeps a task instance from being queued, under the names that Airflow gives its checks."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from verdag.core.model.dates import utc_text
from verdag.core.model.instances import Instance
from verdag.core.model.policies import mutated
from verdag.core.model.reasons import Why
from verdag.core.model.runs import Run
from verdag.core.model.states import HOLDS_SLOT, RULED_OUT, TERMINAL, RunState, TaskState
from verdag.core.planner.checks import Check
from verdag.core.planner.concurrency import limit_on
from verdag.reports.explain import Explanation, progress

_RULE, _SKIPPED, _MAPPED = "Trigger Rule", "Not Previously Skipped", "Mapped dependencies have succeeded"
_OF_CHECK = {Check.MAP_INPUT: _MAPPED, Check.CLEARED_BRANCH: _SKIPPED}
_OF_REASON = {
    Why.RULE: _RULE,
    Why.SETUP: _RULE,
    Why.BRANCH: _SKIPPED,
    Why.SHORT_CIRCUIT: _SKIPPED,
    Why.SKIPPED_BY_TASK: _SKIPPED,
    Why.MAP_INPUT: _MAPPED,
    Why.OUTSIDE_DATES: "Logical Date",
}
_OF_STATE = {
    TaskState.RUNNING: "Task Instance Not Running",
    TaskState.UP_FOR_RETRY: "Not In Retry Period",
    TaskState.UP_FOR_RESCHEDULE: "Ready To Reschedule",
}

FailedDep = tuple[str, str]  # the check's name, and why it fails


def failed_deps(
    explained: Explanation, run: Run, instance: Instance, now: datetime, *, is_paused: bool
) -> Iterator[FailedDep]:
    """As on Airflow, only a `scheduled` instance can have none."""
    if is_paused:
        yield "Dag Not Paused", f"`{run.dag_id}` is paused"
    if run.state != RunState.RUNNING:
        waits = explained.around.run_waits_for
        yield "Dagrun Running", f"the run is in the state '{run.state}'" + (f", and waits for {waits}" if waits else "")
    elif explained.around.run_waits_for and not is_paused:
        yield "Dagrun Running", f"the run waits for {explained.around.run_waits_for}"
    if run.logical_date and run.logical_date > now and not run.standalone:
        yield "Logical Date", f"{utc_text(run.logical_date)} lies in the future"
    yield from _of_other_tasks(explained, instance)
    if name := _OF_STATE.get(instance.state):
        yield name, progress(instance)
    if instance.state not in TERMINAL | HOLDS_SLOT and instance.task_id in explained.graph.tasks:
        yield from ((name, f"it waits for {limit}") for name, limit in _limits(explained, instance) if limit)
    if instance.state != TaskState.SCHEDULED:
        state = None if instance.state == TaskState.NONE else instance.state
        yield "Task Instance State", f"it is in the state '{state}', and only a scheduled task is queued"


def _of_other_tasks(explained: Explanation, instance: Instance) -> Iterator[FailedDep]:
    if instance.state == TaskState.NONE:
        if awaited := explained.awaited(instance):
            yield _OF_CHECK.get(awaited[0], _RULE), f"it {explained.waiting(instance)}"
        if past := explained.around.past.get(instance.task_id):
            yield "Previous Dagrun State", f"it waits for {past}"
    elif instance.state in RULED_OUT and instance.reason and (name := _OF_REASON.get(instance.reason.why)):
        yield name, explained.sentence(instance)


def _limits(explained: Explanation, instance: Instance) -> Iterator[tuple[str, str | None]]:
    """The scheduler stops at the first limit. To hear of each, the others are lifted in turn."""
    spec, usage = explained.spec, explained.around.usage
    task = mutated(explained.graph.tasks[instance.task_id], instance.mutation)
    in_flight, away, resumes = explained.in_flight, explained.away[task.task_id], instance.resumption is not None
    any_spec = replace(spec, max_active_tasks=None)
    any_task = replace(task, max_active_tis_per_dag=None, max_active_tis_per_dagrun=None)
    of_pool = limit_on(any_spec, any_task, in_flight, usage)
    of_task = limit_on(any_spec, task, in_flight, None if of_pool else usage, away=away, resumes=resumes)
    yield "Task Instance Slots Available", limit_on(spec, any_task, in_flight, None)
    yield "Cluster Policy", explained.awaited_policy if instance.state == TaskState.SCHEDULED else None
    yield "Task Concurrency", of_task
    yield "Pool Slots Available", of_pool
