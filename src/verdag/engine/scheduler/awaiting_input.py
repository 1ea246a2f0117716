"""An instance that waits for a person: it has no attempt, no trigger and no slot, only a row and perhaps a timer."""

from datetime import datetime

from sqlalchemy import Connection

from verdag.core.model.hitl import Answer
from verdag.core.model.instances import Instance
from verdag.core.model.reasons import Reason, Why
from verdag.core.model.states import TaskState
from verdag.engine.dagruns.answers import resumed_with, with_answer
from verdag.engine.scheduler.active_run import ActiveRun
from verdag.engine.store import hitl


def parked(tx: Connection, active: ActiveRun, instance: Instance, now: datetime) -> None:
    """The answer may have come already, while the attempt that asked was still calling its notifiers."""
    detail = hitl.find_detail(tx, hitl.latest_try(active.run.key, instance))
    if detail and detail.answer:
        active.move(instance, TaskState.SCHEDULED, **resumed_with(instance, detail.answer, now))
    elif detail:
        active.planner.changes.set(instance, reason=Reason(Why.AWAITING_INPUT, detail=detail.request.headline))


def time_is_up(tx: Connection, active: ActiveRun, instance: Instance, now: datetime) -> None:
    """The defaults become the answer. Without any, the task goes on only to raise its own error."""
    of = hitl.latest_try(active.run.key, instance)
    detail = hitl.find_detail(tx, of)
    if not detail or (request := detail.request).defaults is None:
        active.move(instance, TaskState.SCHEDULED, **resumed_with(instance, None, now))
        return
    answer = Answer(
        subject=request.subject,
        chosen_options=request.defaults,
        params_input=request.default_input,
        responded_by=None,
        responded_at=now,
    )
    hitl.save_answer(tx, of, answer)
    fields = resumed_with(instance, answer, now)
    active.move(instance, TaskState.SCHEDULED, answers=with_answer(instance, answer), **fields)
