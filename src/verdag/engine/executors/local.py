"""Runs attempts, triggers and callbacks in processes of this machine."""

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from verdag.core.model.attempts import Assignment, Callback, Event, Lost, Outcome, Report, Started
from verdag.core.model.instances import Deferral
from verdag.core.model.ports import ControlPlane, Emit
from verdag.core.model.reasons import Why
from verdag.engine.agent import SHUTTING_DOWN, LogSink, Runtime, file_sink

CALLBACKS_AT_ONCE = 8

logger = logging.getLogger(__name__)


@dataclass
class _Job:
    instance: tuple[str, str, int]
    task: asyncio.Task[None]


class LocalExecutor:
    """An `Executor` over a `Runtime`. Close it before the runtime."""

    remote = False
    claimant: str | None = None

    def __init__(
        self, runtime: Runtime, plane: ControlPlane, emit: Emit, log_of: Callable[[Assignment], LogSink] | None = None
    ) -> None:
        self.parallelism = runtime.settings.parallelism
        self._runtime = runtime
        self._plane = plane
        self._emit = emit
        self._log = log_of or functools.partial(file_sink, runtime.settings.logs)
        self._unreported: dict[str, _Job] = {}
        self._stopping: dict[tuple[str, str, int], asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._calling = asyncio.Semaphore(CALLBACKS_AT_ONCE)

    def launch(self, assignment: Assignment) -> None:
        self._begin(assignment, lambda: self._runtime.run(assignment, self._plane, self._log(assignment), self._tell))

    def watch(self, assignment: Assignment, deferral: Deferral) -> None:
        async def watch() -> None:
            self._tell(await self._runtime.watch(assignment, deferral, self._plane, self._log(assignment)))

        self._begin(assignment, watch)

    def cancel(self, token: str) -> None:
        """An attempt that has reported is left to finish its callbacks."""
        self._stop(token, None)

    def release(self, token: str) -> None:
        self._stop(token, SHUTTING_DOWN)

    def _stop(self, token: str, message: str | None) -> None:
        if job := self._unreported.pop(token, None):
            job.task.cancel(message)
            stopping = self._spawn(_all_ended(job.task, self._stopping.get(job.instance)))
            self._stopping[job.instance] = stopping
            stopping.add_done_callback(lambda _: self._stopped(job, stopping))

    def _stopped(self, job: _Job, stopping: asyncio.Task[None]) -> None:
        if self._stopping.get(job.instance) is stopping:
            del self._stopping[job.instance]

    def call_back(self, callback: Callback) -> None:
        async def call() -> None:
            await _all_ended(self._stopping.get(_instance_of(callback.assignment)))
            async with self._calling:
                await self._runtime.call_back(callback, self._plane, self._log(callback.assignment))

        self._spawn(call())

    def adopt(self, assignments: Sequence[Assignment]) -> None:
        async def give_up() -> None:
            await self._runtime.end_orphans()
            for assignment in assignments:
                self._emit(Lost(assignment.token, Why.INTERRUPTED))

        self._spawn(give_up())

    async def close(self, *, wait_for_callbacks: bool = True) -> None:
        """Stop what has not reported, and wait for it. After Ctrl-C, callbacks are stopped too."""
        for token in list(self._unreported):
            self._stop(token, SHUTTING_DOWN)
        if not wait_for_callbacks:
            for task in self._tasks - set(self._stopping.values()):
                if not task.cancelling():
                    task.cancel()
        await _all_ended(*self._tasks)

    def _begin(self, assignment: Assignment, work: Callable[[], Awaitable[object]]) -> None:
        instance, token = _instance_of(assignment), assignment.token

        async def job() -> None:
            await _all_ended(self._stopping.get(instance))
            try:
                await work()
            except Exception as error:  # the scheduler must hear of every attempt that it handed out
                logger.exception("Could not supervise `%s`", assignment.task_id)
                detail = f"{type(error).__name__}: {error}"
                self._tell(Report(token=token, outcome=Outcome.FAILED, why=Why.COULD_NOT_START, detail=detail))

        self._unreported[token] = _Job(instance, self._spawn(job()))

    def _spawn(self, work: Awaitable[None]) -> asyncio.Task[None]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _tell(self, event: Event) -> None:
        if not isinstance(event, Started):
            self._unreported.pop(event.token, None)
        self._emit(event)


def _instance_of(assignment: Assignment) -> tuple[str, str, int]:
    return assignment.run.uid, assignment.task_id, assignment.map_index


async def _all_ended(*tasks: asyncio.Task[None] | None) -> None:
    if running := [task for task in tasks if task]:
        await asyncio.wait(running)
