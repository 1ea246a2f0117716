"""Runs the triggers of deferred tasks, all on one event loop."""

import asyncio
import io
import os
import pkgutil
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NoReturn

import structlog
from airflow.sdk import serde
from airflow.sdk.exceptions import TaskDeferred
from airflow.sdk.execution_time import task_runner

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment, Fired, Outcome, Report
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.ports import Message
from verdag.core.model.reasons import Why
from verdag.core.model.skip_decisions import Proceed
from verdag.extractor.load import module_name
from verdag.extractor.project import enter
from verdag.runtime import failures, forkserver, logs, stored_code, unstorable
from verdag.runtime.channel import AgentGone, Channel
from verdag.runtime.children import DAG_MODULE_PREFIX
from verdag.runtime.compiler.load import load_file
from verdag.runtime.compiler.project import names_of, project_of
from verdag.runtime.sdk import private_for_tasks, xcom_backend
from verdag.runtime.sdk.comms import Comms, Question, as_request
from verdag.runtime.task import instances, non_finite

CLEANUP_SECONDS = 30.0
_FOR_GOOD = "for good"

log = structlog.get_logger(logger_name="trigger")
_token: ContextVar[str | None] = ContextVar("token", default=None)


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


class _SharedComms(Comms):
    """Many requests can be open at once. One thread reads the channel, so even the loop's thread may wait."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
        self.open: dict[int | None, Future[Message | None]] = {}

    def _can_exchange(self) -> bool:
        return True

    def _asking(self, msg: Any, number: int | None) -> wire.Ask:
        return wire.Ask(as_request(msg), number, _token.get())

    def _exchange(self, question: Question) -> Message | None:
        answer = self.open[question.number] = Future()
        self.channel.send(question)
        return answer.result()


class _ToOwnLog(io.TextIOBase):
    """What a trigger prints belongs in the log of its task."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def write(self, text: str) -> int:
        self.write_bytes(failures.storable(text).encode())
        return len(text)

    def write_bytes(self, lines: bytes) -> None:
        if token := _token.get():
            self._channel.send(wire.Logged(token, lines))


def serve(channel: Channel, first: wire.RunTrigger) -> NoReturn:
    comms = _SharedComms(channel)
    comms.install()
    sys.stdout = sys.stderr = output = _ToOwnLog(channel)
    logs.write = output.write_bytes
    loop = asyncio.new_event_loop()
    running: dict[str, asyncio.Task[None]] = {}

    def handle(order: wire.Order) -> None:
        if isinstance(order, wire.RunTrigger):
            token = order.assignment.token
            running[token] = loop.create_task(_watch(order.assignment, order.deferral, comms))
            running[token].add_done_callback(lambda _: ended(token))
        elif isinstance(order, wire.CancelTrigger) and order.token in running:
            running[order.token].cancel(_FOR_GOOD if order.for_good else None)

    def ended(token: str) -> None:
        running.pop(token, None)
        channel.send(wire.Done(token=token))

    def read() -> None:
        with suppress(AgentGone):
            while True:
                if isinstance(order := channel.receive(), wire.Answer):
                    comms.open.pop(order.number).set_result(order.body)
                else:
                    loop.call_soon_threadsafe(handle, order)
        forkserver.end_with_descendants()

    loop.call_soon(handle, first)
    threading.Thread(target=read, name="verdag-channel", daemon=True).start()
    loop.run_forever()
    os._exit(1)  # a trigger stopped the loop


async def _watch(assignment: Assignment, deferral: Deferral, comms: Comms) -> None:
    _token.set(assignment.token)
    try:
        await _let_it_call_synchronous_code()
        trigger = _build(assignment, deferral)
        event = await _first_event(trigger)
        log.info("The trigger fired")
        comms.channel.send(_outcome(assignment, deferral, trigger, event))
    except (AgentGone, asyncio.CancelledError) as error:
        if isinstance(error, AgentGone) or _is_cancelled():
            raise
        comms.channel.send(_failure(assignment, error))
    except BaseException as error:
        comms.channel.send(_failure(assignment, error))


def _is_cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


async def _let_it_call_synchronous_code() -> None:
    """As in Airflow, where `Connection.get` on the loop goes through greenback."""
    import greenback

    await greenback.ensure_portal()


def _failure(assignment: Assignment, error: BaseException) -> Fired:
    log.error("The trigger failed", exc_info=error)
    headline = failures.headline(error)
    return Fired(assignment.token, Resumption("__fail__", {"error": f"Trigger failure: {headline}"}), headline)


def _build(assignment: Assignment, deferral: Deferral) -> Any:
    code = assignment.code
    project = project_of(Path(code.root), code.file, code.layout)
    if not deferral.is_airflows:
        stored_code.use(code, names_of(project), assignment)
    enter(project)
    if code.file not in _entered:
        xcom_backend.install()
        _entered.add(code.file)
    module, _, name = deferral.classpath.rpartition(".")
    if module.startswith(DAG_MODULE_PREFIX):  # the class is in the DAG file
        module = module_name(project.root / code.file)  # the name follows the path, which a worker has elsewhere
        if module not in sys.modules:
            load_file(project, code.file)
    arguments: Any = serde.deserialize(non_finite.unwrapped(deferral.trigger_kwargs or {}))
    trigger = pkgutil.resolve_name(f"{module}:{name}")(**arguments)
    trigger.task_instance = instances.task_instance(assignment, None)
    if private_for_tasks.TRIGGERS_INSTANCE.expected:
        private_for_tasks.TRIGGERS_INSTANCE.get().set(trigger.task_instance)
    trigger.trigger_id = trigger.task_instance.id.int >> 97
    trigger.timeout_after = deferral.timeout and datetime.now(UTC) + timedelta(seconds=deferral.timeout)
    return trigger


_entered: set[str] = set()


async def _first_event(trigger: Any) -> Any:
    try:
        events = trigger.run()
        async for event in events:
            return event
        raise RuntimeError("The trigger ended without an event.")
    except asyncio.CancelledError as cancelled:
        # As in Airflow, `on_kill` is for a task that was ended, not for a timeout or a restart.
        timed_out = trigger.timeout_after and trigger.timeout_after < datetime.now(UTC) + timedelta(seconds=1)
        if _FOR_GOOD in cancelled.args and not timed_out:
            await _quietly(trigger.on_kill())
        raise
    finally:
        await _quietly(trigger.cleanup())


async def _quietly(tidying: Any) -> None:
    try:
        async with asyncio.timeout(CLEANUP_SECONDS):
            await tidying
    except Exception:
        log.exception("The trigger could not clean up")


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
