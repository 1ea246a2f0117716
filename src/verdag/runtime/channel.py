"""A process's end of its channel to the agent."""

import os
import socket
import threading

from verdag.model import wire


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
            with self._sending:
                self.socket.sendall(frame)
        except ConnectionError:
            raise AgentGone from None

    def receive(self) -> wire.Order:
        """Reads no further than the order: what follows may carry descriptors."""
        order: wire.Order = wire.decode_order(self._read(int.from_bytes(self._read(wire.HEADER_BYTES), "big")))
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
