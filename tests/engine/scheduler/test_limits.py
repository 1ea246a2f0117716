"""Who goes next, within a run and across runs, and what `explain` says of those that wait."""

from datetime import timedelta

import pytest
from sqlalchemy import insert, update

from tests.support.engine import EPOCH, Engine
from tests.support.explaining import why
from tests.support.specs import dag, task
from verdag.core.model.attempts import Fired
from verdag.core.model.instances import Deferral, Resumption
from verdag.core.model.spec import Fixed, Mapping
from verdag.engine.store.tables.configuration import pool
from verdag.engine.store.tables.dags import dag as dag_table


def many(count, **fields):
    return task("each", mapping=Mapping(Fixed(count)), **fields)


def execute(engine, statement):
    with engine.store.write() as tx:
        tx.execute(statement)
    engine.settle()


def on_day(engine, spec, day, **fields):
    return engine.trigger(spec, f"day_{day}", logical_date=EPOCH + timedelta(days=day - 10), **fields)


def test_higher_priority_goes_first(any_store):
    engine = Engine(any_store, parallelism=1)
    engine.trigger(dag(task("plain"), task("urgent", priority_weight=5), task("long"), task("tail", "long")))
    engine.finish()
    assert [each.task_id for each in engine.executor.launched][:2] == ["urgent", "long"]


def test_limits_within_a_run(engine):
    run = engine.trigger(
        dag(many(5, max_active_tis_per_dagrun=2, priority_weight=2), task("x"), task("y"), max_active_tasks=3)
    )
    assert set(engine.live()) == {"each[0]", "each[1]", "x"}
    assert why(engine, run, "y") == "waits for room under max_active_tasks=3"
    engine.end("x")
    engine.end("y")
    assert why(engine, run, "each[2]") == "waits for room under max_active_tis_per_dagrun=2"


def test_a_huge_run_does_not_starve_a_small_one(any_store):
    engine = Engine(any_store, parallelism=4)
    huge = engine.trigger(dag(many(200, priority_weight=100), dag_id="huge"))
    small = engine.trigger(dag(task("only"), dag_id="small"))
    engine.end("each[0]", run=huge)
    assert set(engine.live(small)) == {"only"}


def test_a_pool_is_shared_by_runs_and_by_servers(engine):
    execute(engine, insert(pool).values(name="db", slots=5))
    spec = dag(many(2, pool="db", pool_slots=2))
    first = engine.trigger(spec, "first")
    other = Engine(engine.store, clock=engine.clock)
    second = other.trigger(spec, "second")
    assert (len(engine.live()), len(other.live())) == (2, 0)
    assert why(other, second, "each[0]") == "waits for room in the pool `db`: 4 of 5 slots are in use, and it needs 2"
    engine.end("each[0]", run=first)
    other.advance(1)
    assert set(other.live()) == {"each[0]"}


def test_a_deferred_task_holds_its_pool_slot_only_if_the_pool_says_so(engine):
    execute(engine, insert(pool).values(name="db", slots=1, include_deferred=True))
    run = engine.trigger(dag(many(2, pool="db")))
    engine.end("each[0]", "deferred", deferral=Deferral("x.Wait", "resume"))
    assert engine.states(run)["each[1]"] == "scheduled"
    execute(engine, update(pool).values(include_deferred=False))
    assert engine.states(run)["each[1]"] == "queued"


def test_a_missing_pool_is_named_and_holds_up_nothing_else(engine):
    run = engine.trigger(dag(task("a", pool="nowhere", priority_weight=9), task("b")))
    assert set(engine.live()) == {"b"}
    assert "the pool `nowhere`, which does not exist" in why(engine, run, "a")


def test_max_active_tis_per_dag(engine):
    spec = dag(task("a", max_active_tis_per_dag=1))
    first, second = engine.trigger(spec, "first"), engine.trigger(spec, "second")
    assert why(engine, second, "a") == "waits for room under max_active_tis_per_dag=1"
    engine.finish(first)
    assert engine.states(second) == {"a": "queued"}


def defer(engine, name, run=None):
    engine.end(name, "deferred", run=run, deferral=Deferral("x.Wait", "resume"))


def fire(engine, name, run=None):
    engine.send(Fired(engine.live(run)[name].token, Resumption("resume")))


@pytest.mark.parametrize("limit", ["max_active_tis_per_dag", "max_active_tis_per_dagrun"])
def test_a_deferred_instance_keeps_its_place_and_resumes_before_an_earlier_index(engine, limit):
    run = engine.trigger(dag(many(3, retries=1, retry_delay=5, **{limit: 1})))
    engine.end("each[0]", "failed")
    defer(engine, "each[1]")
    engine.advance(5)
    for _ in range(2):
        assert list(engine.states(run).values()) == ["scheduled", "deferred", "scheduled"]
        assert why(engine, run, "each[0]") == f"waits for room under {limit}=1"
        fire(engine, "each[1]")
        assert list(engine.states(run).values()) == ["scheduled", "queued", "scheduled"]
        defer(engine, "each[1]")
        engine.restart()
    engine.finish()
    assert engine.read(run).state == "success"


@pytest.mark.parametrize("servers", [1, 2])
def test_an_instance_that_is_back_from_a_deferral_is_not_overtaken_while_it_waits_for_a_slot(engine, servers):
    job = task("job", max_active_tis_per_dag=1, priority_weight=2)
    first = engine.trigger(dag(job, task("other"), max_active_tasks=1))
    defer(engine, "job")
    other = engine if servers == 1 else Engine(engine.store, clock=engine.clock)
    second = other.trigger(dag(job), "second")
    assert other.states(second) == {"job": "scheduled"}
    fire(engine, "job", first)
    other.advance(1)
    assert (engine.states(first), other.states(second)) == (
        {"job": "scheduled", "other": "queued"},
        {"job": "scheduled"},
    )
    assert why(engine, first, "job") == "waits for room under max_active_tasks=1"
    assert why(other, second, "job") == "waits for room under max_active_tis_per_dag=1"
    engine.finish(first)
    other.advance(1)
    assert other.states(second) == {"job": "queued"}


def test_a_run_whose_only_instance_is_back_from_a_deferral_keeps_the_place(any_store):
    engine, spec = Engine(any_store, parallelism=1), dag(task("job", max_active_tis_per_dag=1))
    first, second = engine.trigger(spec, "first"), engine.trigger(spec, "second")
    defer(engine, "job")
    busy = engine.trigger(dag(task("busy"), dag_id="another"))
    fire(engine, "job", first)
    assert why(engine, first, "job") == "waits for a free slot (parallelism)"
    engine.finish(busy)
    assert (engine.states(first), engine.states(second)) == ({"job": "queued"}, {"job": "scheduled"})


def test_an_instance_that_resumes_counts_once(engine):
    spec = dag(task("job", max_active_tis_per_dag=2))
    first, second, _ = (engine.trigger(spec, name) for name in ("first", "second", "third"))
    defer(engine, "job", first)
    execute(engine, update(dag_table).values(is_paused=True))
    fire(engine, "job", first)
    engine.finish(second)
    execute(engine, update(dag_table).values(is_paused=False))
    assert (engine.states(first), len(engine.executor.attempts)) == ({"job": "queued"}, 2)


def test_an_instance_that_is_stopped_before_it_resumes_frees_its_place(engine):
    job = task("job", max_active_tis_per_dag=1, priority_weight=2)
    first = engine.trigger(dag(job, task("bad"), task("tidy", role="teardown"), fail_fast=True, max_active_tasks=1))
    defer(engine, "job")
    fire(engine, "job")
    second = engine.trigger(dag(job), "second")
    engine.end("bad", "failed")
    assert (engine.read(first).state, engine.states(second)) == ("running", {"job": "queued"})


def test_max_active_runs(engine):
    spec = dag(task("a"), max_active_runs=1)
    first, second = engine.trigger(spec, "first"), engine.trigger(spec, "second")
    assert why(engine, second, "a") == "waits for room under max_active_runs=1"
    engine.finish(first)
    assert engine.read(second).state == "running"


def test_a_run_queued_for_later_starts_then(engine):
    run = engine.trigger(dag(task("a")), run_after=EPOCH + timedelta(seconds=2))
    assert engine.read(run).state == "queued"
    engine.advance(2)
    assert engine.read(run).state == "running"


def test_a_run_waits_for_its_logical_date_and_holds_up_no_other(engine):
    spec, date = dag(task("a"), max_active_runs=1, dagrun_timeout=60), EPOCH.replace(year=2999, month=6, day=15)
    early, other = engine.trigger(spec, "early", logical_date=date), engine.trigger(spec, "other")
    assert (engine.read(early).state, engine.states(other)) == ("queued", {"a": "queued"})
    assert why(engine, early, "a").startswith("waits for its logical date, 2999-06-1")
    engine.finish()
    engine.advance((date - EPOCH).total_seconds() - 1)
    assert (engine.live(), engine.scheduler.due_at) == ({}, date)
    engine.advance(1)
    assert engine.states(early) == {"a": "queued"}


def test_pausing_holds_a_running_run(engine):
    run = engine.trigger(dag(task("a"), task("b", "a")))
    execute(engine, update(dag_table).values(is_paused=True))
    engine.end("a")
    assert "unpaused" in why(engine, run, "b")
    execute(engine, update(dag_table).values(is_paused=False))
    assert engine.states(run)["b"] == "queued"


def test_depends_on_past(engine):
    spec = dag(task("a", depends_on_past=True))
    first, second, third = (on_day(engine, spec, day) for day in (1, 2, 3))
    assert why(engine, second, "a") == "waits for `a` to succeed in `day_1` (depends_on_past)"
    engine.end("a", "skipped", run=first)
    engine.end("a", "failed", run=second)
    assert (engine.read(third).state, engine.states(third)) == ("running", {"a": "none"})


def test_wait_for_downstream(engine):
    spec = dag(task("a", wait_for_downstream=True), task("b", "a"))
    first, second = on_day(engine, spec, 1), on_day(engine, spec, 2)
    engine.end("a", run=first)
    assert why(engine, second, "a") == "waits for `b` to succeed in `day_1` (wait_for_downstream)"
    engine.end("b", run=first)
    assert engine.states(second)["a"] == "queued"


def test_a_standalone_run_is_not_taken_and_feeds_no_later_run(engine):
    spec = dag(task("a", depends_on_past=True))
    standalone, served = on_day(engine, spec, 1, standalone=True), on_day(engine, spec, 2)
    assert (engine.states(standalone), engine.states(served)) == ({"a": "none"}, {"a": "queued"})


def test_a_backoff_does_not_look_like_a_hang(engine):
    run = engine.trigger(dag(task("fetch", retries=4, retry_delay=60), task("load", "fetch")))
    engine.end("fetch", "failed")
    due = (EPOCH + timedelta(seconds=60)).astimezone()
    assert why(engine, run, "load").startswith("waits for `fetch`, try 2 of 5 at ")
    assert why(engine, run, "load").endswith(f"{due:%H:%M:%S}")
