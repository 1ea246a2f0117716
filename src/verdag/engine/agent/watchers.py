"""The agent's end of the processes that run asset watchers.

Airflow's own triggers share one. Those that use the project's code get one for each version of it.
"""

import asyncio
import time
from typing import NamedTuple

from verdag.core.model import watchers, wire
from verdag.core.model.ports import ControlPlane
from verdag.core.model.questions import TriggerArguments, Unanswered
from verdag.core.model.watchers import TriggerCall, WatchedTrigger, WatcherJob
from verdag.engine.agent.evaluators import Evaluators
from verdag.engine.agent.forkserver import CannotStart
from verdag.engine.agent.importing import answer
from verdag.engine.agent.output import AttemptLog, LogSink
from verdag.engine.agent.process_manager import ProcessManager
from verdag.engine.agent.runtime_process import RuntimeProcess
from verdag.engine.agent.triggers import SHUTTING_DOWN

ENDLESS = 2**62  # a watcher's log has no limit, as it runs for months


class _Running(NamedTuple):
    plane: ControlPlane
    log: AttemptLog
    ended: asyncio.Event


class WatcherProcesses:
    def __init__(self, processes: ProcessManager, evaluators: Evaluators) -> None:
        self._processes, self._evaluators = processes, evaluators
        self._started: dict[tuple[str, str | None], _WatcherProcess] = {}
        self._starting = asyncio.Lock()

    async def run(self, job: WatcherJob, plane: ControlPlane, sink: LogSink) -> str:
        began = time.monotonic()
        try:
            calls = tuple([await self._call_of(each, plane, began) for each in job.triggers])
            process = await self._process_for(job)
        except (Unanswered, CannotStart) as error:
            return str(error)
        return await process.run(wire.RunWatchers(job, calls), plane, sink)

    async def _call_of(self, watched: WatchedTrigger, plane: ControlPlane, since: float) -> TriggerCall:
        """An older import may have read a Variable that has changed since."""
        question, seconds = TriggerArguments(watched.dag_id, watched.watcher), self._processes.settings.import_timeout
        return await self._evaluators.evaluate(watched.code, question, plane, seconds, imported_since=since)

    async def _process_for(self, job: WatcherJob) -> "_WatcherProcess":
        key = job.code.root, job.code.copy if job.uses_project else None
        async with self._starting:
            self._started = {key: each for key, each in self._started.items() if each.process.open}
            if key not in self._started:
                grace = self._processes.settings.kill_grace
                self._started[key] = _WatcherProcess(await self._processes.for_user_code(), grace)
            return self._started[key]


class _WatcherProcess:
    """It ends with its last job."""

    def __init__(self, process: RuntimeProcess, grace: float) -> None:
        self.process = process
        self._grace = grace
        self._running: dict[str, _Running] = {}
        self._answering: set[asyncio.Task[None]] = set()
        process.on_notice = self._noticed

    async def run(self, order: wire.RunWatchers, plane: ControlPlane, sink: LogSink) -> str:
        token, process = order.job.token, self.process
        running = self._running[token] = _Running(plane, AttemptLog(sink, process.secrets, ENDLESS), asyncio.Event())
        try:
            process.send(order)
            if process.open:
                await running.ended.wait()
            return f"The process that runs watchers {'lost them' if process.open else await process.ending()}."
        except asyncio.CancelledError as cancelled:
            process.send(wire.CancelTrigger(token, for_good=SHUTTING_DOWN not in cancelled.args))
            await self._see_it_end(running)
            raise
        finally:
            del self._running[token]
            if not self._running:
                process.kill()
                process.close()

    async def _see_it_end(self, running: _Running) -> None:
        """A trigger that blocks the loop or will not stop takes the process with it. The others then start again."""
        try:
            async with asyncio.timeout(self._grace):
                await running.ended.wait()
        except TimeoutError:
            self.process.kill()

    def _noticed(self, notice: wire.Notice | None) -> None:
        token = getattr(notice, "token", None)
        if notice is None:
            for each in self._running.values():
                each.ended.set()
        elif isinstance(notice, wire.Ask):
            # A thread that a trigger started by itself does not know its job, and may still read Connections.
            self._answer(notice, token if token in self._running else next(iter(self._running), None))
        elif token in self._running and isinstance(notice, wire.Logged):
            self._running[token].log.feed(notice.lines)
        elif token in self._running and isinstance(notice, wire.Done):
            self._running[token].ended.set()

    def _answer(self, ask: wire.Ask, token: str | None) -> None:
        ask.request[watchers.SENDER] = token
        task = asyncio.create_task(answer(self.process, ask, self._running[token].plane if token else None, None))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
