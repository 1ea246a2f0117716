"""Runs the trigger of a deferred task until its first event."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Any

import structlog
from airflow.sdk import serde
from airflow.sdk.exceptions import TaskDeferred
from airflow.sdk.execution_time import task_runner

from verdag.core.model.attempts import Assignment, Fired, Outcome, Report
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.reasons import Why
from verdag.core.model.skip_decisions import Proceed
from verdag.runtime import failures, unstorable
from verdag.runtime.channel import AgentGone
from verdag.runtime.sdk import private_for_tasks
from verdag.runtime.sdk.comms import Comms
from verdag.runtime.task import instances, non_finite, trigger_loop

log = structlog.get_logger(logger_name="trigger")


def defer_if_it_starts_from_trigger(operator: Any, context: Any) -> None:
    """Airflow's scheduler does this without a worker. Here a process does, since templates are user code."""
    if not (operator.start_from_trigger and (start := operator.start_trigger_args)):
        return
    arguments = dict(start.trigger_kwargs or {})
    for name in arguments.keys() & set(operator.template_fields):
        arguments[name] = operator.render_template(arguments[name], context)
    trigger: Any = _Named(start.trigger_cls, arguments)
    # As in Airflow, this is the only deferral that `execution_timeout` bounds.
    timeouts = [each for each in (start.timeout, operator.execution_timeout or None) if each is not None]
    timeout = min(timeouts, default=None)
    raise TaskDeferred(trigger=trigger, method_name=start.next_method, kwargs=start.next_kwargs, timeout=timeout)


class _Named:
    def __init__(self, classpath: str, arguments: dict[str, Any]) -> None:
        self._serialized = classpath, arguments

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return self._serialized


async def watch(assignment: Assignment, deferral: Deferral, comms: Comms) -> None:
    try:
        await trigger_loop.let_it_call_synchronous_code()
        trigger = _build(assignment, deferral)
        event = await _first_event(trigger)
        log.info("The trigger fired")
        comms.channel.send(_outcome(assignment, deferral, trigger, event))
    except (AgentGone, asyncio.CancelledError) as error:
        if isinstance(error, AgentGone) or trigger_loop.is_cancelled():
            raise
        comms.channel.send(_failure(assignment, error))
    except BaseException as error:
        comms.channel.send(_failure(assignment, error))


def _failure(assignment: Assignment, error: BaseException) -> Fired:
    log.error("The trigger failed", exc_info=error)
    headline = failures.headline(error)
    return Fired(assignment.token, Resumption("__fail__", {"error": f"Trigger failure: {headline}"}), headline)


def _build(assignment: Assignment, deferral: Deferral) -> Any:
    trigger_loop.enter_project(assignment.code, assignment, stored=not deferral.is_airflows)
    kind = trigger_loop.trigger_class(assignment.code, deferral.classpath)
    arguments: Any = serde.deserialize(non_finite.unwrapped(deferral.trigger_kwargs or {}))
    trigger = kind(**arguments)
    trigger.task_instance = instances.task_instance(assignment, None)
    if private_for_tasks.TRIGGERS_INSTANCE.expected:
        private_for_tasks.TRIGGERS_INSTANCE.get().set(trigger.task_instance)
    trigger.trigger_id = trigger.task_instance.id.int >> 97
    trigger.timeout_after = deferral.timeout and datetime.now(UTC) + timedelta(seconds=deferral.timeout)
    return trigger


async def _first_event(trigger: Any) -> Any:
    try:
        events = trigger.run()
        async for event in events:
            return event
        raise RuntimeError("The trigger ended without an event.")
    except asyncio.CancelledError as cancelled:
        # As in Airflow, `on_kill` is for a task that was ended, not for a timeout or a restart.
        timed_out = trigger.timeout_after and trigger.timeout_after < datetime.now(UTC) + timedelta(seconds=1)
        if trigger_loop.FOR_GOOD in cancelled.args and not timed_out:
            await trigger_loop.quietly(trigger.on_kill())
        raise
    finally:
        await trigger_loop.quietly(trigger.cleanup())


def _outcome(assignment: Assignment, deferral: Deferral, trigger: Any, event: Any) -> Fired | Report:
    if not (state := getattr(event, "task_instance_state", None)):
        arguments: Any = serde.deserialize(non_finite.unwrapped(deferral.next_kwargs or {}))
        next_kwargs = serde.serialize({**arguments, "event": event.payload})
        unstorable.check("The trigger's event", next_kwargs)
        return Fired(assignment.token, Resumption(deferral.next_method, non_finite.wrapped(next_kwargs)))
    outcome, ti = Outcome(state.value), trigger.task_instance
    retried = outcome is Outcome.FAILED and assignment.try_number <= assignment.max_tries
    xcoms = {} if retried else event.xcoms or {}
    for key, value in xcoms.items():
        place = {"dag_id": ti.dag_id, "run_id": ti.run_id, "task_id": ti.task_id, "map_index": ti.map_index}
        task_runner.XCom.set(key, value, **place)  # type: ignore[attr-defined]
    result, succeeded = xcoms.get("return_value"), outcome is Outcome.SUCCESS
    return Report(
        token=assignment.token,
        outcome=outcome,
        why=Why.TRIGGER_FAILED if outcome is Outcome.FAILED else None,
        detail=None if succeeded else f"{type(trigger).__name__} ended the task",
        callbacks_pending=outcome is not Outcome.SKIPPED,
        skip_decision=Proceed() if succeeded and assignment.can_skip_others else None,
        has_result=result is not None,
        map_length=len(result) if isinstance(result, list | dict) else None,
    )
