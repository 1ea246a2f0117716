"""The agent's end of the requests that come from a runtime process's children, such as a pool's workers.

Each request comes on a connection of its own, so no answer can reach another asker, and a child that dies halfway
through a request spoils no other.
"""

import asyncio
import itertools
import os
import socket
from collections.abc import Callable
from contextlib import suppress

import msgspec

from verdag.core.model import limits, wire

_READ_BYTES = 64 * limits.KIB
_numbers = itertools.count(-1, -1)  # those of the process itself are not negative

FromChild = wire.Ask | wire.Mask | wire.Logged


class ChildRequests:
    def __init__(self, descriptor: int, deliver: Callable[[FromChild], None]) -> None:
        """The children send their connections over `descriptor`."""
        self.pushed_result = False
        self.secrets: set[str] = set()
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._connections: dict[asyncio.Task[None], socket.socket] = {}
        self._answers: dict[int, asyncio.Future[wire.Answer]] = {}
        self._socket = _own(descriptor)
        self._loop.add_reader(descriptor, self._accept)

    def answer(self, answer: wire.Answer) -> None:
        if (awaited := self._answers.get(answer.number)) and not awaited.done():
            awaited.set_result(answer)

    def close(self) -> None:
        """Whoever still waits, or asks later, is told so at once."""
        if self._socket.fileno() >= 0:
            self._loop.remove_reader(self._socket.fileno())
            self._socket.close()
        for serving, connection in self._connections.items():
            _hang_up(connection)
            serving.cancel()

    def _accept(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._socket, len(wire.CONNECTION), 1)
        except BlockingIOError:
            return
        except OSError:
            data, descriptors = b"", []
        if not data:
            self.close()
        for connection in map(_own, descriptors):
            serving = self._loop.create_task(self._serve(connection))
            self._connections[serving] = connection
            serving.add_done_callback(self._served)

    def _served(self, serving: asyncio.Task[None]) -> None:
        with self._connections.pop(serving) as connection:
            _hang_up(connection)

    async def _serve(self, connection: socket.socket) -> None:
        with suppress(OSError, msgspec.DecodeError):  # the child has died
            size = int.from_bytes(await self._read(connection, wire.HEADER_BYTES), "big")
            notice = wire.decode_notice(await self._read(connection, size))
            if isinstance(notice, FromChild):
                await self._loop.sock_sendall(connection, wire.framed(await self._answer_to(notice)))

    async def _answer_to(self, notice: FromChild) -> wire.Answer:
        number = next(_numbers)
        if isinstance(notice, wire.Mask):
            self.secrets.update(notice.secrets)
        elif isinstance(notice, wire.Ask) and notice.request.get("type") == "SetXCom":
            self.pushed_result |= notice.request.get("key") == "return_value"
        if isinstance(notice, wire.Logged) or notice.number is None:
            self._deliver(notice)
            return wire.Answer(number)
        self._answers[number] = self._loop.create_future()
        try:
            self._deliver(msgspec.structs.replace(notice, number=number))
            return await self._answers[number]
        finally:
            del self._answers[number]

    async def _read(self, connection: socket.socket, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            if not (more := await self._loop.sock_recv(connection, min(size - len(data), _READ_BYTES))):
                raise ConnectionResetError
            data += more
        return data


def _own(descriptor: int) -> socket.socket:
    os.set_inheritable(descriptor, False)
    own = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
    own.setblocking(False)
    return own


def _hang_up(connection: socket.socket) -> None:
    """Closing would not do: a fork at the wrong moment holds a copy of our end."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
