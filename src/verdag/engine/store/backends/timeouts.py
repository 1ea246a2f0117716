"""How long a process waits for the database. No wait is without an end."""

import threading
import time

LOCK_SECONDS = 30.0
BRIEF_LOCK_SECONDS = 0.1
CONNECT_SECONDS = 10
SILENCE_SECONDS = 10.0
STATEMENT_SECONDS = 3_600.0
STATEMENT_SECONDS_ON_LOOP = 60.0
MIGRATION_SECONDS = 600.0  # for its turn, not for its work


class Timeouts:
    """A scheduler's event loop gives up sooner than other threads, since it also answers tasks and signals."""

    def __init__(self, lease: float) -> None:
        self.loop_thread: int | None = None
        self.closing = False  # then no thread goes on waiting, or it would keep the process from ending
        self.stalled = 2 * lease  # a transaction whose process is silent for so long is ended by a server
        self.abandoned = min(max(6 * lease, 60), 86_400)  # and by PostgreSQL itself, if no server has done so
        self.short = min(max(lease / 2, 0.5), 5)
        self._brief_until = 0.0

    @property
    def lock(self) -> float:
        if not self._is_on_loop:
            return LOCK_SECONDS
        return BRIEF_LOCK_SECONDS if time.monotonic() < self._brief_until else self.short

    @property
    def silence(self) -> float:
        """After this, PostgreSQL is asked on another connection whether it is still at work on the statement."""
        return self.short if self._is_on_loop else SILENCE_SECONDS

    @property
    def statement(self) -> float:
        return STATEMENT_SECONDS_ON_LOOP if self._is_on_loop else STATEMENT_SECONDS

    def lock_was_refused(self) -> None:
        """Many tasks may want that lock. If each had its full wait in turn, the loop would stand still."""
        if self._is_on_loop and time.monotonic() >= self._brief_until:
            self._brief_until = time.monotonic() + 2 * self.short

    def locks_are_free(self) -> None:
        self._brief_until = 0.0

    @property
    def _is_on_loop(self) -> bool:
        return threading.get_ident() == self.loop_thread
