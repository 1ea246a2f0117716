"""Keeps a task's requests until some server has answered them."""

import asyncio
import itertools
from dataclasses import dataclass

from verdag.core.model.attempts import Assignment
from verdag.core.model.errors import VerdagError
from verdag.core.model.ports import Message
from verdag.engine.executors.local_agent.protocol import PING_SECONDS, Answer, Ask, Link, Retract

STALE_SECONDS = 3 * PING_SECONDS


@dataclass
class _Waiting:
    ask: Ask
    reply: asyncio.Future[Answer]
    asked: Link | None = None


class Requests:
    """A `ControlPlane` over the servers that are connected, the earliest first."""

    def __init__(self, servers: list[Link]) -> None:
        self._servers = servers
        self._waiting: dict[int, _Waiting] = {}
        self._numbers = itertools.count()

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        number = next(self._numbers)
        waiting = _Waiting(Ask(number, assignment, request), asyncio.get_running_loop().create_future())
        self._waiting[number] = waiting
        try:
            self._send(waiting)
            answer = await waiting.reply
        except asyncio.CancelledError:
            if waiting.asked:
                waiting.asked.send(Retract(number))
            raise
        finally:
            del self._waiting[number]
        if answer.failure is not None:
            raise VerdagError(answer.failure)
        return answer.reply

    def answered(self, answer: Answer) -> None:
        if (waiting := self._waiting.get(answer.number)) and not waiting.reply.done():
            waiting.reply.set_result(answer)

    def send_again(self) -> None:
        """Call it when a server has come, gone or fallen silent."""
        for waiting in self._waiting.values():
            if not waiting.reply.done():
                self._send(waiting)

    def _send(self, waiting: _Waiting) -> None:
        heard = [server for server in self._servers if server.silence < STALE_SECONDS]
        if waiting.asked in heard or not heard:
            return
        if waiting.asked:  # so that a server which wakes up does not repeat an old write
            waiting.asked.send(Retract(waiting.ask.number))
        waiting.asked = heard[0]
        waiting.asked.send(waiting.ask)
