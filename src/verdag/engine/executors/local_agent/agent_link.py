"""A server's connection to a local agent: it shows that the server is there, and answers the tasks' requests."""

import asyncio
import logging
import socket
from collections.abc import Callable

from verdag.core.model.attempts import Lost, Report
from verdag.core.model.ports import ControlPlane
from verdag.engine.executors.local_agent.protocol import (
    PING_SECONDS,
    Answer,
    Ask,
    Link,
    Ping,
    Retract,
    Said,
    ToServer,
    Unrecorded,
)

log = logging.getLogger(__name__)


class AgentLink(Link):
    def __init__(self, plane: ControlPlane, on_other: Callable[[ToServer], None] = lambda _: None) -> None:
        super().__init__(ToServer, self._hear)
        self.unrecorded: dict[str, Report | Lost] = {}
        self._plane = plane
        self._on_other = on_other
        self._answering: dict[int, asyncio.Task[None]] = {}

    async def open(self, connection: socket.socket) -> None:
        await asyncio.get_running_loop().create_unix_connection(lambda: self, sock=connection)
        self._ping()

    def _ping(self) -> None:
        if not self.closed.done():
            self.silence += PING_SECONDS
            self.send(Ping())
            asyncio.get_running_loop().call_later(PING_SECONDS, self._ping)

    def _hear(self, message: ToServer) -> None:
        match message:
            case Ask(number):
                self._answering[number] = asyncio.create_task(self._answer(message))
            case Retract(number):
                if answering := self._answering.pop(number, None):
                    answering.cancel()
            case Unrecorded(end):
                self.unrecorded[end.token] = end
            case Said(level, text):
                log.log(level, "%s", text)
            case Ping():
                pass
            case _:
                self._on_other(message)

    async def _answer(self, ask: Ask) -> None:
        try:
            self.send(Answer(ask.number, await self._plane.ask(ask.assignment, ask.request)))
        except Exception as error:  # the task waits for an answer
            self.send(Answer(ask.number, failure=ascii(error)))
        self._answering.pop(ask.number, None)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        while self._answering:
            self._answering.popitem()[1].cancel()
