"""SQLite, in WAL mode: any number of readers, and one writer at a time."""

import contextlib
import logging
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from verdag.engine.store import wakeup
from verdag.engine.store.backends.backend import Mode
from verdag.engine.store.backends.failures import Failure
from verdag.engine.store.backends.network_disks import network_file_system
from verdag.engine.store.backends.timeouts import BRIEF_LOCK_SECONDS, LOCK_SECONDS, Timeouts

log = logging.getLogger(__name__)

_WRITE_LOCK_BYTE = 120  # of the `-shm` file


def open_engine(url: URL) -> Engine:
    if kind := network_file_system(Path(url.database or "")):
        log.warning(
            "The database %s is on a network disk (%s), where SQLite's locks are not reliable and it can be corrupted. "
            "Move it to a local disk with VERDAG_HOME, or set VERDAG_DATABASE_URL to PostgreSQL.",
            *(url.database, kind),
        )
    # The driver is left in autocommit, so that `begin` can choose how each transaction begins.
    arguments = {"timeout": LOCK_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, pool_use_lifo=True, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _prepare)
    return engine


class Sqlite:
    def __init__(self, engine: Engine, timeouts: Timeouts, home: Path) -> None:
        self._engine, self._timeouts, self._home = engine, timeouts, home

    def begin(self, mode: Mode) -> Connection:
        tx = self._engine.connect()
        try:
            tx.begin()
            driver: Any = tx.connection.driver_connection  # directly, which saves a tenth of a millisecond a task
            if mode is Mode.READ:
                driver.execute(f"PRAGMA busy_timeout = {self._timeouts.lock * 1000:.0f}")
                driver.execute("BEGIN")
            else:
                driver.execute(f"PRAGMA busy_timeout = {BRIEF_LOCK_SECONDS * 1000:.0f}")
                self._take_write_lock(driver, "FULL" if mode is Mode.WRITE else "NORMAL")
        except BaseException:
            tx.close()
            raise
        return tx

    def _take_write_lock(self, driver: sqlite3.Connection, synchronous: str) -> None:
        """In many short waits. In a long one SQLite tries ever more seldom, and nothing can interrupt it."""
        deadline = time.monotonic() + self._timeouts.lock
        while True:
            try:
                driver.execute(f"PRAGMA synchronous = {synchronous}")
                driver.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if not _is_busy(error) or self._timeouts.closing or time.monotonic() >= deadline:
                    raise
            else:
                self._timeouts.locks_are_free()
                return

    def cause_of(self, failure: Failure) -> str | None:
        pid = self._writer() if failure is Failure.LOCKED else None
        return f"it is locked by process {pid}" if pid else None

    def _writer(self) -> int | None:
        """Only Linux tells. The file is not opened, since closing it would drop this process's own locks on it."""
        with contextlib.suppress(OSError, ValueError):
            inode = Path(f"{os.path.realpath(self._engine.url.database or '')}-shm").stat().st_ino
            for line in Path("/proc/locks").read_text().splitlines():
                *_, access, pid, file, first, last = line.split()
                if access == "WRITE" and file.endswith(f":{inode}") and int(first) <= _WRITE_LOCK_BYTE <= int(last):
                    return int(pid)
        return None

    def end_stalled_transactions(self, *, readers_too: bool) -> None:
        """Only the death of a process frees its lock."""

    async def listen(self, name: str, woken: Callable[[], None]) -> None:
        await wakeup.read_pipe(wakeup.pipe_path(self._home, name), woken)


def _is_busy(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


def _prepare(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # SQLite does not wait for a lock when two processes switch a new file at the same moment.
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not _is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
