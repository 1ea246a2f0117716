"""A process's end of its channel to the agent."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from verdag.core.model import wire

_ONE_PIECE_BYTES = 4096


class AgentGone(BaseException):
    """Nobody is left to report to. User code must not take this for an error that it can handle."""


class Channel:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
        self.socket.setblocking(True)  # whatever default timeout a DAG file has set
        self._sending = threading.RLock()

    def send(self, notice: wire.Notice) -> None:
        frame = wire.framed(notice)
        try:
            with self._sending, _whole(len(frame)):
                self.socket.sendall(frame)
        except ConnectionError:
            raise AgentGone from None

    def receive(self) -> wire.Order:
        """Reads no further than the order: what follows may carry descriptors."""
        size = int.from_bytes(self._read(wire.HEADER_BYTES), "big")
        with _whole(size):
            order: wire.Order = wire.decode_order(self._read(size))
        return order

    def _read(self, size: int) -> bytes:
        data = b""
        try:
            while len(data) < size and (more := self.socket.recv(size - len(data), socket.MSG_WAITALL)):
                data += more
        except ConnectionError:
            pass
        if len(data) < size:
            raise AgentGone
        return data


def _whole(size: int) -> AbstractContextManager[None]:
    """A timeout raises from a signal handler, and must not leave half of a long message on the channel."""
    return _signals_held() if size > _ONE_PIECE_BYTES else nullcontext()


@contextmanager
def _signals_held() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGALRM, signal.SIGTERM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
