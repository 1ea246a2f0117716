"""Which failures of a database are outages, and that no wait for one is without an end."""

import asyncio
import random
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psutil
import pytest
from sqlalchemy import delete, exc, insert, select, update

from tests.support import pgbouncer
from tests.support.services import require, wait_for
from verdag.core.model.errors import InvalidInput, LimitExceeded, StoreLocked, StoreUnavailable
from verdag.engine.store import dialects, schema
from verdag.engine.store.database import Store
from verdag.engine.store.tables.configuration import pool
from verdag.settings import load_settings

service = pytest.mark.service


@contextmanager
def opened(url=None):
    """With the waits of a scheduler whose lease is very short."""
    with Store.open(load_settings(database_url=url, lease=0.5)) as store:
        store.spare_this_thread()
        yield store


def set_slots(store, slots):
    with store.write(wake=True) as tx:
        tx.execute(update(pool).values(slots=slots))
    return True


def slots_of(store):
    with store.read() as tx:
        return tx.scalar(select(pool.c.slots))


def once_available(call):
    def attempt():
        try:
            return call()
        except StoreUnavailable:
            return None

    return wait_for(attempt, "the database")


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["direct", "pgbouncer"])
def either_url(request, postgres, url):
    if request.param == "direct":
        yield url
    else:
        require(pgbouncer.binary(), "PgBouncer")
        with pgbouncer.PgBouncer(postgres) as pooler:
            yield pooler.in_place_of(url)


@service
def test_each_sqlstate_is_an_outage_a_refusal_or_a_bug(url):
    outages = "08006 08P01 25006 25P03 28P01 40001 40P01 42501 53100 53200 53300 57014 57P01 57P03 58030"
    expected = dict.fromkeys(outages.split(), StoreUnavailable) | {"55P03": StoreLocked}
    expected |= {"54000": LimitExceeded, "54001": LimitExceeded, "22003": InvalidInput, "XX001": InvalidInput}
    expected |= {"23505": exc.IntegrityError, "42703": exc.ProgrammingError, "55000": exc.OperationalError}
    found = {}
    with opened(url) as store:
        for state in expected:
            with pytest.raises(Exception, match=r"as asked|holds a lock") as raised, store.write() as tx:
                tx.exec_driver_sql(f"DO $$ BEGIN RAISE 'as asked' USING ERRCODE = '{state}'; END $$")
            found[state] = raised.type
    assert found == expected


@service
def test_what_postgresql_would_refuse_again_is_no_outage(url):
    with opened(url) as store:
        with pytest.raises(LimitExceeded, match=r"index row.*shorter name"), store.write() as tx:
            tx.execute(insert(pool).values(name=random.Random(0).randbytes(2_000).hex(), slots=1))
        with pytest.raises(LimitExceeded), store.read() as tx:
            tx.execute(select(pool).where(pool.c.slots.in_(range(70_000))))
        with pytest.raises(InvalidInput, match="NUL"), store.read() as tx:
            tx.exec_driver_sql("SELECT %s", ("\0",))


def test_a_number_that_no_column_holds_is_refused(any_store):
    with pytest.raises(InvalidInput, match="usual range"):
        set_slots(any_store, 2**70)


def test_sqlites_codes_tell_an_outage_from_a_refusal_and_a_bug(store):
    def fail(*statements):
        with pytest.raises(Exception) as raised, store.write() as tx:
            tx.connection.driver_connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1_000_000)
            list(map(tx.exec_driver_sql, statements))
        store.engine.dispose()
        return raised.type

    grow = "UPDATE pool SET description = zeroblob(900000)"
    assert fail("PRAGMA max_page_count = 1", grow) is StoreUnavailable
    assert fail("PRAGMA query_only = ON", grow) is StoreUnavailable
    assert fail("SELECT zeroblob(2000000)") is LimitExceeded
    assert fail("SELECT no_such_column FROM pool") is exc.OperationalError


@service
def test_a_connection_that_was_cut_in_the_pool_fails_nothing(postgres, url):
    with opened(url) as store:
        with store.read(), store.read(), store.read():
            pass
        assert postgres.cut_connections() >= 3
        assert set_slots(store, 3)
        with pytest.raises(StoreUnavailable), store.write() as tx:
            postgres.cut_connections()
            tx.execute(delete(pool))
        assert slots_of(store) == 3


class Relay:
    """An address that leads to whichever port the test says. It can swallow what the open connections send."""

    def __init__(self, port):
        self.port, self._sockets, self._swallowed = port, [], set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def swallow(self):
        self._swallowed.update(self._sockets)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        for each in [self._listener, *self._sockets]:
            each.close()

    def _accept(self):
        while True:
            try:
                near = self._listener.accept()[0]
            except OSError:
                return
            far = socket.create_connection(("127.0.0.1", self.port))
            self._sockets += [near, far]
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target):
        try:
            while data := source.recv(65536):
                if source not in self._swallowed:
                    target.sendall(data)
            if source not in self._swallowed:
                target.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass


@service
def test_writers_and_readers_leave_a_primary_that_was_demoted(own_postgres, postgres, url):
    old, name = own_postgres, url.rpartition("/")[2]
    old.execute(f"CREATE DATABASE {name}")
    several = f"postgresql://postgres@/{name}?host=127.0.0.1:{old.port}&host=127.0.0.1:{postgres.port}"
    with closing(Relay(old.port)) as relay:
        moving = f"postgresql://postgres@{relay.address}/{name}"
        with opened(url) as new, opened(moving) as writer, opened(moving) as reader, opened(several) as chooser:
            old.set_read_only(True)
            with pytest.raises(StoreUnavailable, match=r"read-only.*failover"):
                set_slots(writer, 1)
            assert slots_of(reader) == schema.DEFAULT_POOL_SLOTS
            relay.port = postgres.port
            set_slots(writer, 2)
            assert slots_of(new) == slots_of(reader) == 2
            once_available(lambda: set_slots(chooser, 3))
            assert slots_of(new) == 3


@service
def test_a_connection_that_swallows_all_is_given_up_with_its_locks(postgres, url):
    with (
        closing(Relay(postgres.port)) as relay,
        opened(url.replace(f"127.0.0.1:{postgres.port}", relay.address)) as store,
    ):
        with pytest.raises(StoreUnavailable, match="does not answer"), store.write() as tx:
            tx.execute(update(pool).values(slots=1))
            relay.swallow()
            tx.execute(select(pool))
        once_available(lambda: store.end_stalled_transactions() or set_slots(store, 2))


@service
def test_a_frozen_postgresql_is_an_outage_and_a_slow_statement_is_none(postgres, either_url):
    with opened(either_url) as store:
        with store.read() as tx:
            tx.exec_driver_sql("SELECT pg_sleep(1)")
        with postgres.frozen():
            for _ in range(200):  # only the first waits, or this would outlast the test's timeout
                with pytest.raises(StoreUnavailable, match="does not answer"):
                    set_slots(store, 1)
        once_available(lambda: set_slots(store, 2))


def test_a_closed_store_keeps_no_thread_waiting(any_store):
    with Store.open(any_store.settings) as store, ThreadPoolExecutor() as threads, any_store.write() as tx:
        tx.execute(update(pool).values(slots=1))
        waiting = threads.submit(set_slots, store, 2)
        wait_for(store.engine.pool.checkedout)
        store.close()
        assert isinstance(waiting.exception(timeout=20), StoreUnavailable)  # its own wait is longer


FREEZES = """
import os, signal, sys
from verdag.engine.store.database import Store
from verdag.settings import load_settings

def freeze():
    os.kill(os.getpid(), signal.SIGSTOP)

def values():
    yield from [[1]] * 2_000
    freeze()

with Store.open(load_settings(database_url=sys.argv[2] or None)) as store:
    try:
        with store.read() if sys.argv[1] == "reading" else store.write() as tx:
            if sys.argv[1] == "amid a batch":
                tx.connection.cursor().executemany("UPDATE pool SET slots = %s", values())
            else:
                tx.exec_driver_sql("SELECT * FROM pool" if sys.argv[1] == "reading" else "UPDATE pool SET slots = 1")
                freeze()
    except Exception:
        sys.exit(3)
"""


@contextmanager
def frozen_process(where, url=""):
    with subprocess.Popen([sys.executable, "-c", FREEZES, where, url]) as process:
        try:
            wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED, "it to freeze")
            yield process
        finally:
            process.kill()


@service
def test_the_locks_of_a_frozen_process_are_freed_and_its_writes_never_land(either_url, caplog):
    """PostgreSQL's own timeout for idle transactions does not cover this one."""
    with opened(either_url) as store, frozen_process("amid a batch", either_url) as process:
        with pytest.raises(StoreLocked):
            set_slots(store, 2)
        once_available(lambda: store.end_stalled_transactions() or set_slots(store, 2))
        assert f"the process {process.pid}@" in caplog.text
        psutil.Process(process.pid).resume()
        assert (process.wait(), slots_of(store)) == (3, 2)


@service
def test_a_migration_gets_past_a_frozen_reader_but_ends_no_other_programs_session(url, monkeypatch, caplog):
    import psycopg

    monkeypatch.setattr(schema, "migrate", lambda tx: tx.exec_driver_sql("ALTER TABLE pool ADD COLUMN added int"))
    with opened(url) as store, frozen_process("reading", url), psycopg.connect(url) as someone_else:
        someone_else.execute("LOCK TABLE variable")
        with store.write() as tx:
            tx.execute(update(schema.stamp).values(version_num="0001"))
        with opened(url):
            assert "The migration waits" in caplog.text
        assert someone_else.execute("SELECT added FROM pool").fetchall() == [(None,)]


@service
def test_a_silent_holder_of_the_claims_lock_from_an_earlier_release_is_ended_without_privileges(postgres, url):
    import psycopg

    name = url.rpartition("/")[2]
    postgres.execute(f"CREATE USER {name}")
    postgres.execute(f"ALTER DATABASE {name} OWNER TO {name}")
    url = url.replace("postgres@", f"{name}@")

    def claim():
        store.end_stalled_transactions()
        with store.write() as tx:
            dialects.advisory_lock(tx, "claims")
        return True

    with opened(url) as store, closing(psycopg.connect(url)) as earlier:
        earlier.execute("SELECT pg_advisory_xact_lock(%s)", [dialects.advisory_key("claims")])
        once_available(claim)


@pytest.mark.slow
def test_a_frozen_writer_on_sqlite_is_named_and_holds_up_no_reader():
    with opened() as store, frozen_process("writing") as process:
        holder = f"by process {process.pid}" if sys.platform == "linux" else ""
        for _ in range(3):
            with pytest.raises(StoreLocked, match=f"locked.*{holder}"):
                set_slots(store, 2)
        assert slots_of(store) == schema.DEFAULT_POOL_SLOTS
        psutil.Process(process.pid).resume()
        assert (process.wait(), slots_of(store)) == (0, 1)


@service
def test_statements_are_prepared_only_on_a_direct_connection(either_url, url):
    with opened(either_url) as store, opened(either_url) as other:
        for number in range(12):
            with store.read() as tx:
                tx.execute(select(pool))
                set_slots(other, number)
        with store.read() as tx:
            assert bool(tx.exec_driver_sql("SELECT * FROM pg_prepared_statements").all()) == (either_url == url)


@service
def test_a_write_wakes_a_listener_also_after_its_connection_is_cut(postgres, either_url):
    async def hear(store):
        seen, woken = [], asyncio.Event()
        listener = asyncio.create_task(store.listen("test", woken.set))
        for slots in range(4):
            while slots and seen[-1:] != [slots]:
                await asyncio.wait_for(woken.wait(), 60)
                woken.clear()
                seen.append(once_available(lambda: slots_of(store)))
            if slots == 2:
                postgres.cut_connections()
            once_available(lambda slots=slots: set_slots(store, slots + 1))
        listener.cancel()

    with opened(either_url) as store:
        asyncio.run(hear(store))


@pytest.mark.parametrize(("kind", "warns"), [("nfs4", True), ("fuse.sshfs", True), ("cifs", True), ("ext4", False)])
def test_sqlite_on_a_network_disk_is_warned_of(kind, warns, tmp_path, monkeypatch, caplog):
    """Mounting needs privileges, so the table of mounts is made up."""
    (tmp_path / "share").mkdir()
    (tmp_path / "link").symlink_to("share")
    mounts = {"/": "ext4", str(tmp_path): "nfs", str(tmp_path / "share"): kind, str(tmp_path / "sh"): "nfs"}
    table = [SimpleNamespace(mountpoint=point, fstype=each) for point, each in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: table)
    with Store.open(load_settings(home=tmp_path / "link/home")):
        assert (f"network disk ({kind})" in caplog.text, bool(caplog.text)) == (warns, warns)
