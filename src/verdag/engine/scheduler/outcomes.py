"""What each event, and each timer, does to the instance that it concerns."""

import logging
import secrets
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from verdag.core.model import limits
from verdag.core.model.attempts import Event, Fired, Lost, Outcome, Report, Started
from verdag.core.model.instances import AFTER_ATTEMPT, TRIGGER_TIMED_OUT, Instance, Resumption
from verdag.core.model.reasons import Reason, Why, describe, listing
from verdag.core.model.skip_decisions import Follow, Skip, Stop
from verdag.core.model.spec import ShortCircuit, TriggerRule
from verdag.core.model.states import HOLDS_SLOT, TaskState
from verdag.core.planner.planner import too_long
from verdag.core.planner.retries import retry_delay
from verdag.engine.dagruns import EndedTry
from verdag.engine.scheduler.active_run import ActiveRun

log = logging.getLogger(__name__)

MOST_PLACEMENTS = 5
_SUCCEEDED = Reason(Why.SUCCEEDED)
_DECISION_MISSING = (
    "it can skip other tasks, and succeeded without saying which. "
    "Upgrade the worker to this release of Verdag, then clear the task."
)


def new_token() -> str:
    return secrets.token_hex(16)


def apply(active: ActiveRun, instance: Instance, event: Event, at: datetime, *, rerun_lost: bool = False) -> None:
    """The event's token is the instance's. One that does not fit the state is a repeat, and changes nothing."""
    if isinstance(event, Report | Started) and event.at:  # another machine's clock may be off either way
        at = min(at, max(filter(None, [event.at, instance.queued_at, instance.start_date])))
    match event:
        case Report():
            _reported(active, instance, event, at)
        case Started() if instance.state == TaskState.QUEUED:
            where = {"hostname": event.hostname, "pid": event.pid}
            active.move(instance, TaskState.RUNNING, token=event.token, start_date=instance.start_date or at, **where)
        case Fired() if instance.state == TaskState.DEFERRED:
            reason = Reason(Why.TRIGGER_FAILED, detail=event.failure) if event.failure else Reason(Why.TRIGGER_FIRED)
            _resume(active, instance, event.resumption, reason, at)
        case Lost() if instance.state in HOLDS_SLOT:
            _lost(active, instance, event, at, rerun=rerun_lost)


def time_is_up(active: ActiveRun, instance: Instance, now: datetime) -> None:
    if instance.state == TaskState.UP_FOR_RETRY:
        failed = replace(instance, state=TaskState.FAILED)
        active.begin_next_try(instance, failed, now, reason=Reason(Why.RETRY), placements=0)
    elif instance.state == TaskState.UP_FOR_RESCHEDULE:
        active.move(instance, TaskState.SCHEDULED, due_at=None, scheduled_at=now)
    elif instance.state == TaskState.DEFERRED:
        _resume(active, instance, TRIGGER_TIMED_OUT, Reason(Why.TRIGGER_TIMEOUT), now)


def _reported(active: ActiveRun, instance: Instance, report: Report, at: datetime) -> None:
    if report.outcome == Outcome.SUCCESS and (refusal := _refusal(active, instance, report)):
        failure = {"why": refusal.why, "detail": refusal.detail, "retryable": False, "callbacks_pending": True}
        report = replace(report, outcome=Outcome.FAILED, **failure)
    fields: dict[str, Any] = {"start_date": instance.start_date or instance.queued_at}
    if instance.resumption or instance.deferral:
        fields.update(AFTER_ATTEMPT)
    if report.rendered_map_index is not None:
        fields["rendered_map_index"] = report.rendered_map_index

    pausable = instance.state in HOLDS_SLOT
    if report.outcome == Outcome.SUCCESS:
        _succeed(active, instance, report, {**fields, "end_date": at})
    elif report.outcome == Outcome.SKIPPED:
        reason = Reason(Why.SKIPPED_ITSELF, detail=report.detail)
        active.move(instance, TaskState.SKIPPED, reason=reason, end_date=at, has_result=report.has_result, **fields)
    elif report.outcome == Outcome.RESCHEDULED and pausable:
        fields.update(due_at=report.reschedule_at or at, first_poke_at=instance.first_poke_at or fields["start_date"])
        reason, count = Reason(Why.RESCHEDULED), instance.reschedules + 1
        active.move(instance, TaskState.UP_FOR_RESCHEDULE, reason=reason, reschedules=count, placements=0, **fields)
    elif report.outcome == Outcome.DEFERRED and pausable and (deferral := report.deferral):
        fields.update(deferral=deferral, due_at=None if deferral.timeout is None else _after(at, deferral.timeout))
        reason = Reason(Why.DEFERRED, detail=deferral.classpath.rpartition(".")[2])
        active.move(instance, TaskState.DEFERRED, reason=reason, **{**fields, "token": new_token()})
    elif report.outcome == Outcome.AWAITING_INPUT and pausable and report.resumption:
        due_at = None if report.response_timeout is None else _after(at, report.response_timeout)
        fields.update(resumption=report.resumption, due_at=due_at, placements=0)
        active.move(instance, TaskState.AWAITING_INPUT, reason=Reason(Why.AWAITING_INPUT), **fields)
    else:
        _fail(active, instance, report, at, fields)


def _refusal(active: ActiveRun, instance: Instance, report: Report) -> Reason | None:
    """Why a reported success cannot stand. The worker's word is checked against the run's own spec."""
    kind, skip_decision = active.task(instance).branch, report.skip_decision
    if kind and skip_decision is None:
        return Reason(Why.BRANCH_DECISION_MISSING, detail=_DECISION_MISSING)
    if kind and isinstance(skip_decision, Follow | Skip):
        unknown = [task_id for task_id in skip_decision.task_ids if task_id not in active.graph.tasks]
        if unknown:
            return Reason(
                Why.INVALID_BRANCH_DECISION, detail=f"this run's version of the DAG has no {listing(unknown)}"
            )
    if kind and isinstance(skip_decision, Stop) and not isinstance(kind, ShortCircuit):
        return Reason(Why.INVALID_BRANCH_DECISION, detail="it is not a short circuit in this run's version of the DAG")
    if active.graph.consumers[instance.task_id] and (report.map_length or 0) > active.planner.max_map_length:
        return too_long(report.map_length or 0, active.planner.max_map_length)
    return None


def _succeed(active: ActiveRun, instance: Instance, report: Report, fields: dict[str, Any]) -> None:
    task = active.task(instance)
    if task.branch:
        fields["skip_decision"] = report.skip_decision
    elif report.skip_decision is not None:
        log.warning("`%s` cannot skip other tasks, so the decision that it sent is dropped.", instance.label)
    # That a lenient rule let it run is worth more to a reader than that it ran.
    if not (instance.reason and instance.reason.why == Why.RULE and task.trigger_rule != TriggerRule.ALL_SUCCESS):
        fields["reason"] = _SUCCEEDED
    active.move(instance, TaskState.SUCCESS, map_length=report.map_length, has_result=report.has_result, **fields)
    if report.callbacks_pending:  # a trigger ended the task by itself
        active.call_back("task", "success", instance, "success")


def _fail(active: ActiveRun, instance: Instance, report: Report, at: datetime, fields: dict[str, Any]) -> None:
    reason = Reason(report.why or Why.RAISED, detail=report.detail)
    if (
        instance.reason
        and instance.reason.why in (Why.TRIGGER_TIMEOUT, Why.TRIGGER_FAILED)
        and reason.why == Why.RAISED
    ):
        reason = instance.reason
    elif instance.reason and instance.reason.why == Why.UNANSWERED and reason.why == Why.RAISED:
        reason = Reason(Why.TIMED_OUT, detail=describe(instance.reason))
    fields.update(reason=reason, end_date=at, error=report.error and report.error[-limits.ERROR_CHARS :])
    # As on Airflow, listeners do not hear of a task that its trigger ends.
    is_lost = instance.state in HOLDS_SLOT and (report.callbacks_pending or report.why == Why.COULD_NOT_START)
    retries = report.retryable and instance.try_number <= instance.max_tries
    if not retries:
        active.move(instance, TaskState.FAILED, has_result=report.has_result, **fields)
    elif report.retry_delay is not None:
        active.move(instance, TaskState.UP_FOR_RETRY, **{**fields, "due_at": _after(at, report.retry_delay)})
    else:
        due_at = at + retry_delay(active.task(instance), instance, active.run.uid)
        active.move(instance, TaskState.UP_FOR_RETRY, **{**fields, "due_at": due_at})
    if is_lost:
        active.lost_tries.append(EndedTry(replace(instance), describe(reason)))
    if report.callbacks_pending:
        active.call_back("task", "retry" if retries else "failure", instance, describe(reason))


def _resume(active: ActiveRun, instance: Instance, resumption: Resumption, reason: Reason, now: datetime) -> None:
    fields = {**AFTER_ATTEMPT, "resumption": resumption, "scheduled_at": now}
    active.move(instance, TaskState.SCHEDULED, reason=reason, **fields)


def _lost(active: ActiveRun, instance: Instance, lost: Lost, now: datetime, *, rerun: bool) -> None:
    """An attempt that may have done work fails its try. Any other is placed again, a bounded number of times."""
    may_have_begun = lost.why == Why.INTERRUPTED or (
        instance.state == TaskState.RUNNING and lost.why != Why.NEVER_STARTED
    )
    reason, placements = Reason(lost.why, detail=lost.detail), instance.placements + 1
    resumed_by_a_person = active.run.standalone and lost.why == Why.INTERRUPTED
    if not resumed_by_a_person and (placements > MOST_PLACEMENTS or (may_have_begun and not rerun)):
        failure = Report(token=lost.token, outcome=Outcome.FAILED, why=lost.why, detail=lost.detail)
        _reported(active, instance, replace(failure, callbacks_pending=True), now)
    elif instance.state == TaskState.QUEUED or not may_have_begun:
        active.move(instance, TaskState.SCHEDULED, reason=reason, placements=placements)
    else:
        cut_off = replace(instance, state=TaskState.FAILED, reason=reason, end_date=now)
        active.lost_tries.append(EndedTry(replace(cut_off, state=TaskState.UP_FOR_RETRY), describe(reason)))
        active.begin_next_try(
            instance, cut_off, now, reason=reason, placements=placements, max_tries=instance.max_tries + 1
        )


def _after(moment: datetime, seconds: float) -> datetime:
    return moment + timedelta(seconds=min(max(seconds, 0), 1e10))  # beyond that, a date overflows
