"""What a server and a local agent say to each other, and the connection that carries it."""

import asyncio
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct

from verdag.core.model.attempts import Assignment, Event, Lost, Report
from verdag.core.model.callbacks import CallbackJob
from verdag.core.model.compiled import CompiledFile
from verdag.core.model.instances import Deferral
from verdag.core.model.ports import Message
from verdag.core.model.questions import AnyQuestion, Failure
from verdag.core.model.runs import Code
from verdag.settings import Settings

PING_SECONDS = 1.0
_HEADER_BYTES = 4


def patience(settings: Settings) -> float:
    """How long a server and an agent wait for a word from each other."""
    return max(settings.orphan_timeout, settings.heartbeat_timeout)


# With any server, which may be of another release. So these keep their names, and a new field needs a default.


class Ping(Struct, frozen=True, tag="ping"):
    """A server sends it, and the agent sends it back."""


class Stop(Struct, frozen=True, tag="stop"):
    token: str
    detail: str | None = None


class Ask(Struct, frozen=True, tag="ask"):
    number: int
    assignment: Assignment | None
    request: Message


class Answer(Struct, frozen=True, tag="answer"):
    number: int
    reply: Message | None = None
    failure: str | None = None


class Retract(Struct, frozen=True, tag="retract"):
    """The request with this number needs no answer any more."""

    number: int


class Unrecorded(Struct, frozen=True, tag="unrecorded"):
    """An attempt's end that the disk would not take. The agent repeats it until a server sends `Stop`."""

    end: Report | Lost


# Only with the server that started the agent.


class Begin(Struct, frozen=True, tag=True):
    settings: dict[str, str]


class Launch(Struct, frozen=True, tag=True):
    assignment: Assignment
    deferral: Deferral | None = None  # for a trigger


class Release(Struct, frozen=True, tag=True):
    token: str


class CallBack(Struct, frozen=True, tag=True):
    job: CallbackJob


class Compile(Struct, frozen=True, tag=True):
    number: int
    code: Code


class Evaluate(Struct, frozen=True, tag=True):
    number: int
    code: Code
    question: AnyQuestion
    seconds: float | None


class Leave(Struct, frozen=True, tag=True):
    """The server is about to end. The agent closes the connection when it has no more need of it."""

    stop_tasks: bool


class Happened(Struct, frozen=True, tag=True):
    event: Event


class Compiled(Struct, frozen=True, tag=True):
    number: int
    compiled: CompiledFile | None = None
    failure: str = ""


class Evaluated(Struct, frozen=True, tag=True):
    number: int
    answer: bytes = b""
    failure: Failure | None = None


class Said(Struct, frozen=True, tag=True):
    """A line for the server's log."""

    level: int
    text: str


ToAgent = Ping | Stop | Answer | Begin | Launch | Release | CallBack | Compile | Evaluate | Leave
ToServer = Ping | Ask | Retract | Unrecorded | Happened | Compiled | Evaluated | Said

_encode = msgspec.msgpack.Encoder().encode


class Link(asyncio.Protocol):
    """One end of a connection. What is sent before it is made waits for it, and what is sent after it is dropped."""

    def __init__(self, receives: Any, on_message: Callable[[Any], None]) -> None:
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # Its owner adds to this at each tick. A clock would count the time for which the owner itself stood still.
        self.silence = 0.0
        self._decode = msgspec.msgpack.Decoder(receives).decode
        self._on_message = on_message
        self._transport: asyncio.Transport | None = None
        self._unsent = bytearray()
        self._received = bytearray()

    def send(self, message: ToAgent | ToServer) -> None:
        body = _encode(message)
        frame = len(body).to_bytes(_HEADER_BYTES, "big") + body
        if self._transport is None:
            self._unsent += frame
        elif not self._transport.is_closing():
            self._transport.write(frame)

    def close(self) -> None:
        if self._transport:
            self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        transport.write(bytes(self._unsent))
        self._unsent.clear()

    def data_received(self, data: bytes) -> None:
        self.silence = 0.0
        received = self._received
        received += data
        while len(received) >= (end := _HEADER_BYTES + int.from_bytes(received[:_HEADER_BYTES], "big")):
            message = self._decode(received[_HEADER_BYTES:end])
            del received[:end]
            self._on_message(message)

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.closed.done():
            self.closed.set_result(None)
