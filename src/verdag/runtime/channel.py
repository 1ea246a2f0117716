"""A process's end of its channel to the agent, and the way by which its children reach the agent."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from verdag.core.model import wire
from verdag.core.model.errors import VerdagError
from verdag.runtime import unstorable

_ONE_PIECE_BYTES = 4096


class AgentGone(BaseException):
    """Nobody is left to report to. User code must not take this for an error that it can handle."""


class NotServed(VerdagError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"A process or thread that a task started cannot reach Verdag: {cause}.",
            "Have the task wait for it, or read the value in the task and pass it on.",
        )


class Channel:
    """Only the process that made it uses `socket`. A child sends a new connection over `for_children` each time."""

    def __init__(self, descriptor: int, *, of_parent: bool = False) -> None:
        """With `of_parent`, the descriptor is the parent's `for_children`."""
        os.set_inheritable(descriptor, False)
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
        self.socket.setblocking(True)  # whatever default timeout a DAG file has set
        self.for_children = self.socket if of_parent else None
        self._pid = None if of_parent else os.getpid()
        self._sending = threading.RLock()

    @property
    def is_inherited(self) -> bool:
        return os.getpid() != self._pid

    def send(self, notice: wire.Notice) -> None:
        if self.is_inherited:
            with suppress(NotServed):
                self.ask_as_child(notice)
            return
        frame = _framed(notice)
        try:
            with self._sending, _whole(len(frame)):
                self.socket.sendall(frame)
        except ConnectionError:
            raise AgentGone from None

    def receive(self) -> wire.Order:
        """Reads no further than the order: what follows may carry descriptors."""
        return _receive(self.socket)

    def open_for_children(self) -> socket.socket | None:
        """Before a child is started. Most tasks start none, and so pay nothing."""
        if not (self.for_children or self.is_inherited):
            with self._sending, suppress(OSError):  # a child that asks is then told that it cannot
                if not self.for_children:
                    self.for_children = _connect_over(self.socket, wire.framed(wire.ForChildren()))
        return self.for_children

    def close_for_children(self) -> None:
        """Also in every child that is still there."""
        if self.for_children:
            with self.for_children, suppress(OSError):
                self.for_children.shutdown(socket.SHUT_RDWR)
            self.for_children = None

    def ask_as_child(self, notice: wire.Notice) -> wire.Answer:
        """It shares nothing, not even a lock, with any other process or thread."""
        frame = _framed(notice)
        if not (for_children := self.open_for_children()):
            raise NotServed("it was not forked by Python, or the task could open no more files")
        try:
            with _connect_over(for_children, wire.CONNECTION) as connection:
                connection.sendall(frame)
                answer = _receive(connection)
        except (AgentGone, ConnectionError):
            raise NotServed("the task has ended") from None
        except OSError as error:
            if error.errno is None:  # a signal handler of the user's raised it
                raise
            raise NotServed(str(error.strerror)) from None
        assert isinstance(answer, wire.Answer)
        return answer


def _framed(notice: wire.Notice) -> bytes:
    try:
        return wire.framed(notice)
    except unstorable.ERRORS:
        if isinstance(notice, wire.Ask):
            request = dict(notice.request)
            name = f"{request['type']} {request['key']!r}" if "key" in request else request["type"]
            unstorable.check(f"The value for {name}", request.pop("value", None))
            unstorable.check(f"The request {name}", request)
        raise


def _connect_over(existing: socket.socket, message: bytes) -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            ours.setblocking(True)
            socket.send_fds(existing, [message], [theirs.fileno()])
        except BaseException:
            ours.close()
            raise
    return ours


def _receive(connection: socket.socket) -> wire.Order:
    size = int.from_bytes(_read(connection, wire.HEADER_BYTES), "big")
    with _whole(size):
        order: wire.Order = wire.decode_order(_read(connection, size))
    return order


def _read(connection: socket.socket, size: int) -> bytes:
    data = b""
    try:
        while len(data) < size and (more := connection.recv(size - len(data), socket.MSG_WAITALL)):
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
