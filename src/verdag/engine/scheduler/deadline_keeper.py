"""Has the times of deadlines worked out by user code where they need that, and queues the callbacks of missed ones.

It works in short transactions of its own, since a deadline's run may have another owner, or none.
"""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import Connection

from verdag.core.model.deadlines import Deadline, DeadlineState
from verdag.core.model.errors import InvalidInput, StoreUnavailable, Unsupported
from verdag.core.model.questions import DeadlineTerms, Evaluate, Unanswered
from verdag.core.model.runs import Code
from verdag.core.model.versions import Version
from verdag.engine.dagruns import deadlines as rules
from verdag.engine.store import deadlines, runs
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

RUNS_AT_ONCE = 50
AGAIN = timedelta(seconds=0.25)  # when a run is locked, more are late, or the database is away
LONGEST_SLEEP_SECONDS = 60.0  # the loop's clock stands still while a laptop sleeps
TRIES = 3  # a process may die for reasons of its own, and an alert must not be lost to that
RETRY_SECONDS = 1.0


class DeadlineKeeper:
    """A server's, or that of the `verdag run` whose run has `run_key`. It reads nothing until it is told a time."""

    def __init__(
        self,
        store: Store,
        evaluate: Evaluate,
        locate: Callable[[Connection, Version], Code],
        clock: Callable[[], datetime],
        run_key: int | None = None,
    ) -> None:
        self._store, self._evaluate, self._locate, self._clock = store, evaluate, locate, clock
        self._which = deadlines.SERVED if run_key is None else deadlines.standalone(run_key)
        self._look_at: datetime | None = None
        self._woken = asyncio.Event()
        self._resolving: dict[tuple[int, int], asyncio.Task[None]] = {}  # one for each alert, so none holds up another
        self._unreadable: set[int] = set()  # versions that are left to a server of a newer release

    def look_by(self, moment: datetime | None) -> None:
        if moment and (self._look_at is None or moment < self._look_at):
            self._look_at = moment
            self._woken.set()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            while True:
                self._woken.clear()
                at = self._look_at
                wait = min((at - self._clock()).total_seconds(), LONGEST_SLEEP_SECONDS) if at else None
                if wait is not None and wait <= 0:
                    self.look()
                    await asyncio.sleep(0)
                    continue
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._woken.wait()
        finally:
            while self._resolving:
                self._resolving.popitem()[1].cancel()

    async def finish(self) -> None:
        """Returns when each deadline has its time, and each that has passed is missed."""
        self.look()
        while self._resolving:
            await asyncio.wait(self._resolving.values())
            self.look()

    def look(self) -> None:
        now = self._clock()
        self._look_at = now + AGAIN
        with contextlib.suppress(StoreUnavailable):  # the scheduler tells of it
            with self._store.read() as tx:
                next_miss = deadlines.next_miss(tx, self._which)
                for each in deadlines.next_unresolved(tx, self._which):
                    alert = each.version_key, each.position
                    if alert not in self._resolving and each.version_key not in self._unreadable:
                        self._resolving[alert] = asyncio.create_task(self._resolve_in_turn(each))
            if next_miss and next_miss <= now:
                self._miss(now)
            else:
                self._look_at = next_miss

    def _miss(self, now: datetime) -> None:
        with self._store.write() as tx:
            for key in deadlines.runs_past_deadline(tx, self._which, now, RUNS_AT_ONCE):
                with contextlib.suppress(Unsupported, InvalidInput):  # left to a server that can read its version
                    if run := runs.read_run(tx, key):
                        rules.miss_those_due(self._store, tx, run, now)

    async def _resolve_in_turn(self, deadline: Deadline) -> None:
        try:
            await self._resolve(deadline)
        except (Unsupported, InvalidInput):
            self._unreadable.add(deadline.version_key)
        except Exception as error:
            if not isinstance(error, StoreUnavailable):
                log.exception("A bug in Verdag stopped the work on a deadline, which will be tried again.")
            await asyncio.sleep(RETRY_SECONDS)
        del self._resolving[deadline.version_key, deadline.position]
        self.look_by(self._clock())

    async def _resolve(self, asked: Deadline) -> None:
        with self._store.read() as tx:
            if not (run := runs.read_run(tx, asked.run_key)):
                return
            question = DeadlineTerms(run.dag_id, asked.position, rules.alert_of(self._store, tx, asked), run)
            code = self._locate(tx, self._store.version(tx, asked.version_key))
        answer = await self._ask(code, question)
        with self._store.write() as tx:
            runs.read_run(tx, run.key, lock=True)
            for each in deadlines.of_run(tx, run.key):  # another server may have been quicker
                if each.position != asked.position or each.state != DeadlineState.UNRESOLVED:
                    continue
                if isinstance(answer, Unanswered):
                    rules.give_up(tx, run, each, str(answer), self._clock())
                else:
                    rules.resolve(tx, each, *answer, self._clock())

    async def _ask(self, code: Code, question: DeadlineTerms) -> tuple[datetime | None, float] | Unanswered:
        for _ in range(TRIES - 1):
            with contextlib.suppress(Unanswered):
                return await self._evaluate(code, question)
            await asyncio.sleep(RETRY_SECONDS)
        try:
            return await self._evaluate(code, question)
        except Unanswered as error:
            return error
