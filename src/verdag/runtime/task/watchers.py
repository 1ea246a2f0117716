"""Runs the triggers of asset watchers, each again and again, and has each event stored before its trigger goes on."""

import asyncio
import functools
import math
import pickle
import time
import uuid
from typing import Any

import structlog
from airflow.configuration import conf
from airflow.sdk import Asset
from airflow.sdk.execution_time.context import AssetStateStoreAccessors
from pydantic_core import to_jsonable_python

from verdag.core.model import watchers, wire
from verdag.core.model.ports import Message
from verdag.core.model.watchers import TriggerCall, WatchedTrigger, WatcherJob
from verdag.extractor.watchers import stream_key
from verdag.runtime import failures, unstorable
from verdag.runtime.channel import AgentGone
from verdag.runtime.sdk import masking
from verdag.runtime.sdk.comms import Comms, reply_to
from verdag.runtime.task import trigger_loop

log = structlog.get_logger(logger_name="watcher")


async def run(order: wire.RunWatchers, comms: Comms) -> None:
    masking.learn([secret for call in order.calls for secret in call.secrets])
    comms.share_secrets(wait=False)
    each = [_Watcher(order.job, *pair, comms) for pair in zip(order.job.triggers, order.calls, strict=True)]
    # They all begin in one turn of the loop, and so subscribe to their stream before it is opened.
    tasks = [asyncio.create_task(watcher.keep_running()) for watcher in each]
    try:
        await asyncio.wait(tasks)
    except asyncio.CancelledError as cancelled:
        for task in tasks:
            task.cancel(*cancelled.args)
        await asyncio.wait(tasks)
        raise


class _Watcher:
    def __init__(self, job: WatcherJob, watched: WatchedTrigger, call: TriggerCall, comms: Comms) -> None:
        self._job, self._watched, self._call, self._comms = job, watched, call, comms
        self._log = log.bind(watcher=watched.watcher.name)
        self._failures = 0  # in a row
        self._ends_silently = False
        self._is_healthy = False  # as the server has last been told

    async def keep_running(self) -> None:
        await trigger_loop.let_it_call_synchronous_code()
        while True:
            began = time.monotonic()
            lasting = asyncio.create_task(self._note_health(after=watchers.HEALTHY_SECONDS))
            try:
                await self._run_once()
            except BaseException as error:
                if isinstance(error, AgentGone) or trigger_loop.is_cancelled():
                    raise
                lasting.cancel()
                # On a whole second, so that the triggers of a stream that broke subscribe again together.
                again = math.ceil(time.monotonic() + watchers.pause_after(self._failures + 1))
                await self._note_failure(error)
                await asyncio.sleep(again - time.monotonic())
            else:
                if trigger_loop.is_cancelled():  # the trigger has swallowed that
                    return
                await self._note_health()
                await asyncio.sleep(began + watchers.RESTART_SECONDS - time.monotonic())
            finally:
                lasting.cancel()

    async def _run_once(self) -> None:
        trigger = self._build()
        key = stream_key(trigger)
        try:
            if key is None:
                events = trigger.run()
            else:
                stream = _streams().subscribe(trigger_id=trigger.trigger_id, trigger=trigger, key=key)
                events = trigger.filter_shared_stream(stream)
            has_fired = False
            async for event in events:
                has_fired = True
                await self._store(event, trigger, key)
            if not has_fired and not self._ends_silently and not trigger_loop.is_cancelled():
                self._log.warning("The trigger ended without an event. It is started again each time that it does.")
            self._ends_silently = not has_fired
        except asyncio.CancelledError as cancelled:
            if trigger_loop.FOR_GOOD in cancelled.args:
                await trigger_loop.quietly(trigger.on_kill())
            raise
        finally:
            if key is not None:
                await trigger_loop.quietly(_streams().unsubscribe(trigger.trigger_id, key))
            await trigger_loop.quietly(trigger.cleanup())

    def _build(self) -> Any:
        job, watched = self._job, self._watched
        trigger_loop.enter_project(job.code, stored=job.uses_project)
        trigger_loop.enter_project(watched.code, stored=False)  # in a stream, it may come from another file
        kind = trigger_loop.trigger_class(watched.code, self._call.classpath)
        trigger = kind(**pickle.loads(self._call.arguments))
        trigger.trigger_id, trigger.timeout_after = watchers.trigger_id(watched.watcher.trigger), None
        trigger.asset_state_store = AssetStateStoreAccessors([Asset(name, uri) for name, uri in watched.assets])
        return trigger

    async def _store(self, event: Any, trigger: Any, key: Any) -> None:
        receipt = None if key is None else _streams().bind_pending_event(trigger_id=trigger.trigger_id, key=key)
        with unstorable.explained("The trigger's event", event.payload):
            payload = to_jsonable_python(event.payload, inf_nan_mode="null")
        unstorable.check("The trigger's event", payload)
        await self._tell({"type": watchers.EVENT, "id": uuid.uuid4().hex, "payload": payload})
        if receipt is not None:  # only now may the broker hear that the message is dealt with
            _streams().confirm_persisted([receipt])
        await self._note_health()

    async def _note_health(self, after: float = 0) -> None:
        if after:
            await asyncio.sleep(after)
        self._failures = 0
        if not self._is_healthy:
            self._is_healthy = True
            await self._tell({"type": watchers.HEALTH, "failure": None})

    async def _note_failure(self, error: BaseException) -> None:
        self._failures, self._is_healthy = self._failures + 1, False
        pause = watchers.pause_after(self._failures)
        self._log.error(f"The trigger failed, and starts again in {pause:g} s.\n{failures.end_of_traceback(error)}")
        await self._tell({"type": watchers.HEALTH, "failure": failures.headline(error)})

    async def _tell(self, request: Message) -> None:
        """A stop waits for this, since the trigger may already have taken the event from its source."""
        request["trigger"] = self._watched.watcher.trigger
        asking = asyncio.ensure_future(asyncio.to_thread(self._comms.ask_verdag, request))
        try:
            reply = await asyncio.shield(asking)
        except asyncio.CancelledError:
            await asyncio.wait([asking])
            raise
        if request["type"] == watchers.EVENT:
            reply_to(watchers.EVENT, reply)  # raises a refusal


@functools.cache
def _streams() -> Any:
    from airflow.triggers.shared_stream import SharedStreamManager

    return SharedStreamManager(
        max_subscriber_queue=conf.getint("triggerer", "shared_stream_subscriber_queue_size"),
        ack_timeout=conf.getfloat("triggerer", "shared_stream_ack_timeout"),
        cohort_grace_period=conf.getfloat("triggerer", "shared_stream_cohort_grace_period"),
    )
