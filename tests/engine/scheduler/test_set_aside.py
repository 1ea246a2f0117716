"""One bad run, event, schedule or backfill holds up nothing else, is tried again, and can be seen meanwhile."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from sqlalchemy import insert, text

from tests.support.api import client_for
from tests.support.engine import EPOCH, Clock, Engine
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.backfills import Backfill
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.schedule import CronInterval
from verdag.engine.operations import backfills, marking, schedules
from verdag.engine.store import attempts, dialects, runs
from verdag.engine.store.tables.configuration import pool


class Surviving(Served):
    """It goes on after a failed step as a server does."""

    def _catch_up(self):
        for _ in range(20):
            try:
                return super()._catch_up()
            except Exception as error:
                if not self.scheduler.set_aside.add_culprit(error, self.clock()):
                    raise
        raise AssertionError("the steps keep failing")

    def sql(self, statement, **values):
        with self.store.write() as tx:
            tx.execute(text(statement), values)

    def shown(self):
        """What health and the metrics say."""
        with client_for(self.store) as client:
            health = client.get("/api/v2/monitor/health").json()["scheduler"]
            lines = [each for each in client.get("/metrics").text.splitlines() if each.startswith("verdag_set_aside")]
        assert (health["status"], health["detailed_status"]) == ("healthy", "degraded" if lines else "healthy")
        assert health["set_aside"] == sum(float(line.split()[-1]) for line in lines)
        return [line.removeprefix("verdag_set_aside").split()[0] for line in lines]


@pytest.fixture
def server(any_store):
    return Surviving(any_store, clock=Clock(datetime.now(UTC)))


def chain(dag_id, **fields):
    return dag(task("a", **fields), task("b", "a"), dag_id=dag_id)


def spoil(server, run, conf="not JSON"):
    server.sql("UPDATE dag_run SET conf = :conf, revision = revision + 1 WHERE key = :key", conf=conf, key=run.key)


def test_a_run_that_cannot_be_read_keeps_its_reports_and_goes_on_once_it_can(server, caplog):
    bad = server.trigger(dag(task("a"), task("remote"), task("b", "a", "remote"), dag_id="bad"))
    good = server.trigger(chain("good"))
    with server.store.write() as tx:
        attempts.post(tx, Report(token=server.live(bad)["remote"].token, outcome=Outcome.SUCCESS))
    spoil(server, bad)
    server.end("a", run=bad)
    server.finish(good)
    assert server.read(good).decision == "ACCEPT"
    assert server.shown() == ['{dag_id="bad",kind="run"}']

    for _ in range(190):
        server.advance(1)
    told = [each for each in caplog.records if "The run run of bad is set aside" in each.getMessage()]
    assert [each.args[1] for each in told] == [1, 2, 4, 8, 16, 32, 60, 60, 60]
    assert [bool(each.exc_info) for each in told] == [True] + [False] * 8

    spoil(server, bad, "{}")
    server.advance(60)
    assert server.states(bad) == {"a": "success", "remote": "success", "b": "queued"}
    assert [each.task_id for each in server.executor.launched if each.run.key == bad.key] == ["a", "remote", "b"]
    assert (server.executor.cancelled, server.executor.released, server.shown()) == ([], [], [])


def test_an_event_that_cannot_be_read_holds_only_its_run_whose_tasks_keep_their_slots(server):
    with server.store.write() as tx:
        tx.execute(insert(pool).values(name="one", slots=1))
    bad = server.trigger(chain("bad", pool="one"))
    token = server.live(bad)["a"].token
    server.sql("INSERT INTO inbox (run_key, event) VALUES (:key, '[]')", key=bad.key)
    good, pooled = server.trigger(chain("good")), server.trigger(chain("pooled", pool="one"))
    server.finish(good)
    assert (server.read(good).decision, server.states(pooled)["a"]) == ("ACCEPT", "scheduled")

    with server.operation() as op:
        marking.mark_run(op, bad, runs.RunState.FAILED)
    server.advance(1)
    assert (server.executor.cancelled, server.states(pooled)["a"], server.shown()) == ([token], "queued", [])


def test_a_queued_run_that_cannot_be_read_stops_no_other_from_starting(server):
    server.register(chain("bad"), paused=True)
    bad = server.trigger("bad")
    spoil(server, bad)
    server.pause("bad", False)
    assert list(server.live(server.trigger(chain("good")))) == ["a"]
    spoil(server, bad, "{}")
    server.advance(1)
    assert list(server.live(bad)) == ["a"]


def test_a_run_whose_attempt_cannot_be_handed_over_loses_no_other_runs_attempt(server, monkeypatch):
    def launch(assignment, real=server.executor.launch):
        return 1 / 0 if assignment.run.dag_id == "bad" else real(assignment)

    bad, good = server.trigger(chain("bad")), server.trigger(chain("good"))
    monkeypatch.setattr(server.executor, "launch", launch)
    server.scheduler.notice(Report(token=server.live(bad)["a"].token, outcome=Outcome.SUCCESS))
    server.end("a", run=good)
    assert (list(server.live(good)), server.shown()) == (["b"], ['{dag_id="bad",kind="run"}'])
    monkeypatch.undo()
    server.advance(1)
    assert "b" in server.live(bad)


def test_a_schedule_or_a_backfill_that_fails_holds_up_no_other(server, monkeypatch):
    for name in ("bad", "good"):
        server.register(replace(chain(name), schedule=CronInterval("@hourly"), start_date=EPOCH), paused=True)

    def failing(real):
        return lambda store, tx, of, now: 1 / 0 if of.dag_id == "bad" else real(store, tx, of, now)

    with monkeypatch.context() as patch:
        patch.setattr(schedules, "create_scheduled_run", failing(schedules.create_scheduled_run))
        with server.store.write() as tx:
            for name in ("bad", "good"):
                day = EPOCH - timedelta(days=1)
                backfills.create_backfill(server.store, tx, Backfill(dag_id=name, from_date=day, to_date=day), EPOCH)
        patch.setattr(backfills, "advance", failing(backfills.advance))
        server.pause("bad", False)
        server.pause("good", False)
        assert {run.run_type for run in server.runs("good")} == {"scheduled", "backfill"}
        assert sorted(server.shown()) == ['{dag_id="bad",kind="backfill"}', '{dag_id="bad",kind="schedule"}']
    server.advance(2)
    assert ({run.run_type for run in server.runs("bad")}, server.shown()) == ({"scheduled", "backfill"}, [])


@pytest.mark.service
def test_a_locked_run_is_set_aside_but_an_outage_or_the_claims_lock_is_nobodys_fault(postgres, request, monkeypatch):
    monkeypatch.setenv("VERDAG_DATABASE_URL", postgres.new_database())
    monkeypatch.setenv("VERDAG_LEASE", "1")
    server = Surviving(store := request.getfixturevalue("store"))
    store.spare_this_thread()
    locked, good = server.trigger(chain("locked")), server.trigger(chain("good"))
    with store.write() as tx:
        runs.read_run(tx, locked.key, lock=True)
        server.end("a", run=locked)
        server.end("a", run=good)
        assert (server.states(good)["b"], server.scheduler.set_aside.runs) == ("queued", {locked.key})
    server.advance(2)
    assert server.states(locked) == {"a": "success", "b": "queued"}

    with store.write() as tx, pytest.raises(StoreUnavailable):
        dialects.advisory_lock(tx, "claims")
        server.settle()
    server.settle()
    postgres.execute(f"ALTER DATABASE {store.engine.url.database} SET default_transaction_read_only = on")
    postgres.cut_connections()
    with pytest.raises(StoreUnavailable, match="read-only"):
        server.end("b", run=good)
    assert not server.scheduler.set_aside


def test_a_server_that_froze_after_a_commit_launches_nothing_of_a_run_that_it_has_lost(any_store, monkeypatch):
    frozen = Engine(any_store)
    run = frozen.trigger(chain("dag"))
    other = Engine(any_store, clock=frozen.clock)

    @contextmanager
    def write_and_freeze(**options):
        monkeypatch.undo()
        with any_store.write(**options) as tx:
            yield tx
        other.advance(11)

    monkeypatch.setattr(any_store, "write", write_and_freeze)
    frozen.end("a")
    assert (list(frozen.live()), list(other.live())) == ([], ["b"])
    other.finish()
    assert other.read(run).decision == "ACCEPT"
    assert list(frozen.live(frozen.trigger("dag", "next"))) == ["a"]
