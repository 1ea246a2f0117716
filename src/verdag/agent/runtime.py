"""All that the control plane and remote workers can have done with user code."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Self

from verdag.agent import descendants, importing
from verdag.agent.importing import ImportFailed
from verdag.agent.launching import CannotStart
from verdag.agent.output import AttemptLog, LogSink, Secrets
from verdag.agent.process import Process
from verdag.agent.processes import FORK_IS_SAFE, Processes
from verdag.agent.supervision import NeverBegan, Supervision
from verdag.model import limits, wire
from verdag.model.attempts import Assignment, Callback, Fired, Isolation, Outcome, Report, instance_uuid
from verdag.model.compiled import CompiledFile
from verdag.model.instances import Deferral, Resumption
from verdag.model.ports import ControlPlane, Emit
from verdag.model.reasons import Why
from verdag.model.runs import Code
from verdag.settings import Settings

STARTS = 3  # how often a job is handed to another process when one dies under it through no fault of the job


class Runtime:
    """Enter it early: that starts the import of Airflow. Leaving it ends every process that it started.

    Cancelling a call stops its user code, letting `on_kill` run, and returns when that has ended.
    """

    def __init__(self, settings: Settings, plane: ControlPlane | None = None, *, eager: bool = True) -> None:
        self.settings = settings
        self.plane = plane  # answers a file that is being compiled; without one, nothing is stored
        self._eager = eager
        self._processes = Processes(settings)
        self._compiling = asyncio.Semaphore(2 * (os.cpu_count() or 1))

    async def __aenter__(self) -> Self:
        if self._eager:
            self._processes.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._processes.close()

    async def compile(self, code: Code, keep_warm: bool = False) -> CompiledFile:
        """With `keep_warm`, the process that imported the file stays as the parent of its attempts."""
        with self._in_use():
            async with self._compiling:
                process, loaded = await self._compile(code, new_interpreter=False)
                if not loaded.compiled and not FORK_IS_SAFE and process.status.done() and process.status.result() < 0:
                    process.close()
                    process, loaded = await self._compile(code, new_interpreter=True)
            if keep_warm and not loaded.problem:
                self._processes.keep(code, process, loaded.needs_fresh)
            else:
                process.close()
        return loaded.compiled or CompiledFile(
            file=code.file, problems=(loaded.problem,) if loaded.problem else (), inputs=(code.file,)
        )

    async def _compile(self, code: Code, *, new_interpreter: bool) -> tuple[Process, wire.Loaded]:
        process = await self._processes.blank(new_interpreter=new_interpreter)
        order = wire.Load(code, self.settings.import_timeout, compile=True)
        try:
            return process, await importing.load(process, order, self.plane)
        except BaseException:
            process.close()
            raise

    async def run(self, assignment: Assignment, plane: ControlPlane, log: LogSink, emit: Emit) -> Report:
        """Emits `Started` and then one `Report`, and returns that report once the task's callbacks have ended."""
        try:
            report, emitted = await self._attempt(assignment, plane, log, emit)
        except (CannotStart, ImportFailed) as error:
            traceback = error.problem.traceback if isinstance(error, ImportFailed) else None
            AttemptLog(log, Secrets()).say("\n".join(filter(None, [traceback, str(error)])))
            emitted = False
            report = Report(
                token=assignment.token,
                outcome=Outcome.FAILED,
                why=Why.COULD_NOT_START,
                detail=str(error).partition("\n")[0],
                error=(traceback or str(error))[-limits.ERROR_CHARS :],
            )
        if not emitted:
            emit(report)
        return report

    async def _attempt(
        self, assignment: Assignment, plane: ControlPlane, log: LogSink, emit: Emit
    ) -> tuple[Report, bool]:
        for _ in range(STARTS):
            async with self._supervised(assignment, plane, log) as supervision:
                supervision.process.attempts += 1
                reuse = (
                    self.settings.isolation is Isolation.REUSE
                    and supervision.process.attempts < self.settings.reuse_attempts
                )
                try:
                    report = await supervision.attempt(emit, reuse=reuse)
                except NeverBegan:
                    continue
                # A death is told only after this block has ended what the process left running.
                return report, not report.callbacks_pending
        raise CannotStart(f"{STARTS} processes in a row ended before they began the task.")

    async def call_back(self, callback: Callback, plane: ControlPlane, log: LogSink) -> None:
        try:
            async with self._supervised(callback.assignment, plane, log) as supervision:
                await supervision.call_back(wire.CallBack(callback))
        except (CannotStart, ImportFailed) as error:
            AttemptLog(log, Secrets()).say(f"The {callback.of}'s {callback.on} callbacks were not called. {error}")

    async def watch(
        self, assignment: Assignment, deferral: Deferral, plane: ControlPlane, log: LogSink
    ) -> Fired | Report:
        """Run a trigger until its first event. Triggers are made to be run again, so a crash restarts it."""
        with self._in_use():
            try:
                for _ in range(STARTS):
                    triggers = await self._processes.triggers(assignment.code)
                    if outcome := await triggers.watch(assignment, deferral, plane, log):
                        return outcome
                    ending = "lost the trigger" if triggers.alive else await triggers.process.ending()
                    failure = f"The process that runs triggers {ending}."
                    AttemptLog(log, Secrets()).say(failure, "warning")
            except CannotStart as error:
                failure = str(error)
        return Fired(assignment.token, Resumption("__fail__", {"error": failure}), failure)

    async def end_orphans(self) -> None:
        """Make sure that nothing runs which a dead agent of this home and machine started."""
        await asyncio.to_thread(descendants.kill_orphans, self.settings.home)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        self._processes.users += 1
        try:
            yield
        finally:
            self._processes.users -= 1
            self._processes.last_used = time.monotonic()

    @asynccontextmanager
    async def _supervised(
        self, assignment: Assignment, plane: ControlPlane, sink: LogSink
    ) -> AsyncIterator[Supervision]:
        """A process that has the assignment's file imported, and whose output goes to the log."""
        with self._in_use():
            parent = await self._processes.parent(assignment.code, plane)
            try:
                process = await (parent.take() if parent else self._processes.blank(new_interpreter=not FORK_IS_SAFE))
            except CannotStart:
                if not parent or parent.alive:
                    raise
                parent = await self._processes.parent(assignment.code, plane)
                process = await (parent.take() if parent else self._processes.blank())
            log = AttemptLog(sink, process.secrets)
            process.capture(log)
            supervision = Supervision(process, assignment, plane, log, self.settings.kill_grace)
            try:
                if not parent:
                    order = wire.Load(assignment.code, self.settings.import_timeout, assignment=assignment)
                    if problem := (await importing.load(process, order, plane)).problem:
                        raise ImportFailed(problem)
                yield supervision
            finally:
                if not supervision.done:
                    descendants.kill_leftovers(process.pid, self._processes.root_pid, _id_of(assignment))
                process.release_output()
                if parent:
                    parent.give_back(process, reusable=bool(supervision.done and supervision.done.reusable))
                else:
                    process.close()


def _id_of(assignment: Assignment) -> str:
    return str(instance_uuid(assignment.run.uid, assignment.task_id, assignment.map_index, assignment.try_number))
