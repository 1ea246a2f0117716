import threading
from datetime import timedelta

import pytest
from sqlalchemy import event, update

from tests.support.engine import EPOCH
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.core.model import schedule
from verdag.core.model.about import DagAbout
from verdag.core.model.runs import RunType
from verdag.engine import operations
from verdag.engine.server.scheduler_extension import ServerExtension
from verdag.engine.store import dags
from verdag.engine.store.tables.dags import dag_version

HOUR, DAY = 3600, 86_400
DAILY = schedule.CronTrigger(("@daily",))
HOURLY = schedule.CronTrigger(("@hourly",))


def days(count):
    return EPOCH + timedelta(days=count)


def scheduled(kind=DAILY, **fields):
    return dag(task("a"), schedule=kind, **{"start_date": EPOCH, **fields})


def dates(served):
    return [run.logical_date for run in served.runs()]


def test_a_new_dag_starts_paused(served):
    served.register(scheduled(), paused=True)
    served.settle()
    assert served.dag().is_paused
    assert served.runs() == []
    served.pause("dag", False)
    assert [run.run_id for run in served.runs()] == ["scheduled__2026-01-01T00:00:00+00:00"]
    assert list(served.live()) == ["a"]


def test_a_schedule_whose_interval_looks_ahead_is_run(served):
    served.register(scheduled(schedule.CronTrigger(("@daily",), interval=schedule.Delta(-DAY))))
    served.settle()
    assert [(run.data_interval_start, run.data_interval_end) for run in served.runs()] == [(days(1), days(0))]
    assert not served.live()  # its logical date is the start of its interval
    served.advance(DAY)
    assert [each.run.logical_date for each in served.live().values()] == [days(1)]


def test_the_dag_or_airflows_setting_can_say_otherwise(served, monkeypatch):
    served.register(scheduled(dag_id="own", about=DagAbout(is_paused_upon_creation=False)), paused=True)
    monkeypatch.setenv("AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION", "False")
    served.register(scheduled(), paused=True)
    assert not served.dag("own").is_paused
    assert not served.dag().is_paused


def test_the_scheduler_wakes_at_the_moment_that_a_run_is_due(served):
    served.register(scheduled(schedule.CronInterval("@daily")))
    served.advance(DAY - 1)
    assert served.runs() == []
    assert served.scheduler.due_at == days(1)
    served.advance(1)
    [run] = served.runs()
    assert (run.logical_date, run.data_interval_end, run.run_after) == (days(0), days(1), days(1))
    assert (run.run_type, run.triggered_by) == ("scheduled", "timetable")


def test_catchup_keeps_to_max_active_runs_and_the_end_date(served):
    served.register(scheduled(start_date=days(-9), end_date=days(-5), catchup=True, max_active_runs=2))
    assert dates(served) == [days(-9), days(-8)]
    served.finish_runs()
    assert dates(served) == list(map(days, range(-9, -4)))
    assert served.dag().next_slot is None


def test_without_catchup_only_the_latest_missed_run_is_made(served):
    served.register(scheduled(start_date=days(-9)))
    served.advance(3.5 * DAY)
    served.pause("dag")
    served.advance(3 * DAY)
    served.pause("dag", False)
    assert dates(served) == [days(0), days(3), days(6)]


def test_an_event_that_falls_due_during_a_restart_and_an_edit_is_not_lost(served):
    events = schedule.Events((days(1), days(2)))
    served.register(scheduled(events))
    served.clock.now = days(1) + timedelta(seconds=20)
    served.register(dag(task("b"), schedule=events, start_date=EPOCH), paused=True)
    served.restart()
    served.restart()
    assert dates(served) == [days(1)]


def test_a_timedelta_does_not_drift_when_the_scheduler_is_late(served):
    served.register(scheduled(schedule.DeltaTrigger(schedule.Delta(DAY))))
    for _ in range(2):
        served.advance(DAY + 1)
    assert dates(served) == [days(0), days(1), days(2)]


def test_once_stays_once_after_its_run_is_deleted(served):
    served.register(scheduled(schedule.Once()))
    served.finish_runs()
    with served.operation() as op:
        operations.delete_run(op, *served.runs())
    served.pause("dag")
    served.pause("dag", False)
    assert served.runs() == []


@pytest.mark.parametrize("catchup", [False, True])
def test_continuous_starts_the_next_run_when_the_last_ends_until_the_end_date(served, catchup):
    dates = {"start_date": days(-1), "end_date": days(1)}
    served.register(scheduled(schedule.Continuous(), **dates, max_active_runs=1, catchup=catchup))
    served.advance(HOUR)
    assert len(served.runs()) == 1
    served.end("a")
    served.advance(DAY)
    served.end("a")
    intervals = [(run.data_interval_start, run.data_interval_end) for run in served.runs()]
    assert intervals == [(days(-1), EPOCH), (EPOCH, days(1 / 24))]


def test_a_changed_schedule_goes_on_from_the_last_run(served):
    served.register(scheduled(catchup=True))
    served.register(scheduled(HOURLY, catchup=True))
    served.advance(2 * HOUR)
    assert [date.hour for date in dates(served)] == [0, 1, 2]


def test_a_date_that_a_person_ran_is_passed_over_but_not_one_from_verdag_run(served):
    served.register(scheduled(catchup=True))
    served.trigger("dag", "by_hand", logical_date=days(1))
    served.trigger("dag", "alone", logical_date=days(2), standalone=True)
    served.advance(2 * DAY)
    assert [run.logical_date for run in served.runs() if run.run_type == "scheduled"] == [days(0), days(2)]


def test_allowed_run_types_can_rule_out_the_schedule(served):
    served.register(scheduled(allowed_run_types=("manual",)))
    assert served.runs() == []


def test_consecutive_failures_pause_the_dag(served):
    served.register(scheduled(max_consecutive_failed_dag_runs=2))
    for outcome in ("failed", "success", "failed", "failed"):
        assert not served.dag().is_paused
        served.end("a", outcome)
        served.advance(DAY)
    assert served.dag().is_paused
    assert len(served.runs()) == 4


def test_a_version_from_a_newer_release_is_left_alone_and_others_go_on(served, caplog):
    newer = served.register(scheduled(dag_id="newer", start_date=days(1)))
    served.register(scheduled(start_date=days(1)))
    with pytest.raises(ZeroDivisionError), served.store.write():  # empties the cache of versions
        _ = 1 / 0
    with served.store.write() as tx:
        spec = '{"schema_version": "1.0", "requires": ["teleport"]}'
        tx.execute(update(dag_version).where(dag_version.c.key == newer).values(spec=spec))
    served.advance(DAY)
    assert (served.runs("newer"), dates(served)) == ([], [days(1)])
    assert caplog.text.count("needs teleport") == 1


def test_a_look_with_nothing_due_is_one_statement_that_scans_no_table(store):
    served = Served(store)
    served.register(scheduled(start_date=days(1)))
    with store.read() as tx:
        seen = []
        event.listen(tx, "before_cursor_execute", lambda *call: seen.append(call[2:4]))
        assert served.extension.look(tx, EPOCH) == days(1)
        [(statement, parameters)] = seen
        plan = [row.detail for row in tx.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)]
    assert [step for step in plan if step.startswith("SCAN")] == ["SCAN CONSTANT ROW"]


def test_servers_that_look_at_once_make_each_run_once_and_keep_the_limit(served):
    names = [f"dag{number}" for number in range(8)]
    for name in names:
        served.register(scheduled(HOURLY, dag_id=name, start_date=days(1), catchup=True, max_active_runs=5))

    def look_until_done():
        extension, again = ServerExtension(served.store), True
        while again:
            with served.store.write() as tx:
                again = extension.look(tx, days(2))

    threads = [threading.Thread(target=look_until_done) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [[run.logical_date.hour for run in served.runs(name)] for name in names] == [[0, 1, 2, 3, 4]] * 8


@pytest.mark.parametrize("namesake", [{"standalone": True}, {"run_type": RunType.OPERATOR_TRIGGERED}])
def test_a_run_that_has_taken_the_id_does_not_take_the_date(served, namesake):
    served.register(scheduled(), paused=True)
    taken = served.trigger("dag", "scheduled__2026-01-01T00:00:00+00:00", **namesake).run_id
    served.pause("dag", False)
    [run] = [run for run in served.runs() if run.run_type == "scheduled"]
    assert (run.logical_date, run.run_id.startswith(f"{taken}_")) == (EPOCH, True)


@pytest.mark.parametrize("catchup", [True, False])
@pytest.mark.parametrize("on_task", [True, False])
@pytest.mark.parametrize(
    "kind",
    [
        DAILY,
        schedule.CronTrigger(("@daily", "0 0 * * MON")),
        schedule.CronInterval("@daily"),
        schedule.DeltaTrigger(schedule.Delta(DAY)),
        schedule.DeltaInterval(schedule.Delta(DAY)),
        schedule.Events(tuple(map(days, range(20)))),
        schedule.Continuous(),
    ],
    ids=lambda kind: type(kind).__name__,
)
def test_no_earlier_date_runs_once_the_start_date_has_moved_later(store, kind, on_task, catchup):
    def starting(date):
        own, of_dag = ({"start_date": date}, {}) if on_task else ({}, {"start_date": date})
        return dag(task("a", **own), schedule=kind, catchup=catchup, max_active_runs=1, **of_dag)

    served = Served(store)
    served.register(starting(days(0)))
    served.advance(DAY)
    served.register(starting(days(9)))
    before = len(served.runs())
    for _ in range(10):
        for name in served.live():
            served.end(name)
        served.advance(DAY)
    assert before and dates(served)[before] == days(9)


def test_a_date_that_an_earlier_release_planned_before_the_start_date_does_not_run(served):
    served.register(scheduled(start_date=days(2), catchup=True))
    with served.store.write() as tx:
        dags.move_schedule(tx, "dag", schedule.Slot(days(-9), days(-9)), schedule.Slot(days(-8), days(-8)))
    served.advance(2 * DAY)
    assert dates(served) == [days(2)]


@pytest.mark.parametrize(
    "outcomes",
    [["timeout", "timeout", "timeout", "failed", "failed"], ["failed", "timeout", "failed"]],
    ids=" ".join,
)
def test_a_run_that_timed_out_neither_counts_towards_a_pause_nor_ends_a_series(served, outcomes):
    served.register(scheduled(max_consecutive_failed_dag_runs=2, dagrun_timeout=HOUR))
    for outcome in outcomes:
        assert not served.dag().is_paused
        if outcome == "failed":
            served.end("a", outcome)
        served.advance(2 * HOUR)
        served.advance(DAY - 2 * HOUR)
    assert served.dag().is_paused
    assert [run.state for run in served.runs()] == ["failed"] * len(outcomes)


def test_a_run_for_a_future_date_does_not_hold_up_the_schedule(served):
    served.register(scheduled(start_date=days(1), max_active_runs=1))
    early = served.trigger("dag", logical_date=days(900))
    served.advance(DAY)
    assert [(run.logical_date, run.state) for run in served.runs()] == [(days(900), "queued"), (days(1), "running")]
    assert served.states(early) == {"a": "none"}
