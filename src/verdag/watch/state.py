"""What a watcher remembers: its place, the runs that it has seen, and the notices that it has yet to deliver.

One SQLite file, locked for as long as the watcher lives. Times are in seconds since 1970. Those of the place and of
runs are by the server's clock, and those of notices by this machine's.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from verdag.core.model.errors import Conflict, InvalidInput, StoreUnavailable, Unsupported

FORMAT = 1
_APPLICATION_ID = 0x56445741  # "VDWA"
_SCHEMA = f"""
BEGIN;
CREATE TABLE place (
    one INTEGER PRIMARY KEY CHECK (one = 1), url TEXT, since REAL, listed_at REAL, swept_at REAL, dag_ids TEXT
);
CREATE TABLE run (
    dag_id TEXT, run_id TEXT, seen_at REAL, ending TEXT, judged TEXT, instances TEXT, told TEXT, told_id TEXT,
    due_at REAL, check_again INTEGER, failures INTEGER, failing_since REAL, PRIMARY KEY (dag_id, run_id)
);
CREATE INDEX run_due ON run (due_at) WHERE due_at IS NOT NULL;
CREATE TABLE notice (
    key INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT, dag_id TEXT, run_id TEXT, body BLOB, created_at REAL,
    due_at REAL DEFAULT 0, failures INTEGER DEFAULT 0
);
CREATE INDEX notice_of_run ON notice (channel, dag_id, run_id);
CREATE TABLE total (name TEXT, label TEXT, count INTEGER, PRIMARY KEY (name, label));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Place(NamedTuple):
    url: str
    since: float  # nothing older is watched
    listed_at: float  # runs that changed before this are in `run`
    swept_at: float  # and so are the runs of instances that were marked before this
    dag_ids: str = ""  # those that the last start watched, with spaces between them. None of them means all


class Run(Struct):
    dag_id: str
    run_id: str
    seen_at: float
    ending: str | None = None  # its state and dates, as last listed
    judged: str | None = None  # the ending that was last judged in full
    instances: str | None = None  # a digest of their states then
    told: str | None = None  # the decision that was told and still stands
    told_id: str | None = None
    due_at: float | None = None  # when to look at it next
    check_again: bool = False  # it ended after the last sweep, so the next one would miss a mark on it
    failures: int = 0
    failing_since: float | None = None


class State:
    """Any thread may use it."""

    def __init__(self, path: Path, url: str) -> None:
        self.path, self._lock = path, threading.RLock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)
            self._db = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise InvalidInput(f"Cannot open {path}: {error}.", "Give another file to --state.") from None
        try:
            self._claim(url)
        except BaseException:
            self._db.close()
            raise

    def _claim(self, url: str) -> None:
        remedy = "Give another file to --state."
        try:
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            owner, version = (self._db.execute(f"PRAGMA {x}").fetchone()[0] for x in ("application_id", "user_version"))
            if not (owner or version or self._db.execute("SELECT 1 FROM sqlite_master").fetchall()):
                self._db.executescript(_SCHEMA)
            elif owner != _APPLICATION_ID:
                raise InvalidInput(f"{self.path} is not the state of `verdag watch`.", remedy)
            elif version != FORMAT:
                raise Unsupported(f"{self.path} has format {version}, and this release reads {FORMAT}.", "Upgrade.")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Conflict(f"Another `verdag watch` is using {self.path}.", f"Stop it first. {remedy}") from None
            raise InvalidInput(f"Cannot use {self.path} as the state: {error}.", remedy) from None
        if (place := self.place()) and place.url != url:
            raise Conflict(f"{self.path} is the state for {place.url}, not for {url}.", remedy)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def sql(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.Error as error:
                raise StoreUnavailable(
                    f"Cannot use {self.path}: {error}.", "Check its disk, and start again."
                ) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            try:
                self.sql("BEGIN")
                yield
                self.sql("COMMIT")
            finally:
                self._db.rollback()

    def place(self) -> Place | None:
        rows = self.sql("SELECT url, since, listed_at, swept_at, dag_ids FROM place")
        return Place(*rows[0]) if rows else None

    def move(self, place: Place) -> None:
        self.sql("REPLACE INTO place VALUES (1, ?, ?, ?, ?, ?)", *place)

    def run(self, dag_id: str, run_id: str) -> Run | None:
        rows = self.sql("SELECT * FROM run WHERE dag_id = ? AND run_id = ?", dag_id, run_id)
        return Run(*rows[0]) if rows else None

    def save(self, run: Run) -> None:
        values = msgspec.structs.astuple(run)
        self.sql(f"REPLACE INTO run VALUES ({', '.join('?' * len(values))})", *values)

    def forget(self, run: Run) -> None:
        self.sql("DELETE FROM run WHERE dag_id = ? AND run_id = ?", run.dag_id, run.run_id)

    def due(self, now: float, most: int) -> list[Run]:
        """Neither a backlog nor runs that cannot be read keep a new one waiting."""
        query = "SELECT * FROM run WHERE due_at <= ? ORDER BY failures, seen_at DESC, ending, rowid LIMIT ?"
        return [Run(*row) for row in self.sql(query, now, most)]

    def check_again(self, now: float) -> None:
        self.sql("UPDATE run SET check_again = 0, due_at = coalesce(due_at, ?) WHERE check_again", now)

    def prune(self, before: float, told_before: float) -> None:
        """A run that is due stays until it has been judged or told of. One that waits for a sweep stays long too."""
        is_old = "seen_at < CASE WHEN check_again THEN ? ELSE ? END"
        self.sql(f"DELETE FROM run WHERE told IS NULL AND due_at IS NULL AND {is_old}", told_before, before)
        self.sql("DELETE FROM run WHERE told IS NOT NULL AND seen_at < ? AND (due_at IS NULL OR failures)", told_before)

    def waiting_runs(self) -> int:
        return int(self.sql("SELECT count(*) FROM run WHERE due_at IS NOT NULL")[0][0])

    def has_untold_trouble(self) -> bool:
        """Whether a run could not be judged, and nobody was told of it yet."""
        return bool(self.sql("SELECT 1 FROM run WHERE due_at IS NOT NULL AND failures AND told IS NULL LIMIT 1"))

    def false_greens(self) -> dict[str, int]:
        """By DAG, the worst first."""
        return dict(self.sql("SELECT dag_id, count(*) FROM run WHERE told IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"))

    def count(self, name: str, label: str) -> None:
        self.sql(
            "INSERT INTO total VALUES (?, ?, 1) ON CONFLICT (name, label) DO UPDATE SET count = count + 1", name, label
        )

    def totals(self, name: str) -> dict[str, int]:
        return dict(self.sql("SELECT label, count FROM total WHERE name = ?", name))
