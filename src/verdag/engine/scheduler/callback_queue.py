"""Hands the stored callbacks to an executor, and settles those whose agents are lost."""

import asyncio
import contextlib
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import Connection

from verdag.core.model.callbacks import CALLBACKS_AT_ONCE, CallbackEnd, CallbackJob, CallbackState, with_code
from verdag.core.model.errors import StoreUnavailable, VerdagError
from verdag.core.model.runs import Code
from verdag.core.model.versions import Version
from verdag.engine.agent.callback_records import CallbackRecord
from verdag.engine.scheduler.lease import is_living
from verdag.engine.store import callbacks
from verdag.engine.store.database import Store

POLL_SECONDS = 1.0  # only while a callback is under way
LONGEST_HEARTBEAT = 5.0
_TRIGGERER = "triggerer/"
_SERVER_ENDED = "its server ended"


class CallbackQueue:
    """A server's, or that of the `verdag run` whose run has `run_key`. It reads nothing until it is woken."""

    def __init__(
        self,
        store: Store,
        owner: str,
        call_back: Callable[[CallbackJob], None] | None,
        locate: Callable[[Connection, Version], Code],
        project: Code,
        clock: Callable[[], datetime],
        run_key: int | None = None,
    ) -> None:
        """With no `call_back`, triggerers claim the callbacks."""
        self._store, self._owner, self._call_back, self._clock = store, owner, call_back, clock
        self._locate, self._project = locate, project
        self._which = callbacks.served() if run_key is None else callbacks.standalone(run_key)
        self._woken = asyncio.Event()
        self._looked_at = self._watching_since = clock()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until cancelled."""
        while True:
            await self._woken.wait()
            await self.finish()

    async def finish(self) -> None:
        """Returns when no callback is left."""
        while True:
            self._woken.clear()
            with contextlib.suppress(StoreUnavailable):  # the scheduler tells of it
                if not self.look():
                    return
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._woken.wait()

    def look(self) -> bool:
        """Whether any is ready or under way."""
        now = self._clock()
        with self._store.read() as tx:
            under_way = callbacks.under_way(tx, self._which)
            is_ready = callbacks.any_to_claim(tx, self._which, self._owner)
            self._note_look(now)
            lost = [(each.token, cause) for each in under_way if (cause := self._loss_of(tx, each, now))]
        for token, cause in lost:
            self._settle(token, cause, now)
        room = CALLBACKS_AT_ONCE - sum(each.claimed_by == self._owner for each in under_way)
        if self._call_back and is_ready and room > 0:
            with self._store.write(durable=False) as tx:
                claimed = callbacks.claim(tx, self._which, self._owner, room, now)
                jobs = [self._job_for(tx, each, now) for each in claimed]
            for job in filter(None, jobs):
                self._call_back(job)
        return is_ready or bool(under_way)

    def _note_look(self, now: datetime) -> None:
        """While this server was away, heartbeats may have had nowhere to go."""
        if now - self._looked_at > timedelta(seconds=max(self._store.settings.lease, 3 * POLL_SECONDS)):
            self._watching_since = now
        self._looked_at = now

    def _loss_of(self, tx: Connection, each: callbacks.UnderWay, now: datetime) -> str | None:
        settings = self._store.settings
        if CallbackRecord(settings.home, each.token).is_abandoned():
            return "the process that supervised it ended"
        if (now - max(each.heartbeat_at, self._watching_since)).total_seconds() > settings.heartbeat_timeout:
            return f"nothing was heard of it for {settings.heartbeat_timeout:g} s"
        if each.state == CallbackState.RUNNING or each.claimed_by.startswith((self._owner, _TRIGGERER)):
            return None
        return None if is_living(tx, settings.home, each.claimed_by) else _SERVER_ENDED

    def _settle(self, token: str, cause: str, now: datetime) -> None:
        record = CallbackRecord(self._store.settings.home, token)
        with self._store.write() as tx:
            if last := record.read():
                callbacks.hear(tx, last, now)
            else:  # the agent of a server that has ended may have begun since, and then it goes on
                callbacks.lose(tx, token, cause, now, only_unbegun=cause == _SERVER_ENDED)
        if record.is_abandoned():
            record.remove()

    def _job_for(self, tx: Connection, claimed: callbacks.Claimed, now: datetime) -> CallbackJob | None:
        try:
            key = claimed.version_key
            code = self._project if key is None else self._locate(tx, self._store.version(tx, key))
        except StoreUnavailable:
            raise
        except (VerdagError, OSError) as error:
            callbacks.end(tx, claimed.token, CallbackEnd(f"Its code cannot be used. {error}"), now)
            return None
        return job_for(claimed, code, self._store.settings.heartbeat_timeout)


def claimant_for(triggerer_id: str) -> str:
    return _TRIGGERER + triggerer_id


def job_for(claimed: callbacks.Claimed, code: Code, heartbeat_timeout: float) -> CallbackJob:
    return CallbackJob(
        token=claimed.token,
        payload=with_code(claimed.payload, code),
        code=code,
        timeout=claimed.timeout,
        heartbeat=min(heartbeat_timeout / 6, LONGEST_HEARTBEAT),
    )
