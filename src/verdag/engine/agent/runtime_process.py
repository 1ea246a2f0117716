"""The agent's end of one runtime process: its channel, its output and its life."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import msgspec

from verdag.core.model import limits, wire
from verdag.engine.agent import descendants
from verdag.engine.agent.child_requests import ChildRequests
from verdag.engine.agent.output import AttemptLog, Tail
from verdag.masking import Secrets

READ_BYTES = 64 * limits.KIB
QUIET_SECONDS = 0.025  # a short task's output waits in its pipe, and is read in one go at the end
STATUS_SECONDS = 3.0  # how long the exit status may lag behind the closing of the channel
_DRAIN_READS = 32  # more than a pipe holds; a child that was left behind may write for ever


class RuntimeProcess:
    def __init__(self, *, piped: bool = True) -> None:
        """`theirs` are the descriptors to give to the process: channel, standard output, standard error."""
        self._loop = asyncio.get_running_loop()
        self._pipes: dict[int, bool] = {}  # whether each is standard error
        self.socket, other_end = socket.socketpair()
        self.theirs = [other_end.detach()]
        try:
            for stderr in (False, True) if piped else ():
                reading, writing = os.pipe()
                self._pipes[reading] = stderr
                self.theirs.append(writing)
                os.set_blocking(reading, False)
        except OSError:
            for descriptor in (self.socket.detach(), *self._pipes, *self.theirs):
                os.close(descriptor)
            raise
        self.socket.setblocking(False)
        self._loop.add_reader(self.socket.fileno(), self._read)

        self.pid = 0
        self.status: asyncio.Future[int] = self._loop.create_future()
        self.open = True  # it may still say something
        self.deaf = False  # it ended with an order unread
        self.closed = False  # nobody waits to hear more of it
        self.attempts = 0
        self.users: dict[str, dict[str, str]] = {}  # as in `Loaded`, once it has imported a file
        self.secrets = Secrets()
        self.output: AttemptLog | Tail = Tail()
        self._inbox: asyncio.Queue[wire.Notice | None] = asyncio.Queue()
        self.on_notice: Callable[[wire.Notice | None], None] = self._inbox.put_nowait
        self.on_arrival: Callable[[wire.Notice], None] | None = None  # sees every notice, before it waits its turn
        self._received = bytearray()
        self._descriptors: list[int] = []  # that came with it
        self._children: ChildRequests | None = None
        self._unsent = bytearray()
        self._listening: set[int] = set()
        self._quiet: asyncio.TimerHandle | None = None

    def handed_over(self) -> None:
        while self.theirs:
            os.close(self.theirs.pop())

    def send(self, order: wire.Order) -> None:
        if isinstance(order, wire.Answer) and order.number < 0:
            if self._children:
                self._children.answer(order)
        elif self.open:
            waiting = bool(self._unsent)
            self._unsent += wire.framed(order)
            if not waiting and not self._write():
                self._loop.add_writer(self.socket.fileno(), self._write_more)

    def _write(self) -> bool:
        try:
            del self._unsent[: self.socket.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self.deaf = True
            self._unsent.clear()
        return not self._unsent

    def _write_more(self) -> None:
        if self._write():
            self._loop.remove_writer(self.socket.fileno())

    async def receive(self) -> wire.Notice | None:
        """None once the process has nothing more to say."""
        return await self._inbox.get() if self.open or not self._inbox.empty() else None

    def _read(self) -> bool:
        try:
            data, descriptors, _, _ = socket.recv_fds(self.socket, READ_BYTES, 1)
            self._descriptors += descriptors
        except BlockingIOError:
            return False
        except OSError:
            self.deaf, data = True, b""
        self._received += data
        try:
            self._deliver()
        except msgspec.DecodeError:  # user code wrote to a descriptor that is not its own
            self.kill()
            data = b""
        if not data:
            self._hang_up()
        return self.open

    def _deliver(self) -> None:
        received = self._received
        while len(received) >= (end := wire.HEADER_BYTES + int.from_bytes(received[: wire.HEADER_BYTES], "big")):
            notice = wire.decode_notice(received[wire.HEADER_BYTES : end])
            del received[:end]
            self._noticed(notice)

    def _noticed(self, notice: wire.Notice) -> None:
        if self.on_arrival:
            self.on_arrival(notice)
        if isinstance(notice, wire.Mask):
            self.secrets.add(notice.secrets)
            if notice.number is not None:
                self.send(wire.Answer(notice.number))
        elif isinstance(notice, wire.ForChildren):
            self._dismiss_children()
            if self._descriptors:  # it is dropped if we can open no more files
                self._children = ChildRequests(self._descriptors.pop(0), self._noticed)
        elif isinstance(notice, wire.AskOfChildren):
            children = self._children
            told = {"secrets": [*children.secrets], "pushed_result": children.pushed_result} if children else None
            self.send(wire.Answer(notice.number, told))
        else:
            if isinstance(notice, wire.Done) and not notice.token:  # or they would speak for the next attempt
                self._dismiss_children()
            self.on_notice(notice)

    def _dismiss_children(self) -> None:
        if self._children:
            self._children.close()
            self._children = None

    def _hang_up(self) -> None:
        if self.open:
            self.open = False
            self._loop.remove_reader(self.socket.fileno())
            if self._unsent:
                self._loop.remove_writer(self.socket.fileno())
            self.socket.close()
            self._dismiss_children()
            while self._descriptors:
                os.close(self._descriptors.pop())
            self.on_notice(None)

    def exited(self, status: int) -> None:
        """A child of its own may hold the channel open, so this also ends the conversation."""
        if not self.status.done():
            self.status.set_result(status)
        while self.open and self._read():
            pass
        self._hang_up()

    def capture(self, output: AttemptLog | Tail) -> None:
        self.output = output
        for pipe, stderr in self._pipes.items():
            if stderr:
                self._listen(pipe)
            elif pipe not in self._listening and not self._quiet:
                self._quiet = self._loop.call_later(QUIET_SECONDS, self._listen, pipe)

    def _listen(self, pipe: int) -> None:
        if pipe in self._pipes and pipe not in self._listening:
            self._listening.add(pipe)
            # What was logged before an error must stand before it.
            self._loop.add_reader(pipe, self._read_both if self._pipes[pipe] else lambda: self._read_pipe(pipe))

    def _read_both(self) -> None:
        for pipe in list(self._pipes):
            self._read_pipe(pipe)

    def _read_pipe(self, pipe: int) -> bool:
        try:
            data = os.read(pipe, READ_BYTES)
        except BlockingIOError:
            return False
        if data:
            self.output.feed(data, stderr=self._pipes[pipe])
        else:
            self._close_pipe(pipe)
        return len(data) == READ_BYTES

    def drain(self) -> None:
        for pipe in list(self._pipes):
            for _ in range(_DRAIN_READS):
                if not self._read_pipe(pipe):
                    break

    def release_output(self) -> None:
        """Take what is left for the current log, and stop reading."""
        self.drain()
        if isinstance(self.output, AttemptLog):
            self.output.flush()
        self.output = Tail()
        if self._quiet:
            self._quiet.cancel()
            self._quiet = None
        while self._listening:
            self._loop.remove_reader(self._listening.pop())

    def _close_pipe(self, pipe: int) -> None:
        if pipe in self._listening:
            self._listening.remove(pipe)
            self._loop.remove_reader(pipe)
        del self._pipes[pipe]
        os.close(pipe)

    def close(self) -> None:
        """A process that waits for an order ends when its channel closes."""
        self.closed = True
        self.handed_over()
        self.release_output()
        for pipe in list(self._pipes):
            self._close_pipe(pipe)
        self._hang_up()

    def terminate(self) -> None:
        if self.pid and not self.status.done():
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGTERM)

    def kill(self) -> None:
        if self.pid and not self.status.done():
            descendants.kill_tree(self.pid)

    async def ending(self, patience: float = STATUS_SECONDS) -> str:
        """How it ended, as the end of a sentence. One that closed its channel and lives on is killed."""
        await asyncio.wait([self.status], timeout=patience)
        if not self.status.done():
            self.kill()
            return "closed its channel to the agent"
        return wire.ending(self.status.result())
