"""The agent's end of a process that runs the triggers of one DAG folder, or of one version of a DAG."""

import asyncio
import time
from typing import NamedTuple

from verdag.core.model import wire
from verdag.core.model.attempts import Assignment, Fired, Report
from verdag.core.model.instances import Deferral
from verdag.core.model.ports import ControlPlane
from verdag.engine.agent.importing import answer
from verdag.engine.agent.output import AttemptLog, LogSink, Tail
from verdag.engine.agent.runtime_process import RuntimeProcess

SHUTTING_DOWN = "shutting down"
"""Cancel a watch with this message, and its trigger's `on_kill` is not called."""


class _Watched(NamedTuple):
    assignment: Assignment
    plane: ControlPlane
    log: AttemptLog
    outcome: asyncio.Future[Fired | Report | None]
    cleaned_up: asyncio.Future[None]


class TriggerProcess:
    def __init__(self, process: RuntimeProcess, grace: float) -> None:
        self.process = process
        self.pid = process.pid
        self.last_used = time.monotonic()
        self._grace = grace
        self._watched: dict[str, _Watched] = {}
        self._answering: set[asyncio.Task[None]] = set()
        process.on_notice = self._noticed
        process.capture(Tail())

    @property
    def alive(self) -> bool:
        return self.process.open

    @property
    def usable(self) -> bool:
        """Unlike a warm parent, at any age."""
        return self.alive

    @property
    def busy(self) -> bool:
        return bool(self._watched)

    async def watch(
        self, assignment: Assignment, deferral: Deferral, plane: ControlPlane, sink: LogSink
    ) -> Fired | Report | None:
        """None if the process died first."""
        if not self.alive:
            return None
        loop, token = asyncio.get_running_loop(), assignment.token
        log = AttemptLog(sink, self.process.secrets)
        watched = self._watched[token] = _Watched(assignment, plane, log, loop.create_future(), loop.create_future())
        try:
            self.process.send(wire.RunTrigger(assignment, deferral))
            return await watched.outcome
        except asyncio.CancelledError as cancelled:
            self.process.send(wire.CancelTrigger(token, for_good=SHUTTING_DOWN not in cancelled.args))
            await asyncio.wait([watched.cleaned_up], timeout=self._grace)
            raise
        finally:
            if self._watched.get(token) is watched:
                del self._watched[token]
            self.last_used = time.monotonic()

    def _noticed(self, notice: wire.Notice | None) -> None:
        if notice is None:
            for each in self._watched.values():
                _settle(each, None)
            return
        watched = self._watched.get(getattr(notice, "token", None) or "")
        if isinstance(notice, wire.Ask):
            self._answer(notice, watched)
        elif watched and isinstance(notice, wire.Logged):
            watched.log.feed(notice.lines)
        elif watched and isinstance(notice, Fired | Report | wire.Done):
            _settle(watched, None if isinstance(notice, wire.Done) else notice)

    def _answer(self, ask: wire.Ask, watched: _Watched | None) -> None:
        # A thread that a trigger started by itself does not know its deferral, and may still read Connections.
        anyone = watched or next(iter(self._watched.values()), None)
        answering = answer(self.process, ask, anyone.plane if anyone else None, watched.assignment if watched else None)
        task = asyncio.create_task(answering)
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    def close(self) -> None:
        self.process.kill()
        self.process.close()


def _settle(watched: _Watched, outcome: Fired | Report | None) -> None:
    if not watched.outcome.done():
        watched.outcome.set_result(outcome)
    if not watched.cleaned_up.done():
        watched.cleaned_up.set_result(None)
