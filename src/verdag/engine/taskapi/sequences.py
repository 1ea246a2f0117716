"""Remembers which map indexes have an XCom, so that reading a long sequence item by item takes linear time.

Each instance of a task that maps over a mapped task asks for the length and then for one item, so
the memory is shared between attempts. Values are always read from the database.
"""

import threading
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from verdag.engine.store import xcoms
from verdag.engine.store.xcoms import Series

SHORTEST = 50
REMEMBERED = 64
# An ended task's XComs change with a clear, which is noticed at once, or by a person's edit, which takes this long.
FRESH_FOR = timedelta(seconds=10)


class _Known(NamedTuple):
    indexes: Sequence[int]
    clear_number: int | None
    read_at: datetime
    only_for: str | None  # while the task is still running, each reader has a view of its own


class Sequences:
    def __init__(self) -> None:
        self._known: dict[Series, _Known] = {}
        self._lock = threading.Lock()

    def indexes(self, tx: Connection, series: Series, reader: str, now: datetime) -> Sequence[int]:
        known = self._known.get(series)
        if (
            known
            and known.only_for in (None, reader)
            and abs(now - known.read_at) < FRESH_FOR
            and known.clear_number == xcoms.clear_number(tx, series)
        ):
            return known.indexes
        indexes = xcoms.map_indexes(tx, series)
        if len(indexes) >= SHORTEST:
            only_for = None if xcoms.is_complete(tx, series) else reader
            self._remember(series, _Known(indexes, xcoms.clear_number(tx, series), now, only_for))
        return indexes

    def forget(self, series: Series) -> None:
        with self._lock:
            self._known.pop(series, None)

    def _remember(self, series: Series, known: _Known) -> None:
        with self._lock:
            self._known.pop(series, None)
            self._known[series] = known
            if len(self._known) > REMEMBERED:
                del self._known[next(iter(self._known))]
