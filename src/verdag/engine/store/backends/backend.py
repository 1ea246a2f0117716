"""What `Store` needs of each kind of database."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from sqlalchemy import Connection

from verdag.engine.store.backends.failures import Failure


class Mode(Enum):
    READ = auto()
    WRITE = auto()
    WRITE_NOT_DURABLY = auto()


class Backend(Protocol):
    def begin(self, mode: Mode) -> Connection:
        """A connection from the pool, in a transaction that has begun."""

    def cause_of(self, failure: Failure) -> str | None:
        """If it knows more than the driver's message says."""

    def end_stalled_transactions(self, *, readers_too: bool) -> None:
        """Frees the locks that frozen processes hold, where the database allows that."""

    async def listen(self, name: str, woken: Callable[[], None]) -> None:
        """Until cancelled, call `woken` after each wake-up, and whenever one may have been missed."""
