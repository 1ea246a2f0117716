"""Keeps each notice until its channel has taken it. Every channel has its own queue and thread."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import msgspec

from verdag.gate.webhooks import GIVE_UP_AFTER, TIMEOUT, Failure, wait_after
from verdag.watch.channels import Channel
from verdag.watch.notices import Notice
from verdag.watch.state import State

DROPPED = "dropped"  # among the state's totals
_TICK = 0.2
_FAILURES_IN_A_ROW = 3  # after which the rest of a queue waits too
# The notices of one run keep their order, and one that is always refused holds up no other run's.
_NEXT = """
SELECT key, body, created_at, failures FROM notice AS this
WHERE channel = ? AND due_at <= ? AND NOT EXISTS (
    SELECT 1 FROM notice WHERE channel = this.channel AND dag_id = this.dag_id AND run_id = this.run_id
    AND key < this.key
)
ORDER BY failures, key LIMIT 1
"""


class Outbox:
    def __init__(
        self,
        state: State,
        channels: Sequence[Channel],
        warn: Callable[[str], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._state, self.channels, self._warn, self._clock = state, channels, warn, clock
        self._stopping = threading.Event()
        self._quiet_until = {channel.name: 0.0 for channel in channels}
        self._errors: list[BaseException] = []
        state.sql("UPDATE notice SET due_at = 0")  # what was wrong may be the reason for this start
        for name, count in self.waiting().items():
            if name not in self._quiet_until:
                warn(f"The channel `{name}` is no longer set up, and its notices ({count:,}) are kept for a week.")
                old = "channel = ? AND created_at < ?"
                state.sql(f"DELETE FROM notice WHERE {old}", name, clock() - GIVE_UP_AFTER.total_seconds())

    def add(self, notice: Notice) -> None:
        """Call it in the transaction that stores the verdict."""
        for channel in (each for each in self.channels if notice.event in each.events):
            key = channel.name, notice.dag_id, notice.run_id
            if channel.latest_only:
                self._state.sql("DELETE FROM notice WHERE channel = ? AND dag_id = ? AND run_id = ?", *key)
            insert = "INSERT INTO notice (channel, dag_id, run_id, body, created_at) VALUES (?, ?, ?, ?, ?)"
            self._state.sql(insert, *key, msgspec.json.encode(notice), self._clock())

    def waiting(self) -> dict[str, int]:
        counts = dict(self._state.sql("SELECT channel, count(*) FROM notice GROUP BY channel"))
        return {channel.name: 0 for channel in self.channels} | counts

    def send_due(self, channel: Channel) -> None:
        """Tries each notice that is due once, unless the channel seems to be down."""
        began, in_a_row = self._clock(), 0
        while self._clock() >= self._quiet_until[channel.name] and (
            rows := self._state.sql(_NEXT, channel.name, began)
        ):
            key, body, created_at, failures = rows[0]
            notice = msgspec.json.decode(body, type=Notice)
            if failure := channel.send(notice):
                self._failed(channel, notice, failure, key, created_at, failures)
                in_a_row += 1
                rest = max(failure.retry_after, TIMEOUT.total_seconds() * (in_a_row >= _FAILURES_IN_A_ROW))
                self._quiet_until[channel.name] = self._clock() + rest if rest else 0
            else:
                self._state.sql("DELETE FROM notice WHERE key = ?", key)
                in_a_row = 0
            if self._stopping.wait(channel.pause):
                return

    def _failed(
        self, channel: Channel, notice: Notice, failure: Failure, key: int, created_at: float, failures: int
    ) -> None:
        problem = f"The channel `{channel.name}` was not told of {notice.dag_id} {notice.run_id} ({failure.cause})."
        if self._clock() - created_at < GIVE_UP_AFTER.total_seconds():
            due_at = self._clock() + wait_after(failures).total_seconds()
            self._state.sql("UPDATE notice SET due_at = ?, failures = failures + 1 WHERE key = ?", due_at, key)
            self._warn(f"{problem} The notice is kept.")
            return
        self._warn(f"{problem} The notice is dropped, after {GIVE_UP_AFTER.days} days.")
        with self._state.transaction():
            self._state.sql("DELETE FROM notice WHERE key = ?", key)
            self._state.count(DROPPED, channel.name)

    def flush(self) -> None:
        """One round of all channels, side by side."""
        with self._threads(self.send_due) as threads:
            for thread in threads:
                thread.join()

    @contextmanager
    def sending(self) -> Iterator[None]:
        def keep_sending(channel: Channel) -> None:
            while not self._stopping.wait(_TICK):
                self.send_due(channel)

        with self._threads(keep_sending):
            yield

    def wait(self, seconds: float) -> None:
        """Raises what has ended a channel's thread, so that the watcher never goes on without it."""
        self._stopping.wait(seconds)
        if self._errors:
            raise self._errors[0]

    @contextmanager
    def _threads(self, work: Callable[[Channel], None]) -> Iterator[list[threading.Thread]]:
        def guarded(channel: Channel) -> None:
            try:
                work(channel)
            except BaseException as error:
                self._errors.append(error)
                self._stopping.set()

        self._stopping.clear()
        threads = [threading.Thread(target=guarded, args=[channel], daemon=True) for channel in self.channels]
        try:
            for thread in threads:
                thread.start()
            yield threads
        finally:
            self._stopping.set()
            # A notice that is on its way gets recorded, so that the next start does not send it again.
            deadline = time.monotonic() + TIMEOUT.total_seconds() + 1
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0.0, deadline - time.monotonic()))
        self.wait(0)
