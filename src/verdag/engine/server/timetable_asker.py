"""Asks each custom timetable for its DAG's next run, beside the scheduler, which never waits for an answer.

Nothing is claimed, so a server that dies holds up no DAG. If two servers ask, the first answer is stored.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from datetime import datetime

from verdag.core.model.errors import StoreUnavailable, Unsupported
from verdag.core.model.questions import Evaluate, TimetableRuns, Unanswered
from verdag.core.model.runs import Code
from verdag.core.model.schedule import CustomSlot
from verdag.core.timetables.custom import stopped
from verdag.engine.agent.evaluators import AT_ONCE, TURN_SECONDS
from verdag.engine.code.locating import locate
from verdag.engine.operations import custom_schedules
from verdag.engine.store import custom_timetables, dags
from verdag.engine.store.dags import StoredDag
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.25  # while a question waits for its turn
RETRY_SECONDS = 1.0


class TimetableAsker:
    def __init__(self, store: Store, evaluate: Evaluate, clock: Callable[[], datetime]) -> None:
        self._store, self._evaluate, self._clock = store, evaluate, clock
        self._woken = asyncio.Event()
        self._asking: dict[str, float] = {}  # by DAG, when it began
        self._rests_until = 0.0  # asking again takes at most half of one core

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until cancelled. The scheduler wakes it when it sees that a question is due."""
        async with asyncio.TaskGroup() as asking:
            while True:
                self._woken.clear()
                try:
                    seconds = await self._begin_due(asking)
                except StoreUnavailable:  # the scheduler tells of it
                    seconds = RETRY_SECONDS
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await self._woken.wait()

    async def _begin_due(self, asking: asyncio.TaskGroup) -> float | None:
        """Gives the time until the next look."""
        room = AT_ONCE - sum(time.monotonic() - began < TURN_SECONDS for began in self._asking.values())
        may_repeat = time.monotonic() >= self._rests_until
        awaited, repeated, then = await asyncio.to_thread(self._due, set(self._asking), max(room, 0), may_repeat)
        for dag_id in (*awaited, *repeated):
            self._asking[dag_id] = time.monotonic()
            asking.create_task(self._take_turn(dag_id, is_repeat=dag_id in repeated))
        if repeated:
            self._rests_until = time.monotonic() + TURN_SECONDS
        if then is None:
            return None
        seconds = (then - self._clock()).total_seconds()
        resting = self._rests_until - time.monotonic()
        return seconds if seconds > 0 else min(resting, LOOK_SECONDS) if resting > 0 else LOOK_SECONDS

    def _due(self, busy: set[str], room: int, may_repeat: bool) -> tuple[list[str], list[str], datetime | None]:
        now = self._clock()
        with self._store.read() as tx:
            awaited = custom_timetables.to_ask(tx, now, room, busy, awaited=True)
            repeated = custom_timetables.to_ask(tx, now, 1, {*busy, *awaited}, awaited=False) if may_repeat else []
            return awaited, repeated, custom_timetables.next_ask_at(tx, {*busy, *awaited, *repeated})

    async def _take_turn(self, dag_id: str, *, is_repeat: bool) -> None:
        try:
            await self.ask(dag_id)
        except StoreUnavailable:
            await asyncio.sleep(RETRY_SECONDS)
        except Exception as error:
            is_bug = not isinstance(error, Unsupported)  # a version that only a newer release can read
            log.error("Could not ask the timetable of %s: %s", dag_id, error, exc_info=is_bug)
            await asyncio.sleep(self._store.settings.recompile_interval)
        finally:
            took = time.monotonic() - self._asking.pop(dag_id)
            if is_repeat and took < TURN_SECONDS:
                self._rests_until = time.monotonic() + took
            self._woken.set()

    async def ask(self, dag_id: str) -> None:
        if not (prepared := await asyncio.to_thread(self._prepare, dag_id)):
            return
        dag, code, question = prepared
        try:
            slots = await self._evaluate(code, question)
        except Unanswered as error:
            await asyncio.to_thread(self._store_failure, dag, error)
        else:
            await asyncio.to_thread(self._store_answer, dag, slots[0] if slots else None)

    def _prepare(self, dag_id: str) -> tuple[StoredDag, Code, TimetableRuns] | None:
        with self._store.read() as tx:
            if not ((dag := dags.find_dag(tx, dag_id)) and dag.timetable_ask_at):
                return None
            version = self._store.version(tx, dag.version_key)
            return dag, locate(tx, self._store.settings, version), custom_schedules.question_for(dag, version.spec)

    def _store_answer(self, dag: StoredDag, coming: CustomSlot | None) -> None:
        is_news = coming != dag.next_slot or not dag.timetable_answered_at
        with self._store.write(durable=is_news, wake=is_news) as tx:
            custom_schedules.store_answer(self._store, tx, dag, coming, self._clock())

    def _store_failure(self, dag: StoredDag, error: Unanswered) -> None:
        with self._store.write(durable=False) as tx:
            is_news = custom_schedules.store_failure(self._store, tx, dag, str(error), self._clock())
        if is_news:
            log.error("%s", "\n".join(filter(None, [stopped(dag.dag_id, str(error)), error.traceback])))
