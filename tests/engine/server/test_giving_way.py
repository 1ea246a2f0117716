"""A run that only waits for an earlier one gives up its place under `max_active_runs`."""

import random
from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from tests.support.explaining import why
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model.backfills import Backfill, Reprocess
from verdag.core.model.schedule import CronTrigger
from verdag.engine import operations
from verdag.engine.operations import backfills

LOAD = task("load", depends_on_past=True)


def day(number):
    return EPOCH + timedelta(days=number - 30)


def daily(*tasks, days, limit=1):
    dates = {"start_date": day(1), "end_date": day(days), "catchup": True} if days else {"start_date": day(99)}
    return dag(*tasks, schedule=CronTrigger(("@daily",)), max_active_runs=limit, **dates)


def clear(served, *runs):
    with served.operation() as op:
        operations.clear(op, runs, operations.Clear())
    served.settle()


def states(served):
    return [run.state for run in served.runs()]


def finish_within(served, limit):
    while running := [run for run in served.runs() if served.live(run)]:
        assert states(served).count("running") <= limit
        served.end(next(iter(served.live(running[-1]))), run=running[-1])


@pytest.mark.parametrize("limit", [1, 3])
@pytest.mark.parametrize(
    ("tasks", "failing"),
    [([LOAD], "load"), ([task("load", wait_for_downstream=True), task("check", "load")], "check")],
    ids=["depends_on_past", "wait_for_downstream"],
)
def test_a_cleared_run_starts_although_those_that_wait_for_it_fill_the_limit(served, tasks, failing, limit):
    served.register(daily(*tasks, days=5, limit=limit))
    served.finish_runs(**{failing: "failed"})
    assert states(served) == ["failed"] + ["running"] * limit
    clear(served, served.runs()[0])
    assert states(served) == ["running"] * limit + ["queued"]
    finish_within(served, limit)
    assert [(run.state, run.decision) for run in served.runs()] == [("success", "ACCEPT")] * 5


def test_a_run_gives_way_only_when_it_has_nothing_to_do_and_keeps_what_it_did(served):
    served.register(daily(task("fetch", retries=1, retry_delay=60), LOAD, task("send", "load"), days=2))
    served.finish(served.runs()[0], load="failed")
    first, second = served.runs()
    clear(served, first)
    served.end("fetch", "failed")
    assert states(served) == ["queued", "running"]
    served.advance(60)
    served.end("fetch")
    served.end("load", run=first)
    assert (states(served), served.live(second)) == (["running", "queued"], {})
    assert why(served, second, "load") == "waits for room under max_active_runs=1"
    served.restart()
    finish_within(served, 1)
    assert (states(served), served.read(second).start_date) == (["success"] * 2, second.start_date)
    assert served.instances(second)["fetch"].try_number == 2


def test_a_run_does_not_give_way_to_a_later_one(served):
    served.register(daily(LOAD, days=2))
    served.finish_runs(load="failed")
    served.trigger("dag", logical_date=day(3))
    served.trigger("dag", "undated")
    assert states(served) == ["failed", "running", "queued", "queued"]


def test_the_server_that_owns_the_waiting_run_makes_room(served):
    served.register(daily(LOAD, days=2))
    served.finish_runs(load="failed")
    other = Served(served.store, clock=served.clock)
    clear(other, served.runs()[0])
    served.settle()
    assert states(served) == ["running", "queued"]
    served.finish_runs()
    assert states(served) == ["success"] * 2


@pytest.mark.parametrize("cancelled", [False, True])
def test_within_a_backfill(served, cancelled):
    served.register(daily(LOAD, days=0, limit=9))
    request = Backfill(
        dag_id="dag", from_date=day(1), to_date=day(3), max_active_runs=1, reprocess_behavior=Reprocess.FAILED
    )
    with served.store.write() as tx:
        backfill = backfills.create_backfill(served.store, tx, request, served.clock())
    served.settle()
    served.finish_runs(load="failed")
    clear(served, served.runs()[0])
    assert states(served) == ["running", "queued", "queued"]
    if cancelled:  # the second run has started, so it goes on
        with served.store.write() as tx:
            backfills.cancel_backfill(served.store, tx, backfill.key, served.clock())
    finish_within(served, 1)
    assert states(served) == ["success", "success", "failed" if cancelled else "success"]


@pytest.mark.parametrize("seed", range(8))
def test_runs_that_are_triggered_and_cleared_in_any_order_all_end(store, seed):
    rng, served = random.Random(seed), Served(store)
    limit = rng.randint(1, 3)
    served.register(dag(task("fetch"), task("load", "fetch", wait_for_downstream=True), max_active_runs=limit))
    for number in rng.sample(range(6), 6):
        served.trigger("dag", f"day_{number}", logical_date=day(number))
        for run in served.runs():
            for name in served.live(run):
                served.end(name, rng.choice(["success", "failed"]), run=run)
        assert states(served).count("running") <= limit
    clear(served, *served.runs())
    finish_within(served, limit)
    assert states(served) == ["success"] * 6
