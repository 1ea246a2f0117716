"""Follows one process through one attempt, or one callback."""

import asyncio
import re
import signal
import socket
from contextlib import suppress

from verdag.core.model import limits, wire
from verdag.core.model.attempts import Assignment, Outcome, Report, Started
from verdag.core.model.callbacks import CALLBACK_SECONDS, CallbackEnd
from verdag.core.model.ports import ControlPlane, Emit
from verdag.core.model.reasons import Why
from verdag.engine.agent.importing import answer
from verdag.engine.agent.output import AttemptLog
from verdag.engine.agent.runtime_process import RuntimeProcess

HOSTNAME = socket.gethostname()
# In what `faulthandler` prints at a crash: the frames that lead to the task, and the list of loaded modules.
_NOT_THE_USERS = re.compile(
    r'^(  File "(.*/(verdag/(runtime|extractor)|airflow/sdk|airflow/providers/standard)/|<frozen runpy)'
    r'.*", line \d+ in .*'
    r"|Extension modules: .*)$\n?",
    re.MULTILINE,
)


class NeverBegan(Exception):
    """The process had died before it read its order, so another can take it."""


class Supervision:
    def __init__(
        self, process: RuntimeProcess, assignment: Assignment | None, plane: ControlPlane, log: AttemptLog, grace: float
    ) -> None:
        self.process = process
        self.report: Report | None = None
        self.done: wire.Done | None = None
        self._assignment = assignment
        self._plane = plane
        self._log = log
        self._grace = grace
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._overdue: str | None = None
        self._heard = False
        self._arrived_report: Report | None = None

    async def attempt(self, emit: Emit, *, reuse: bool) -> Report:
        """The report is emitted at once. This returns when the task's callbacks have ended too."""
        assert self._assignment
        token = self._assignment.token
        emit(Started(token, HOSTNAME, self.process.pid))  # first, so that no task begins without a trace
        self.process.send(wire.RunAttempt(self._assignment, reuse))
        await self._follow(emit)
        if self.report is None:
            if self.process.deaf and not self._heard and not self._overdue:
                raise NeverBegan
            self.report = await self._of_death(token)
        return self.report

    async def call_back(self, order: wire.CallBack, seconds: float) -> CallbackEnd:
        self.process.send(order)
        self._after(seconds, f"The callback was stopped after {seconds:g} s.")
        await self._follow(lambda _: None)
        if self.done and not self._overdue:
            return CallbackEnd(self.done.failure)
        never_began = self.process.deaf and not self._heard and not self._overdue
        failure = self._overdue or f"The process of the callback {await self.process.ending()}."
        self.process.drain()
        self._log.say(failure)
        return CallbackEnd(failure, never_began)

    async def _follow(self, emit: Emit) -> None:
        """When cancelled, stops the process, and still answers what its `on_kill` asks."""
        self.process.on_arrival = self._arrived
        try:
            await self._converse(emit)
        except asyncio.CancelledError:
            if self._arrived_report and not self.report:  # behind a request that the task did not wait for
                self._reported(self._arrived_report, emit)
            self._stop()
            try:
                with suppress(TimeoutError):  # no server may be there to answer
                    async with asyncio.timeout(2 * self._grace):
                        await self._converse(lambda _: None)
                self._log.say("The task was stopped.", "warning")
            finally:
                self.done = None
                self.process.kill()
            raise
        finally:
            self.process.on_arrival = None
            if self._timer:
                self._timer.cancel()

    def _arrived(self, notice: wire.Notice) -> None:
        """Time limits change at once, since an earlier request may keep `_converse` waiting for a server."""
        self._heard = True
        if self._overdue:
            return
        if isinstance(notice, Report):
            self._arrived_report = notice
            self._limit_callbacks()
        elif isinstance(notice, wire.Deadline):
            self._keep(notice.seconds)

    async def _converse(self, emit: Emit) -> None:
        while notice := await self.process.receive():
            if isinstance(notice, wire.Ask):
                await answer(self.process, notice, self._plane, self._assignment)
            elif isinstance(notice, Report):
                self._reported(notice, emit)
            elif isinstance(notice, wire.Done):
                self.done = notice
                return

    def _reported(self, report: Report, emit: Emit) -> None:
        if report.outcome is Outcome.FAILED:
            self.process.drain()  # whoever hears of a failure reads the log next
            if self._log.full and report.error:
                self._log.say(report.error)
        self.report = report
        emit(report)

    def _keep(self, seconds: float | None) -> None:
        """The SDK interrupts a task that is out of time. This is for one that does not give way."""
        if seconds is not None:
            self._after(seconds + self._grace, f"it was still running after {seconds:g} s, and was stopped")
        elif self._timer:
            self._timer.cancel()

    def _limit_callbacks(self) -> None:
        self._after(CALLBACK_SECONDS, f"The callbacks were stopped after {CALLBACK_SECONDS:g} s.")

    def _after(self, seconds: float, overdue: str) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(seconds, self._stop, overdue)

    def _stop(self, overdue: str = "it was stopped") -> None:
        self._overdue = overdue
        if self._timer:
            self._timer.cancel()
        self.process.terminate()
        self._timer = self._loop.call_later(self._grace, self._kill)

    def _kill(self) -> None:
        self.process.kill()
        self._timer = self._loop.call_later(self._grace, self.process.exited, -signal.SIGKILL)

    async def _of_death(self, token: str) -> Report:
        ending = await self.process.ending()
        self.process.drain()
        self._log.flush()
        why, detail = (Why.TIMED_OUT, self._overdue) if self._overdue else (Why.PROCESS_DIED, f"it {ending}")
        self._log.say(f"The task's process ended without a report: {detail}.")
        last_words = _NOT_THE_USERS.sub("", self._log.errors.masked(self._log.secrets)).strip()
        return Report(
            token=token,
            outcome=Outcome.FAILED,
            why=why,
            detail=detail,
            error=last_words[-limits.ERROR_CHARS :] or None,
            callbacks_pending=True,
        )
