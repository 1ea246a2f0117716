"""A Celery worker. Celery's consumer has a thread, and hands each token to the agent on the event loop."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import threading
from collections.abc import Sequence
from typing import Any

from verdag.core.model.errors import VerdagError
from verdag.engine.agent.remote.agent import RemoteAgent
from verdag.engine.agent.remote.broker import TASK, celery_app
from verdag.engine.agent.remote.client import RequestRefused, ServerClient, worker_token
from verdag.engine.agent.remote.triggerer import Triggerer
from verdag.engine.agent.runtime import Runtime
from verdag.settings import Settings

log = logging.getLogger(__name__)

CONSUMER_STOP_SECONDS = 3.0


async def work(settings: Settings, queues: Sequence[str], concurrency: int, *, with_triggerer: bool = True) -> None:
    """Until a signal has it drain."""
    app, token = celery_app(settings), worker_token(settings)
    async with ServerClient(settings) as client:
        await client.request("/worker", token)
        async with Runtime(settings) as runtime:
            await _Worker(app, RemoteAgent(runtime, client), concurrency).run(queues, with_triggerer=with_triggerer)


class _Worker:
    def __init__(self, app: Any, agent: RemoteAgent, concurrency: int) -> None:
        self._app, self._agent = app, agent
        self._loop = asyncio.get_running_loop()
        self._slots = threading.Semaphore(concurrency - 1)  # besides the one for the next message
        self._attempts: set[asyncio.Task[None]] = set()
        self._draining = asyncio.Event()
        self._stop_now = asyncio.Event()
        self._consumer_failed = False

    async def run(self, queues: Sequence[str], *, with_triggerer: bool) -> None:
        from celery.worker import state

        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._on_signal)
        consumer = threading.Thread(target=self._consume, args=(queues,), name="verdag-celery", daemon=True)
        consumer.start()
        triggerers = [Triggerer(self._agent, queues)] if with_triggerer else []
        triggering = asyncio.gather(*(each.run(self._draining, self._stop_now) for each in triggerers))
        await self._draining.wait()
        state.should_stop = 0  # Celery's way to ask for a warm shutdown, with that exit status
        self._slots.release()
        await self._drain()
        await triggering
        await asyncio.to_thread(consumer.join, CONSUMER_STOP_SECONDS)
        if self._consumer_failed:
            raise VerdagError("Celery's consumer has stopped.", "The lines above say why.")

    def _on_signal(self) -> None:
        (self._stop_now if self._draining.is_set() else self._draining).set()

    async def _drain(self) -> None:
        timeout = self._agent.runtime.settings.drain_timeout
        log.info("Draining: running tasks get %g s to end. A second signal stops them now.", timeout)
        ended: asyncio.Future[Any] = asyncio.gather(*self._attempts, return_exceptions=True)
        signalled: asyncio.Future[Any] = asyncio.create_task(self._stop_now.wait())
        await asyncio.wait([ended, signalled], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        signalled.cancel()
        for attempt in self._attempts:
            attempt.cancel()
        await ended

    def _consume(self, queues: Sequence[str]) -> None:
        from celery.exceptions import Reject

        def receive(token: str, *_: object, **__: object) -> None:
            """While this waits for a slot, its message is unacknowledged, so Celery fetches no other."""
            if self._draining.is_set():
                raise Reject("the worker is draining", requeue=True)
            self._loop.call_soon_threadsafe(self._begin, token)
            self._slots.acquire()

        def ready(_: object) -> None:
            gc.freeze()
            print(f"Taking attempts from {', '.join(queues)}", flush=True)

        try:
            self._app.set_current()  # of this thread: Celery looks a message's task up there
            self._app.task(receive, name=TASK, shared=False, lazy=False)
            alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
            self._app.WorkController(
                hostname=socket.gethostname(), pool="solo", concurrency=1, queues=queues, ready_callback=ready, **alone
            ).start()
        finally:
            self._consumer_failed = not self._draining.is_set()
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._draining.set)

    def _begin(self, token: str) -> None:
        if not self._draining.is_set():  # else the server sends it again
            attempt = self._loop.create_task(self._take(token))
            self._attempts.add(attempt)
            attempt.add_done_callback(self._attempts.discard)

    async def _take(self, token: str) -> None:
        try:
            if grant := await self._agent.claim(token):
                await self._agent.run(grant, hand_back=True)
        except RequestRefused as refusal:
            log.error("%s", refusal)
        finally:
            self._slots.release()
