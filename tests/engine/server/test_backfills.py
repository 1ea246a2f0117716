from datetime import timedelta

import pytest
from sqlalchemy import select

from tests.support.engine import EPOCH
from tests.support.explaining import why
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model import limits
from verdag.core.model.backfills import Backfill, Reprocess
from verdag.core.model.errors import Conflict, VerdagError
from verdag.core.model.schedule import CronInterval, Once
from verdag.engine import operations
from verdag.engine.operations import backfills
from verdag.engine.store import dags
from verdag.engine.store.backfills import get_backfill
from verdag.engine.store.tables.schedules import notice


def day(number):
    """Of the December before the clock begins."""
    return EPOCH + timedelta(days=number - 32)


def daily(*tasks, **fields):
    return dag(*tasks or [task("a")], **{"schedule": CronInterval("@daily"), "start_date": EPOCH, **fields})


def request(first=1, last=3, **fields):
    return Backfill(dag_id="dag", from_date=day(first), to_date=day(last), **fields)


def change(served, action, *arguments):
    with served.store.write() as tx:
        done = action(served.store, tx, *arguments, served.clock())
    served.settle()
    return done


def create(served, *days, **fields):
    return change(served, backfills.create_backfill, request(*days, **fields))


def running(served):
    return sorted(run.logical_date.day for run in served.runs() if run.state == "running")


def is_complete(served, backfill):
    with served.store.read() as tx:
        return get_backfill(tx, backfill.key).completed_at is not None


def test_a_backfill_has_its_own_limit_and_completes(served):
    served.register(daily(max_active_runs=1))
    backfill = create(served, 29, 40, max_active_runs=2, conf={"full": True})
    assert running(served) == [29, 30]
    with pytest.raises(Conflict, match="already has a backfill"):
        create(served)
    assert not is_complete(served, backfill)
    served.finish_runs()
    # The 31st's interval ends this very moment, so it is not over.
    assert [run.run_id for run in served.runs()] == [f"backfill__2025-12-{n}T00:00:00+00:00" for n in (30, 31)]
    assert all(run.conf == {"full": True} and run.backfill_id == backfill.key for run in served.runs())
    assert is_complete(served, backfill)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_long_range_is_made_in_batches_and_in_order(served, monkeypatch, backwards):
    monkeypatch.setattr(backfills, "BATCH_RUNS", 2)
    served.register(daily())
    backfill = create(served, 1, 9, max_active_runs=1, run_backwards=backwards)
    assert len(served.runs()) <= 3
    served.restart()
    served.finish_runs()
    order = [each.run.logical_date.day for each in served.executor.launched]
    assert order == sorted(range(1, 10), reverse=backwards)
    assert is_complete(served, backfill)


@pytest.mark.parametrize(("behavior", "again"), [("none", [3]), ("failed", [2, 3]), ("completed", [1, 2, 3])])
def test_reprocessing_and_its_dry_run(served, behavior, again):
    served.register(daily())
    for number, outcome in ((1, "success"), (2, "failed")):
        served.finish(served.trigger("dag", f"run{number}", logical_date=day(number)), a=outcome)
    wanted = request(reprocess_behavior=Reprocess(behavior))
    slots = change(served, backfills.slots_of, wanted)
    with served.store.read() as tx:
        assert [slot.logical_date.day for slot in backfills.still_to_run(tx, wanted, slots)] == again
    assert running(served) == []
    change(served, backfills.create_backfill, wanted)
    assert running(served) == again
    assert [run.logical_date.day for run in served.runs() if run.run_type == "backfill"] == again


def test_pause_and_cancel_leave_started_runs_alone(served):
    served.register(daily())
    backfill = create(served, 1, 4, max_active_runs=1)

    def pause(paused):
        change(served, lambda _, tx, now: backfills.pause_backfill(tx, backfill.key, paused, now))

    pause(True)
    served.finish_runs()
    assert running(served) == []
    pause(False)
    change(served, backfills.cancel_backfill, backfill.key)
    assert [run.state for run in served.runs()] == ["success", "running", "failed", "failed"]
    assert is_complete(served, backfill)
    with pytest.raises(Conflict, match="already completed"):
        pause(False)


def test_depends_on_past_holds_within_a_backfill(served):
    served.register(daily(task("a", depends_on_past=True)))
    create(served, reprocess_behavior=Reprocess.FAILED)
    assert len(served.executor.attempts) == 1
    served.finish_runs()
    assert [each.run.logical_date.day for each in served.executor.launched] == [1, 2, 3]


def test_a_cancelled_date_still_holds_back_depends_on_past(any_store):
    served = Served(any_store)
    served.register(daily(task("a", depends_on_past=True)))
    backfill = create(served, reprocess_behavior=Reprocess.FAILED, max_active_runs=1)
    change(served, backfills.cancel_backfill, backfill.key)
    first, _, cancelled = served.runs()
    served.finish(first)
    with operations.begin(served.store, "admin", served.clock()) as op:
        operations.trigger(op, "dag", operations.RunRequest(logical_date=day(4)))
    served.settle()
    assert served.states(cancelled) == {"a": "skipped"}
    assert (running(served), served.live()) == ([4], {})


@pytest.mark.parametrize(
    ("spec", "wanted", "cause"),
    [
        (daily(schedule=Once()), request(), "no repeating schedule"),
        (daily(), request(3, 1), "ends before it starts"),
        (daily(), request(40, 41), "future"),
        (daily(schedule=CronInterval("@monthly")), request(2, 3), "no runs to make"),
        (daily(), request(max_active_runs=0), "0 active runs"),
        (daily(), request(1, 30), "over 20 runs"),
        (daily(allowed_run_types=("scheduled",)), request(), "allows no backfill"),
        (daily(task("a", depends_on_past=True)), request(run_backwards=True), "backwards"),
    ],
)
def test_refusals(store, monkeypatch, spec, wanted, cause):
    monkeypatch.setattr(limits, "BACKFILL_RUNS", 20)
    served = Served(store)
    served.register(spec, paused=True)
    with pytest.raises(VerdagError, match=cause):
        change(served, backfills.create_backfill, wanted)
    assert served.runs() == []


def test_cancelling_skips_every_task_and_tells_the_webhook_nothing(monkeypatch, request):
    monkeypatch.setenv("VERDAG_WEBHOOK_URL", "http://127.0.0.1/never-called")
    served = Served(request.getfixturevalue("store"))
    served.register(
        daily(
            task("up", role="setup"),
            task("a", "up"),
            task("down", "a", "up", role="teardown", rule="all_done_setup_success"),
        )
    )
    backfill = create(served, -28, 31, max_active_runs=1)
    change(served, backfills.cancel_backfill, backfill.key)
    started, *cancelled = served.runs()
    assert len(cancelled) == 58
    assert {(run.state, run.decision) for run in cancelled} == {("failed", "REPAIR")}
    assert {state for run in cancelled for state in served.states(run).values()} == {"skipped"}
    served.finish(started, a="failed")
    with served.store.read() as tx:
        assert [body["run_id"] for body in tx.scalars(select(notice.c.body))] == [started.run_id]


def lose_file(served):
    served.settle()  # so that the next runs are queued
    with served.store.write() as tx:
        dags.mark_stale(tx, "dag.py")
    served.settle()


def test_a_backfill_rests_while_the_file_of_its_dag_is_gone(served, monkeypatch):
    monkeypatch.setattr(backfills, "BATCH_RUNS", 1)
    served.register(daily())
    backfill = create(served, 1, 4, max_active_runs=1)
    lose_file(served)
    served.finish_runs()
    first, second = served.runs()
    assert (first.state, second.state, is_complete(served, backfill)) == ("success", "queued", False)
    assert why(served, second, "a").startswith("waits for the file of its DAG")
    served.register(daily())
    served.finish_runs()
    assert ([run.state for run in served.runs()], is_complete(served, backfill)) == (["success"] * 4, True)


def test_a_backfill_clears_no_run_while_the_file_is_gone(served, monkeypatch):
    monkeypatch.setattr(backfills, "BATCH_RUNS", 1)
    served.register(daily())
    create(served, 1, 4)
    served.finish_runs()
    create(served, 1, 4, max_active_runs=2, reprocess_behavior=Reprocess.COMPLETED)
    lose_file(served)
    served.finish_runs()
    assert [run.state for run in served.runs()] == ["success", "success", "queued", "queued"]


def test_while_the_file_is_gone_a_queued_run_waits_and_one_that_a_person_clears_runs(served):
    served.register(daily(max_active_runs=1))
    first, second = served.trigger("dag", "first"), served.trigger("dag", "second")
    lose_file(served)
    served.finish(first)
    assert not served.live()
    with served.operation() as op:
        operations.clear(op, [first], operations.Clear())
    served.settle()
    assert (list(served.live(first)), served.read(second).state) == (["a"], "queued")
