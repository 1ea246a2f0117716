"""Runs attempts in a process that has our terminal, and no time limit of ours, so that a debugger works."""

import logging
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment, Outcome, Report
from verdag.core.model.ports import ControlPlane
from verdag.core.model.reasons import Why
from verdag.engine.agent import forkserver, impersonation, importing
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.settings import Settings

logger = logging.getLogger(__name__)


class Foreground:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._process: RuntimeProcess | None = forkserver.spawn(settings, wire.RuntimeRole.FOREGROUND)
        self._loaded = False

    async def run(self, assignment: Assignment, plane: ControlPlane, options: wire.TrialOptions) -> Report:
        process = await self._ready(assignment, plane)
        if (user := impersonation.other_user(assignment, process)) and not (
            assignment.resumption or assignment.reschedules
        ):
            logger.warning("As on Airflow, a test runs as you. In a run, this task runs as the user `%s`.", user)
        # While the task has the terminal, Ctrl-C is the task's: a debugger takes it for a pause.
        before = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            process.send(wire.RunAttempt(assignment, reuse=True, trial=options))
            return await self._follow(process, assignment, plane)
        finally:
            signal.signal(signal.SIGINT, before)

    async def _follow(self, process: RuntimeProcess, assignment: Assignment, plane: ControlPlane) -> Report:
        report = None
        while (notice := await process.receive()) and not isinstance(notice, wire.Done):
            if isinstance(notice, wire.Ask):
                await importing.answer(process, notice, plane, assignment)
            elif isinstance(notice, Report):
                report = notice
        if report is None:
            detail = f"it {await process.ending()}"
            report = Report(token=assignment.token, outcome=Outcome.FAILED, why=Why.PROCESS_DIED, detail=detail)
        if not (isinstance(notice, wire.Done) and notice.reusable):
            self.close()
        return report

    async def _ready(self, assignment: Assignment, plane: ControlPlane) -> RuntimeProcess:
        process = self._process = self._process or forkserver.spawn(self._settings, wire.RuntimeRole.FOREGROUND)
        if not self._loaded:
            await forkserver.greeting(process)
            loaded = await importing.load(process, wire.Load(assignment.code, None, assignment=assignment), plane)
            if loaded.problem:
                raise importing.ImportFailed(loaded.problem)
            self._loaded = True
        return process

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.close()
        self._process, self._loaded = None, False


@asynccontextmanager
async def foreground(settings: Settings) -> AsyncIterator[Foreground]:
    """Entering it starts the import of Airflow."""
    started = Foreground(settings)
    try:
        yield started
    finally:
        started.close()
