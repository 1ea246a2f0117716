"""Takes triggers, asset watchers and callbacks from the servers, alone or as a part of a Celery worker.

None of them takes a task's slot, and none passes through the broker.
"""

import asyncio
import logging
import secrets
import signal
import socket
from collections.abc import Collection, Coroutine
from contextlib import suppress
from typing import Any

from verdag.core.model.callbacks import KINDS
from verdag.core.model.features import KNOWN_FEATURES
from verdag.core.model.triggerers import CallbackGrant, Orders, Presence, TriggerGrant
from verdag.engine.agent.remote.agent import FAREWELL_SECONDS, RemoteAgent
from verdag.engine.agent.remote.client import NotServed, RequestRefused, ServerClient, worker_token
from verdag.engine.agent.remote.triggerer_jobs import TriggererJobs
from verdag.engine.agent.runtime import Runtime
from verdag.engine.agent.triggers import SHUTTING_DOWN
from verdag.settings import Settings

log = logging.getLogger(__name__)

REST_SECONDS = 5.0  # before a server that needs no triggerer is asked again
NOT_NEEDED = "The server runs triggers and callbacks itself. Give it VERDAG_TRIGGERS_AND_CALLBACKS=workers."


async def work(settings: Settings, queues: Collection[str] | None) -> None:
    """`verdag triggerer`, until a signal has it drain."""
    async with ServerClient(settings) as client:
        await client.request("/worker", worker_token(settings))
        async with Runtime(settings) as runtime:
            draining, stop_now = asyncio.Event(), asyncio.Event()
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(
                    number, lambda: (stop_now if draining.is_set() else draining).set()
                )
            print(f"Taking triggers and callbacks from {', '.join(queues or ['every queue'])}", flush=True)
            await Triggerer(RemoteAgent(runtime, client), queues, alone=True).run(draining, stop_now)


class Triggerer:
    def __init__(self, agent: RemoteAgent, queues: Collection[str] | None, *, alone: bool = False) -> None:
        """One that is `alone` in its process says so when it is not needed."""
        self._agent, self._jobs, self._alone = agent, TriggererJobs(agent), alone
        self._id = secrets.token_hex(16)
        self._queues = None if queues is None else frozenset(queues)
        self._running: dict[str, asyncio.Task[None]] = {}  # kept when they end, until a server says to stop them
        self._stopping: dict[str, asyncio.Task[None]] = {}
        self._calling: dict[str, asyncio.Task[None]] = {}
        self._is_known = False  # to a server that has work for triggerers
        self._complaint: str | None = None

    async def run(self, draining: asyncio.Event, stop_now: asyncio.Event) -> None:
        """At a drain, triggers and watchers go to other triggerers at once, and callbacks get time to end."""
        asking = asyncio.create_task(self._keep_asking())
        try:
            await draining.wait()
        finally:
            asking.cancel()
        for token in list(self._running):
            self._stop(token, for_good=False)
        await asyncio.gather(asking, *self._stopping.values(), return_exceptions=True)
        if self._is_known:
            with suppress(TimeoutError, RequestRefused):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await self._ask(leaving=True)
        ended: asyncio.Future[Any] = asyncio.gather(*self._calling.values(), return_exceptions=True)
        signalled: asyncio.Future[Any] = asyncio.create_task(stop_now.wait())
        timeout = self._agent.runtime.settings.drain_timeout
        await asyncio.wait([ended, signalled], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        signalled.cancel()
        for call in self._calling.values():
            call.cancel()
        await ended

    async def _keep_asking(self) -> None:
        while True:
            try:
                orders = await self._ask()
                self._obey(orders)
                complaint = None if orders.is_needed else NOT_NEEDED
            except NotServed:
                complaint = NOT_NEEDED if not self._alone else "The server is of a release that has no triggerers."
            except RequestRefused as refusal:
                complaint = str(refusal)
            except Exception:
                log.exception("A bug in Verdag stopped the triggerer, which will go on.")
                complaint = self._complaint = "a bug"
            if complaint not in (None, self._complaint) and (self._alone or complaint != NOT_NEEDED):
                log.warning("No triggers or callbacks run here. %s", complaint)
            self._complaint, self._is_known = complaint, self._is_known or not complaint
            if complaint:
                await asyncio.sleep(REST_SECONDS)

    async def _ask(self, *, leaving: bool = False) -> Orders:
        presence = Presence(
            id=self._id,
            hostname=socket.gethostname(),
            queues=self._queues,
            features=KNOWN_FEATURES,
            callback_kinds=KINDS,
            redis_xcom=bool(self._agent.runtime.settings.xcom_redis_url),
            running=frozenset(self._running),
            stopping=frozenset(self._stopping),
            calling=frozenset(self._calling),
            leaving=leaving,
        )
        orders: Orders = await self._agent.client.exchange("/triggerer", self._agent.token, presence, Orders)
        return orders

    def _obey(self, orders: Orders) -> None:
        for token, for_good in orders.stop.items():
            self._stop(token, for_good=for_good)
        for grant in orders.start:
            if isinstance(grant, CallbackGrant):
                _keep_until_done(self._calling, grant.job.token, _spawn(self._jobs.call_back(grant)))
            elif isinstance(grant, TriggerGrant):
                self._running[grant.assignment.token] = _spawn(self._run_trigger(grant))
            else:
                self._running[grant.job.token] = _spawn(self._jobs.run_watchers(grant))

    async def _run_trigger(self, grant: TriggerGrant) -> None:
        if not await self._jobs.run_trigger(grant):  # as after a change of the secret key, so it needs a new ticket
            await asyncio.sleep(REST_SECONDS)
            del self._running[grant.assignment.token]

    def _stop(self, token: str, *, for_good: bool) -> None:
        if (task := self._running.pop(token, None)) and task.cancel(None if for_good else SHUTTING_DOWN):
            _keep_until_done(self._stopping, token, task)


def _spawn(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    def tell_of_a_bug(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("A bug in Verdag stopped a trigger or a callback.", exc_info=error)

    task = asyncio.create_task(work)
    task.add_done_callback(tell_of_a_bug)
    return task


def _keep_until_done(tasks: dict[str, asyncio.Task[None]], token: str, task: asyncio.Task[None]) -> None:
    tasks[token] = task
    task.add_done_callback(lambda _: tasks.pop(token, None))
