from datetime import timedelta

from sqlalchemy import select

from tests.support.engine import EPOCH
from tests.support.served import Served
from tests.support.specs import dag, task
from verdag.control import pruning
from verdag.control.pruning import Pruning
from verdag.model.logs import run_logs
from verdag.model.schedule import CronTrigger
from verdag.store.tables.access import event_log
from verdag.store.tables.dags import dag_version
from verdag.store.tables.runs import dag_run

SPEC = dag(task("a"))


def column(desk, wanted):
    with desk.store.read() as tx:
        return sorted(tx.scalars(select(wanted)))


def prune(desk, **options):
    return pruning.prune(desk.store, Pruning(EPOCH + timedelta(hours=1), **options), "ada", desk.clock())


def test_only_old_accepted_runs_go_unless_forced(desk, monkeypatch):
    monkeypatch.setattr(pruning, "RUNS_AT_ONCE", 2)
    monkeypatch.setattr(pruning, "ROWS_AT_ONCE", 2)
    old = [desk.trigger(dag(task("a", retries=number + 1)), f"old{number}") for number in range(5)]
    desk.finish()
    desk.clear(old[0])
    desk.finish()
    marked = desk.trigger(SPEC, "marked")
    desk.mark(marked, "a", "failed")
    desk.trigger(SPEC, "running")
    desk.advance(7200)
    desk.finish(desk.trigger(SPEC, "recent"))
    logs = [run_logs(desk.store.settings.logs, run.uid) for run in (old[0], marked)]
    for folder in logs:
        folder.mkdir(parents=True)

    assert prune(desk, dag_ids=("another",))["runs"] == 0
    assert pruning.count_runs(desk.store, Pruning(EPOCH + timedelta(hours=1))) == (5, 1)
    assert {name: count for name, count in prune(desk).items() if count} == {
        "runs": 5,
        "versions": 5,
        "event log entries": 1,
    }
    assert column(desk, dag_run.c.run_id) == ["marked", "recent", "running"]
    assert column(desk, dag_version.c.number) == [6]
    assert "patch_task_instance" in column(desk, event_log.c.event)
    assert [folder.exists() for folder in logs] == [False, True]

    prune(desk, force=True)
    assert column(desk, dag_run.c.run_id) == ["recent", "running"]


def test_the_last_scheduled_run_stays_and_no_pruned_date_runs_again(any_store):
    served = Served(any_store)
    daily = {"schedule": CronTrigger(("@daily",)), "catchup": True}
    served.register(dag(task("a"), start_date=EPOCH - timedelta(2), **daily))
    served.settle()
    served.finish()
    assert prune(served, force=True)["runs"] == 2
    served.register(dag(task("a"), start_date=EPOCH - timedelta(3), **daily))
    served.restart()
    served.advance(86_400)
    assert [run.logical_date for run in served.runs()] == [EPOCH, EPOCH + timedelta(1)]
