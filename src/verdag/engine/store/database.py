"""Opens the database and hands out transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from verdag.core.model.errors import InvalidInput, StoreUnavailable
from verdag.core.model.versions import Version
from verdag.engine.store import schema, versions, wakeup
from verdag.settings import Settings

BUSY_SECONDS = 30
CACHED_VERSIONS = 512
_UNAVAILABLE = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, sqlite3.OperationalError)


class Store:
    """One for each process. Any thread may open transactions on it."""

    def __init__(self, settings: Settings, engine: Engine) -> None:
        self.settings = settings
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        self._versions: dict[int, Version] = {}

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Creates or migrates the database, and refuses one from a newer release."""
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            remedy = "Set VERDAG_HOME to a folder that you can write to."
            raise InvalidInput(f"Cannot use {settings.home} as the home: {error.strerror}.", remedy) from None
        store = cls(settings, _engine(_url(settings)))
        try:
            with store.read() as tx:
                current = schema.is_current(tx)
            if not current:
                with store.write() as tx:
                    schema.bring_up_to_date(tx)
        except exc.DatabaseError as error:
            raise InvalidInput(f"Cannot use {store.name}: {error.orig}.", "Restore it from a backup.") from None
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @property
    def name(self) -> str:
        """For messages: it holds no password."""
        return f"the database {self.engine.url.database if self.is_sqlite else self.engine.url.set(query={})}"

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view. It never holds up a writer."""
        if self.is_sqlite:
            return self._transaction("BEGIN")
        return self._transaction("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def write(self, *, durable: bool = True, wake: bool = False) -> Iterator[Connection]:
        """A transaction that commits when the block ends. `wake` then has every scheduler look at the database.

        A commit that is not `durable` skips the wait for the disk. It survives the death of any process of ours.
        Until a later durable commit, a power cut or a crash of PostgreSQL can drop it, and the writer is not told.
        """
        if self.is_sqlite:
            opening = [f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}", "BEGIN IMMEDIATE"]
        else:
            opening = [] if durable else ["SET LOCAL synchronous_commit = off"]
        try:
            with self._transaction(*opening) as tx:
                yield tx
                if wake and not self.is_sqlite:
                    wakeup.notify(tx)
        except BaseException:
            self._versions = {}  # one of them may have been rolled back, and its key given to another
            raise
        if wake and self.is_sqlite:
            wakeup.ring(self.settings.home)

    def version(self, tx: Connection, key: int) -> Version:
        """Cached, since a version never changes. Raises `Unsupported` if it needs a feature that we lack."""
        if (version := self._versions.get(key)) is None:
            if len(self._versions) >= CACHED_VERSIONS:
                self._versions = {}
            version = self._versions[key] = versions.read_version(tx, key)
        return version

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as tx:
                for statement in opening:
                    if self.is_sqlite:  # the driver directly, which saves a tenth of a millisecond a task
                        tx.connection.driver_connection.execute(statement)  # type: ignore[union-attr]
                    else:
                        tx.exec_driver_sql(statement)
                yield tx
        except _UNAVAILABLE as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            remedy = "Check that it is running and has disk space, and that VERDAG_DATABASE_URL is right."
            raise StoreUnavailable(f"Cannot use {self.name}: {cause}.", remedy) from error


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.home / "verdag.db"))
    remedy = "Write it like postgresql://user:password@host:5432/database, or unset it for SQLite."
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        raise InvalidInput("VERDAG_DATABASE_URL is not a database URL.", remedy) from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise InvalidInput("VERDAG_DATABASE_URL names neither PostgreSQL nor a SQLite file.", remedy)


def _engine(url: URL) -> Engine:
    if url.get_backend_name() == "sqlite":
        # The driver is left in autocommit, so that `Store` can choose how each transaction begins.
        arguments = {"timeout": BUSY_SECONDS, "isolation_level": None}
        engine = create_engine(url, connect_args=arguments, pool_use_lifo=True, max_overflow=-1, hide_parameters=True)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    # Without these, a server that has vanished would be waited for without end.
    patience = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
    arguments = {name: value for name, value in patience.items() if name not in url.query}
    try:
        return create_engine(url, connect_args=arguments, pool_use_lifo=True, hide_parameters=True)
    except ImportError:
        raise InvalidInput(
            "PostgreSQL's driver is not installed.", "Install Verdag with its `postgres` extra."
        ) from None


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # SQLite does not wait for a lock when two processes switch a new file at the same moment.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
