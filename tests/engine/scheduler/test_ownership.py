"""Deaths, takeovers, silence and a database that goes away."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from msgspec.structs import replace
from sqlalchemy import func, update

from tests.support.engine import Engine
from tests.support.specs import dag, task
from verdag.core.model.attempts import Fired, Lost, Outcome, Report, Started
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.reasons import Why
from verdag.core.model.spec import Branch
from verdag.engine import operations
from verdag.engine.store import attempts
from verdag.engine.store.database import Store
from verdag.engine.store.tables.dags import dag_version

CHAIN = dag(task("a"), task("b", "a"), task("c", "b"))


def write(engine, operation, *arguments):
    with engine.store.write() as tx:
        return operation(tx, *arguments)


@pytest.mark.parametrize(
    ("begins", "why", "uses_a_retry"),
    [
        (True, Why.INTERRUPTED, True),
        (False, Why.INTERRUPTED, True),  # its start had not been stored yet
        (True, Why.EVICTED, True),
        (False, Why.EVICTED, False),
        (True, Why.NEVER_STARTED, False),  # a worker had claimed it, and was still importing its file
        (False, Why.NEVER_STARTED, False),
    ],
)
def test_a_lost_attempt_uses_a_retry_if_its_task_may_have_begun(engine, begins, why, uses_a_retry):
    run = engine.trigger(dag(task("once"), task("twice", retries=1, retry_delay=0)))
    for name, assignment in engine.live().items():
        if begins:
            engine.begin(name)
        engine.send(Lost(assignment.token, why, "the lights went out"))
    tries = {name: each.try_number for name, each in engine.live().items()}
    assert tries == ({"twice": 2} if uses_a_retry else {"once": 1, "twice": 1})
    once = engine.instances(run)["once"]
    assert once.state == ("failed" if uses_a_retry else "queued")
    assert (once.reason.why, once.reason.detail) == (why, "the lights went out")


def test_a_resumption_that_never_began_is_not_run_from_the_top(engine):
    engine.trigger(dag(task("a")))
    engine.end("a", "deferred", deferral=Deferral("x.Wait", "resume"))
    engine.send(Fired(engine.live()["a"].token, Resumption("resume")))
    engine.begin("a")
    engine.send(Lost(engine.live()["a"].token))
    assert engine.live()["a"].resumption == Resumption("resume")


def test_an_event_that_waited_for_a_server_keeps_its_own_time(engine):
    run, queued = engine.trigger(dag(task("a"), task("fast_clock"))), engine.clock()
    engine.advance(600)
    engine.send(Started(engine.live()["a"].token, at=queued + timedelta(seconds=1)))
    engine.end("a", at=queued + timedelta(seconds=5))
    engine.end("fast_clock", at=queued + timedelta(days=1))
    a, fast_clock = engine.instances(run).values()
    assert [(moment - queued).seconds for moment in (a.start_date, a.end_date, fast_clock.end_date)] == [1, 5, 600]


def test_attempts_of_a_run_that_another_server_took_are_not_killed(any_store):
    engine = Engine(any_store, remote=True)
    run = engine.trigger(CHAIN)
    token = engine.live()["a"].token
    other = Engine(any_store, clock=engine.clock, remote=True)
    other.advance(11)
    engine.settle()
    assert (engine.executor.released, engine.executor.cancelled) == ([token], [])
    other.end("a")
    assert other.states(run)["a"] == "success"


def test_a_setting_repeats_what_was_cut_off_without_a_retry(engine):
    engine.store.settings = replace(engine.store.settings, rerun_lost_attempts=True)
    run = engine.trigger(CHAIN)
    engine.end("a")
    engine.begin("b")
    engine.restart()
    engine.finish()
    assert [(each.task_id, each.try_number) for each in engine.executor.launched] == [("b", 2), ("c", 1)]
    assert engine.read(run).decision == "ACCEPT"


def test_a_live_owner_keeps_its_run_and_an_expired_one_is_fenced(engine):
    run = engine.trigger(CHAIN)
    stale = engine.live()["a"].token
    other = Engine(engine.store, clock=engine.clock)
    other.advance(5)
    assert not other.live()
    other.advance(6)
    assert set(other.live()) == {"a"}
    engine.send(Report(token=stale, outcome=Outcome.SUCCESS))
    assert engine.states(run)["a"] == "queued"
    assert engine.executor.cancelled == [stale]


@pytest.mark.parametrize("commit_landed", [False, True])
def test_a_failed_commit_loses_and_doubles_nothing(engine, monkeypatch, commit_landed):
    run = engine.trigger(CHAIN)
    real = engine.store.write

    @contextmanager
    def failing(**options):
        with real(**options) as tx:
            yield tx
            if not commit_landed:
                raise StoreUnavailable("gone")
        raise StoreUnavailable("gone")

    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(engine.store, "write", failing)
        engine.end("a")
    engine.settle()
    engine.finish()
    assert [each.task_id for each in engine.executor.launched] == ["a", "b", "c"]
    assert engine.read(run).state == "success"


def test_a_silent_remote_attempt_is_reaped_and_retried(any_store):
    engine = Engine(any_store, remote=True)
    run = engine.trigger(dag(task("a", retries=1)))
    token = engine.live()["a"].token
    assert write(engine, attempts.claim, token, "one", engine.clock())
    assert not write(engine, attempts.claim, token, "another", engine.clock())
    engine.advance(50)
    assert write(engine, attempts.heartbeat, token, engine.clock())
    engine.advance(50)
    assert engine.states(run) == {"a": "queued"}
    engine.advance(20)
    assert (engine.states(run), engine.instances(run)["a"].reason.why) == ({"a": "up_for_retry"}, Why.NO_HEARTBEAT)
    assert engine.executor.cancelled == [token]
    assert not write(engine, attempts.heartbeat, token, engine.clock())


def test_a_remote_attempt_that_never_starts_is_placed_again(any_store):
    engine = Engine(any_store, remote=True)
    engine.trigger(dag(task("a")))
    engine.advance(601)
    first, second = engine.executor.launched
    assert (second.try_number, engine.executor.cancelled) == (1, [first.token])


def test_a_report_posted_while_no_server_ran_is_applied(any_store):
    engine = Engine(any_store, remote=True)
    run = engine.trigger(CHAIN)
    report = Report(token=engine.live()["a"].token, outcome=Outcome.SUCCESS)
    assert write(engine, attempts.post, report)
    engine.restart()
    assert engine.states(run) == {"a": "success", "b": "queued", "c": "none"}
    assert not write(engine, attempts.post, report)


def test_a_spec_that_needs_an_unknown_feature_is_not_scheduled(engine, caplog):
    run = engine.trigger(dag(task("pick", branch=Branch())))
    with engine.store.write() as tx:
        tx.execute(update(dag_version).values(spec=func.replace(dag_version.c.spec, "branching", "teleporting")))
    engine.lease.close()
    with Store.open(engine.store.settings) as store:
        older = Engine(store)
        healthy = older.trigger(CHAIN, "healthy")
        assert (older.live(run), set(older.live(healthy))) == ({}, {"a"})
    assert "needs teleporting" in caplog.text


def test_no_attempt_is_launched_on_a_commit_that_a_crash_could_undo(engine):
    run = engine.trigger(dag(task("cleared"), task("starts")))
    engine.end("cleared")
    with operations.begin(engine.store, "ada", engine.clock()) as op:
        operations.clear(op, [run], operations.Clear(tasks=operations.TaskSelection(["cleared"])))
    engine.begin("starts")  # its step does not wait for the disk, and finds the clear before the wake-up comes
    assert engine.states(run) == {"cleared": "scheduled", "starts": "running"}
    engine.settle()
    assert "cleared" in engine.live()
