"""Runs a scheduler on an event loop, with the real clock."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime

from verdag.core.model.attempts import Event
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.ports import Executor
from verdag.core.model.questions import Evaluate, Mutated
from verdag.engine.scheduler import policies
from verdag.engine.scheduler.active_run import RowChanged
from verdag.engine.scheduler.cancelling import cancel_and_wait
from verdag.engine.scheduler.extension import SchedulerExtension
from verdag.engine.scheduler.lease import Lease
from verdag.engine.scheduler.scheduler import Scheduler
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0


def utc_now() -> datetime:
    return datetime.now(UTC)


class Service:
    """Make it on the loop, give `emit` to an executor, and `run` that executor."""

    def __init__(self, store: Store, extension: SchedulerExtension, *, serves: bool) -> None:
        self.store, self.extension = store, extension
        self.lease = Lease(store.settings, serves=serves)
        self._loop = asyncio.get_running_loop()
        self._scheduler: Scheduler | None = None
        self._early: list[Event] = []
        self._timer: asyncio.Handle | None = None
        self._timer_due: datetime | None = None
        self._ended: asyncio.Future[None] = self._loop.create_future()
        self._asking: set[asyncio.Task[None]] = set()
        self._draining = False
        self._paused = False
        self._causes: deque[str] = deque(maxlen=10)  # of this pause, each told once

    def emit(self, event: Event) -> None:
        """Call it on the loop."""
        if self._scheduler is None:
            self._early.append(event)
        else:
            self._scheduler.notice(event)
            self._arm()

    def wake(self) -> None:
        if self._scheduler:
            self._scheduler.wake()
            self._arm()

    def drain(self) -> None:
        """Start nothing more, and end `run` when the local attempts have ended, or their time is up."""
        self._draining = True
        self._loop.call_later(self.store.settings.drain_timeout, self.stop)
        self.wake()

    def stop(self) -> None:
        """End `run` now. Attempts that are under way are left to the next owner."""
        if not self._ended.done():
            self._ended.set_result(None)

    async def run(self, executor: Executor, evaluate: Evaluate) -> None:
        """Close the executor afterwards, and then call `close`."""
        self.store.spare_this_thread()
        self._evaluate = evaluate
        self._scheduler = Scheduler(self.store, executor, self.lease, self.extension, utc_now)
        for event in self._early:
            self._scheduler.notice(event)
        self._step()
        if self.lease.serves:
            self._tell_others(lambda _: None)  # that they now share their pools
        jobs = [asyncio.create_task(self.store.listen(self.lease.id, self.wake))]
        if self.lease.serves and not self.store.is_sqlite:
            jobs.append(asyncio.create_task(self._free_locks()))
        try:
            await self._ended
            self._scheduler.draining = True
            with contextlib.suppress(StoreUnavailable, RowChanged):
                self._scheduler.step()  # so that what has been reported is not done again
        finally:
            self.stop()
            if self._timer:
                self._timer.cancel()
            await cancel_and_wait([*jobs, *self._asking], RETRY_SECONDS)

    def close(self) -> None:
        """Lets another scheduler take this one's runs at once."""
        self._tell_others(self.lease.give_up)
        self.lease.close()

    async def _free_locks(self) -> None:
        """Not only after a wait has failed: a schedule whose DAG is locked is passed over without one."""
        while True:
            await asyncio.sleep(self.store.settings.lease / 3)
            try:
                await asyncio.to_thread(self.store.end_stalled_transactions)
            except StoreUnavailable:
                pass  # the next step tells of it
            except Exception:
                log.exception("A bug in Verdag stopped the search for frozen processes, which will be tried again.")

    def _tell_others(self, write: Callable[..., None]) -> None:
        with contextlib.suppress(StoreUnavailable), self.store.write(durable=False, wake=self.lease.serves) as tx:
            write(tx)

    def _arm(self) -> None:
        assert self._scheduler
        due = self._scheduler.due_at
        if self._paused or self._ended.done() or (self._timer_due and self._timer_due <= due):
            return
        if self._timer:
            self._timer.cancel()
        delay = (due - utc_now()).total_seconds()
        self._timer = self._loop.call_later(delay, self._step) if delay > 0 else self._loop.call_soon(self._step)
        self._timer_due = due

    def _step(self) -> None:
        scheduler = self._scheduler
        assert scheduler
        if self._ended.done():
            return
        self._timer = self._timer_due = None
        scheduler.draining = self._draining
        if self.lease.until and self.lease.until < utc_now():
            scheduler.note_absence()
        try:
            scheduler.step()
        except Exception as error:
            self._survive(scheduler, error)
            return
        self._ask(scheduler)
        if self._paused:
            log.info("Work goes on.")
            self._paused = False
            self._causes.clear()
        if self._draining and (scheduler.executor.remote or not scheduler.attempts_in_flight):
            self.stop()
        self._arm()

    def _ask(self, scheduler: Scheduler) -> None:
        def answered(batch: policies.Batch, answers: list[Mutated]) -> None:
            scheduler.answered(batch, answers)
            self._arm()

        while scheduler.questions:
            asking = policies.ask(
                scheduler.questions.pop(0), self._evaluate, self.store.settings.import_timeout, answered
            )
            self._asking.add(task := self._loop.create_task(asking))
            task.add_done_callback(self._asking.discard)

    def _survive(self, scheduler: Scheduler, error: Exception) -> None:
        if self.lease.serves and scheduler.set_aside.add_culprit(error, utc_now()):
            self._step_in(0)
            return
        if isinstance(error, StoreUnavailable | OSError | RowChanged):
            if str(error) not in self._causes:
                log.error("Work is paused, and nothing is lost. %s", error)
                self._causes.append(str(error))
        elif not self.lease.serves:
            self._ended.set_exception(error)
            return
        else:
            log.error("A bug in Verdag stopped a step, which will be tried again.", exc_info=error)
        if self._draining and (scheduler.executor.remote or not scheduler.has_attempts):
            self.stop()
        self._paused = True
        self._step_in(RETRY_SECONDS)

    def _step_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(seconds, self._step)
