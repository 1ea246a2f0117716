"""Real servers whose database is read-only, frozen, locked or behind PgBouncer."""

import signal
import sqlite3
from contextlib import closing, contextmanager

import httpx
import psutil
import pytest

from tests.engine.server.test_faults import DAGS, Journal
from tests.support import pgbouncer
from tests.support.server import Server
from tests.support.services import is_alive, require
from verdag.engine.store import dialects

pytestmark = pytest.mark.slow

SHORT_LEASE = {"VERDAG_SECRET_KEY": "shared by both servers", "VERDAG_LEASE": "1.5", "VERDAG_DRAIN_TIMEOUT": "600"}


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path)


def health_report(server):
    return httpx.get(f"{server.url}/api/v2/monitor/health", timeout=180, trust_env=False).json()


def health(server):
    found = health_report(server)
    return found["metadatabase"]["status"], found["scheduler"]["status"]


def run_chain(server, journal, cli, run_id, number):
    journal.release(run_id)
    journal.hold(server, cli, run_id)
    assert server.wait_for_runs("chain", number)[-1].decision == "ACCEPT"


@pytest.mark.service
def test_behind_pgbouncer_through_a_read_only_spell_cut_connections_and_a_freeze(postgres, journal, cli, monkeypatch):
    require(pgbouncer.binary(), "PgBouncer")
    with pgbouncer.PgBouncer(postgres) as pooler:
        monkeypatch.setenv("VERDAG_DATABASE_URL", pooler.in_place_of(postgres.new_database()))
        with Server(DAGS, env=journal.env | SHORT_LEASE) as server:
            server.wait_for_dags("long_names")
            cli("dags", "trigger", "long_names")
            assert server.wait_for_runs("long_names")[0].decision == "ACCEPT"
            assert "behind a pooler" in server.log

            journal.hold(server, cli, "failover")
            try:
                postgres.set_read_only(True)
                journal.release("failover")
                server.wait_for(lambda: "waits for the database" in server.log and "Work is paused" in server.log)
                server.wait_for(lambda: health(server) == ("healthy", "unhealthy"), "health to show it")
                postgres.cut_connections()
            finally:
                postgres.set_read_only(False)
            assert server.wait_for_runs("chain")[0].decision == "ACCEPT"
            assert journal.tasks("failover") == ["first", "held", "last"]

            with postgres.frozen():
                server.wait_for(lambda: "it does not answer" in server.log, "the freeze to be noticed")
                assert server.stop() == 0
            assert not any(words in server.log for words in ("A bug in Verdag", "Traceback", "set aside"))


def wants_claims_lock(server, postgres, *, granted):
    sessions = f"SELECT pid FROM pg_stat_activity WHERE application_name LIKE 'verdag {server.process.pid}@%'"
    lock = f"objid = {dialects.advisory_key('claims')} AND granted = {granted}"
    return postgres.execute(f"SELECT 1 FROM pg_locks WHERE {lock} AND pid IN ({sessions})")


@contextmanager
def waiting_for_claims_lock(server, postgres, store):
    """The test holds it, and goes on talking so that nobody takes it for frozen."""
    with store.write() as tx:
        dialects.advisory_lock(tx, "claims")
        server.wait_for(lambda: tx.exec_driver_sql("SELECT 1") and wants_claims_lock(server, postgres, granted=False))
        yield tx


def freeze_holding_the_claims_lock(server, postgres, store):
    def has_worked():
        server.process.send_signal(signal.SIGCONT)
        with waiting_for_claims_lock(server, postgres, store):
            server.process.send_signal(signal.SIGSTOP)
        return wants_claims_lock(server, postgres, granted=True)

    server.wait_for(has_worked, "it to freeze with the lock")


@pytest.mark.service
def test_a_server_takes_over_from_one_that_froze_with_the_claims_lock(postgres, journal, cli, request, monkeypatch):
    monkeypatch.setenv("VERDAG_DATABASE_URL", postgres.new_database())
    store, env = request.getfixturevalue("store"), journal.env | SHORT_LEASE
    with Server(DAGS, env=env) as frozen:
        journal.hold(frozen, cli, "moved")
        with Server(DAGS, env=env) as healthy:
            freeze_holding_the_claims_lock(frozen, postgres, store)
            journal.release("moved")
            assert healthy.wait_for_runs("chain")[0].decision == "ACCEPT"
            assert "another session holds a lock" in healthy.log
            assert f"Ended a transaction of the process {frozen.process.pid}@" in healthy.log

            frozen.process.send_signal(signal.SIGCONT)
            with waiting_for_claims_lock(healthy, postgres, store) as tx:
                healthy.process.terminate()
                while healthy.process.poll() is None:
                    tx.exec_driver_sql("SELECT pg_sleep(0.05)")
            assert healthy.process.returncode == 0

            run_chain(frozen, journal, cli, "after", 2)
            assert journal.tasks("moved") == journal.tasks("after") == ["first", "held", "last"]
            assert "A bug in Verdag" not in frozen.log + healthy.log


def test_on_sqlite_through_a_frozen_api_a_damaged_run_and_a_frozen_writer(journal, home, cli):
    with Server(DAGS, env=journal.env | SHORT_LEASE) as server:
        [api] = [
            each for each in psutil.Process(server.process.pid).children() if "verdag.engine.api" in each.cmdline()
        ]
        api.suspend()
        server.wait_for(lambda: not is_alive(api), "the API's process to be killed")
        assert health(server)[0] == "healthy"

        with closing(sqlite3.connect(home / "verdag.db", isolation_level=None, timeout=60)) as writer:
            journal.hold(server, cli, "damaged")
            writer.execute("UPDATE dag_run SET conf = 'not JSON', revision = revision + 1")
            server.wait_for(lambda: health_report(server)["scheduler"]["set_aside"], "the run to be set aside")
            journal.release("damaged")
            server.wait_for(lambda: "The run damaged of chain is set aside" in server.log and "in 2 s" in server.log)
            writer.execute("UPDATE dag_run SET conf = '{}'")
            assert server.wait_for_runs("chain")[0].decision == "ACCEPT"
            assert journal.tasks("damaged") == ["first", "held", "last"]
            assert health_report(server)["scheduler"]["set_aside"] == 0

            writer.execute("BEGIN IMMEDIATE")
            server.wait_for(lambda: "locked" in server.log and health(server) == ("healthy", "unhealthy"))
            assert server.stop() == 0
        assert "A bug in Verdag stopped" not in server.log
