"""PostgreSQL, directly or through a pooler in transaction mode: nothing is set that outlasts a transaction."""

import contextlib
import logging
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, text
from sqlalchemy.engine import ExceptionContext

from verdag.engine.store import dialects
from verdag.engine.store.backends import postgres_wakeup
from verdag.engine.store.backends.backend import Mode
from verdag.engine.store.backends.failures import Failure
from verdag.engine.store.backends.postgres_connection import (
    BACKEND,
    NAME_PREFIX,
    WatchedConnection,
    is_pooled,
    is_read_only,
)
from verdag.engine.store.backends.timeouts import CONNECT_SECONDS, Timeouts

log = logging.getLogger(__name__)

PROBE_SECONDS = 0.5
_SILENT = "it does not answer"
# Without these, a server that has vanished would be waited for without end.
_DEFAULTS = {
    "connect_timeout": CONNECT_SECONDS,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
# `idle_in_transaction_session_timeout` would not do: a client that freezes amid a batch of statements is `active`.
# An earlier release does not name its sessions, and is known by the locks that it takes.
_END_STALLED = text("""
    SELECT application_name, pid, pg_terminate_backend(pid) FROM pg_stat_activity AS session
    WHERE datname = current_database() AND usename = session_user AND xact_start IS NOT NULL
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - make_interval(secs => :seconds)
    AND application_name != ALL(:own) AND EXISTS (
        SELECT FROM pg_locks WHERE pid = session.pid AND CASE WHEN starts_with(application_name, :prefix)
            THEN locktype != 'virtualxid' AND (mode != 'AccessShareLock' OR :readers_too)
            ELSE locktype = 'advisory' AND classid = 0 AND objid::bigint = ANY(:keys) END
    )
""")


def open_engine(url: URL) -> Engine:
    return create_engine(url, pool_use_lifo=True, hide_parameters=True)


class Postgres:
    def __init__(self, engine: Engine, timeouts: Timeouts) -> None:
        self._engine, self._timeouts = engine, timeouts
        given = engine.dialect.create_connect_args(engine.url)[1]
        # Of several hosts libpq would take the first that answers, which after a failover is the old primary.
        primary = {"target_session_attrs": "read-write"} if "," in str(given.get("host")) else {}
        self._parameters: dict[str, Any] = {**_DEFAULTS, **primary, **given}
        self._own: weakref.WeakValueDictionary[str, WatchedConnection] = weakref.WeakValueDictionary()
        self._silent = threading.Lock()  # held from when the server stops answering until it answers again
        event.listen(engine, "do_connect", lambda *_: self._connect())
        event.listen(engine, "handle_error", _leave_read_only_server)
        event.listen(engine, "checkin", _drop_if_read_only)

    def begin(self, mode: Mode) -> Connection:
        try:
            return self._begin(mode, directly=True)
        except psycopg.Error:  # most likely that connection had been cut while it lay in the pool
            return self._begin(mode, directly=False)

    def _begin(self, mode: Mode, *, directly: bool) -> Connection:
        """The driver directly saves a tenth of a millisecond, but its errors go past SQLAlchemy."""
        if self._silent.locked():  # so that every caller does not sit out a timeout of its own
            raise exc.TimeoutError(_SILENT)
        tx = self._engine.connect()
        try:
            tx.begin()
            driver: Any = tx.connection.driver_connection
            if directly:
                driver.execute(self._opening(mode, driver.name), prepare=False)
            else:
                tx.exec_driver_sql(self._opening(mode, driver.name))
        except BaseException:
            with tx, contextlib.suppress(exc.DBAPIError):
                tx.rollback()  # if that fails too, SQLAlchemy empties the pool
            raise
        return tx

    def _opening(self, mode: Mode, name: str) -> str:
        """One message, and so no more round trips than a plain BEGIN."""
        settings = [f"application_name = '{name}'", f"lock_timeout = {self._timeouts.lock * 1000:.0f}"]
        if mode is not Mode.READ:
            settings.append(f"idle_in_transaction_session_timeout = {self._timeouts.abandoned * 1000:.0f}")
        if mode is Mode.WRITE_NOT_DURABLY:
            settings.append("synchronous_commit = off")
        level = "REPEATABLE READ" if mode is Mode.READ else "READ COMMITTED"
        return "; SET LOCAL ".join([f"BEGIN ISOLATION LEVEL {level}", *settings])

    def _connect(self) -> WatchedConnection:
        connection = WatchedConnection.open(self._parameters, self._timeouts, self._await_answer)
        try:
            connection.is_pooled = is_pooled(connection.info, connection.execute(BACKEND).fetchone())
        except BaseException:
            connection.close()
            raise
        if connection.is_pooled:  # the next transaction may get a session that lacks what this one prepared
            connection.prepare_threshold = None
        self._own[connection.name] = connection
        return connection

    def _await_answer(self) -> None:
        if not self._timeouts.closing and self._silent.acquire(blocking=False):
            threading.Thread(target=self._probe, name="verdag-database-probe", daemon=True).start()

    def _probe(self) -> None:
        while not self._timeouts.closing:
            time.sleep(PROBE_SECONDS)
            with contextlib.suppress(psycopg.Error):
                with WatchedConnection.open(self._parameters, self._timeouts, None) as connection:
                    connection.execute("SELECT")
                break
        self._silent.release()

    def cause_of(self, failure: Failure) -> str | None:
        if failure is Failure.LOCKED:
            return "another session holds a lock that is needed (see `pg_stat_activity`)"
        return _SILENT if failure is Failure.OUTAGE and self._silent.locked() else None

    def end_stalled_transactions(self, *, readers_too: bool) -> None:
        seconds = self._timeouts.stalled
        values = {
            "seconds": seconds,
            "readers_too": readers_too,
            "prefix": NAME_PREFIX,
            "own": [each.name for each in list(self._own.values()) if not each.closed],
            "keys": [dialects.advisory_key(name) for name in ("claims", "publishing", "schema")],
        }
        with self.begin(Mode.READ) as tx:
            for name, pid, _ in tx.execute(_END_STALLED, values):
                who = name.removeprefix(NAME_PREFIX).rpartition(" ")[0] or f"behind PostgreSQL's session {pid}"
                log.warning(
                    "Ended a transaction of the process %s, which held locks in silence for %g s.", who, seconds
                )
            tx.commit()

    async def listen(self, name: str, woken: Callable[[], None]) -> None:
        await postgres_wakeup.listen(self._parameters, woken)


def _leave_read_only_server(context: ExceptionContext) -> None:
    """Empties the pool. The address may lead to a new primary by now, which only a new connection would reach."""
    if isinstance(context.original_exception, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True


def _drop_if_read_only(connection: WatchedConnection | None, record: Any) -> None:
    """Or a process that only reads would stay with the old primary. A pooler repeats what an earlier server said."""
    if connection and not (connection.closed or connection.is_pooled) and is_read_only(connection.info):
        record.invalidate()
