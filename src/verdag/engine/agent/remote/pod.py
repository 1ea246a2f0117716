"""The agent as a pod's command. Why a pod was stopped is for Kubernetes to say, so this reports nothing of it."""

import asyncio
import contextlib
import logging
import random
import signal
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from verdag.core.model.attempts import Isolation, Report
from verdag.core.model.remote import RECORD_BYTES, write_record
from verdag.engine.agent.remote.agent import RemoteAgent
from verdag.engine.agent.remote.client import NotAllowed, ServerClient
from verdag.engine.agent.runtime import Runtime
from verdag.settings import Settings

log = logging.getLogger(__name__)

STOPPED = 128 + signal.SIGTERM


async def run_one(settings: Settings, token: str, termination_log: Path | None) -> int:
    """Gives the exit status, which is 0 whatever became of the task."""

    async def work(agent: RemoteAgent) -> None:
        if grant := await agent.claim(token):
            await agent.run(grant, record=partial(_record, termination_log) if termination_log else None)
        else:
            log.info("The attempt is over, or another agent has it.")

    # One attempt has nobody to share an import with.
    return await _until_signal(replace(settings, isolation=settings.isolation or Isolation.FRESH), work)


async def run_warm(settings: Settings) -> int:
    """Takes one attempt after another, until none has come for the pool's idle time."""

    async def work(agent: RemoteAgent) -> None:
        last_busy = time.monotonic()
        with contextlib.suppress(NotAllowed):  # its ticket lasts a day, and then a new pod takes over
            while time.monotonic() - last_busy < settings.kubernetes_pool_idle:
                tokens = await agent.client.exchange("/unclaimed", agent.token, None, list[str])
                # Among the oldest few, so that the pods of a pool do not all reach for the same one.
                if tokens and (grant := await agent.claim(random.choice(tokens[:4]))):
                    await agent.run(grant)
                    last_busy = time.monotonic()

    return await _until_signal(settings, work)


async def _until_signal(settings: Settings, work: Callable[[RemoteAgent], Awaitable[None]]) -> int:
    async with ServerClient(settings) as client, Runtime(settings) as runtime:

        async def work_when_ready() -> None:
            await runtime.until_ready()  # a pod that dies after its claim costs a retry, so it claims late
            await work(RemoteAgent(runtime, client))

        working = asyncio.ensure_future(work_when_ready())
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, lambda: working.cancelling() or working.cancel())
        await asyncio.wait([working])
    if working.cancelled():
        return STOPPED
    working.result()
    return 0


def _record(path: Path, report: Report) -> None:
    if not (record := write_record(report)):
        log.warning("The outcome is over %d bytes, so the pod keeps no record of it.", RECORD_BYTES)
    try:
        path.write_bytes(record or b"")
    except OSError as error:
        log.warning("Cannot write the record to %s: %s", path, error.strerror)
