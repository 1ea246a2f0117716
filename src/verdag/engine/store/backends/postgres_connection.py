"""A connection to PostgreSQL that gives up on a server which has stopped answering.

TCP's keepalives do not notice a frozen server, or a proxy that swallows what it is sent: the kernel there still
acknowledges every packet. A fixed deadline would end a slow statement each time that it was tried. So after a silence,
a second connection asks whether the statement is still being worked on.
"""

import contextlib
import math
import os
import re
import secrets
import socket
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import psycopg

from verdag.engine.store.backends.timeouts import Timeouts

T = TypeVar("T")
Steps = Generator[Any, Any, T]  # psycopg sends each step whether the socket is ready, ten times a second

NAME_PREFIX = "verdag "
BACKEND = "SELECT pg_backend_pid()"
# A commit that waits for a synchronous standby which has gone is not at work.
_AT_WORK = """
    SELECT FROM pg_stat_activity WHERE application_name = %s AND state IN ('active', 'disabled')
    AND wait_event_type IS DISTINCT FROM 'Client' AND wait_event IS DISTINCT FROM 'SyncRep'
"""


@dataclass
class _Silence:
    began: float
    asked_at: float
    is_hopeless: bool = False


class WatchedConnection(psycopg.Connection[Any]):
    name: str  # its `application_name` during a transaction, by which it is found behind a pooler too
    is_pooled = False
    _parameters: dict[str, Any]
    _timeouts: Timeouts
    _on_silence: Callable[[], None] | None  # None for a connection that only asks after another

    @classmethod
    def open(cls, parameters: dict[str, Any], timeouts: Timeouts, on_silence: Callable[[], None] | None) -> Self:
        """`on_silence` is called when it gives up on the server."""
        try:
            # In autocommit, so that one message can begin a transaction and set its timeouts.
            connection = cls.connect(**parameters, autocommit=True)
        except psycopg.errors.ConnectionTimeout:
            if on_silence:
                on_silence()
            raise
        host = re.sub(r"[^\w.-]", "", socket.gethostname(), flags=re.ASCII)
        connection.name = f"{NAME_PREFIX}{os.getpid()}@{host[:38]} {secrets.token_hex(4)}"
        connection._parameters, connection._timeouts, connection._on_silence = parameters, timeouts, on_silence
        return connection

    def wait(self, gen: Steps[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: Steps[T]) -> Steps[T]:
        silence: _Silence | None = None
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    silence = None
                elif silence is None:
                    silence = _Silence(began=time.monotonic(), asked_at=time.monotonic())
                elif silence.is_hopeless:  # only now, since the answer may have come while the server was being asked
                    self._give_up()
                else:
                    self._weigh(silence)
                wanted = steps.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _weigh(self, silence: _Silence) -> None:
        now = time.monotonic()
        if self._timeouts.closing or now - silence.began > self._timeouts.statement:
            silence.is_hopeless = True
        elif now - silence.asked_at > self._timeouts.silence:
            silence.is_hopeless = not self._on_silence or not self._is_worked_on()
            silence.asked_at = time.monotonic()

    def _is_worked_on(self) -> bool:
        parameters = self._parameters | {"connect_timeout": math.ceil(self._timeouts.silence)}
        try:
            with self.open(parameters, self._timeouts, None) as other:
                return other.execute(_AT_WORK, [self.name]).fetchone() is not None
        except psycopg.Error as error:
            # libpq gives no SQLSTATE for a refused connection. A server that is full is alive.
            return any(words in str(error) for words in ("too many", "connection slots", "no more connections"))

    def _give_up(self) -> None:
        cut(self)
        if self._on_silence:
            self._on_silence()


def is_pooled(info: psycopg.ConnectionInfo, backend: Any) -> bool:
    """A pooler greets its clients with a process id that it has made up. `backend` is the row that `BACKEND` gave."""
    return bool(backend[0] != info.backend_pid)


def is_read_only(info: psycopg.ConnectionInfo) -> bool:
    """PostgreSQL announces both from version 14 on."""
    return "on" in (info.parameter_status("in_hot_standby"), info.parameter_status("default_transaction_read_only"))


def cut(connection: psycopg.BaseConnection[Any]) -> None:
    """Whatever waits for it then fails, as for any lost connection."""
    with contextlib.suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as copy:
        copy.shutdown(socket.SHUT_RDWR)
