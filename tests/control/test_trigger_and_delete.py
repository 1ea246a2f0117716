from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from tests.support.operating import Desk
from tests.support.specs import dag, task
from verdag import control
from verdag.control import Trigger
from verdag.model.about import DagAbout
from verdag.model.errors import Conflict, InvalidInput, NotFound
from verdag.model.logs import log_path
from verdag.model.schedule import CronInterval

PARAMS = {"day": {"schema": {"type": "string", "format": "date"}}, "size": {"value": 1, "schema": {"type": "integer"}}}
GOOD = {"day": "2026-01-01"}


def test_a_triggered_run_has_its_timetables_interval_and_starts(desk):
    desk.register(dag(task("a"), schedule=CronInterval("0 0 * * *"), about=DagAbout(params=PARAMS)))
    run = desk.do(control.trigger, "dag", Trigger(conf=GOOD, logical_date=EPOCH + timedelta(hours=5)))
    assert (run.run_id, run.triggering_user) == ("manual__2026-01-01T00:00:00+00:00", "ada")
    assert (run.data_interval_start, run.data_interval_end) == (EPOCH - timedelta(1), EPOCH)
    assert desk.live()["a"].run.conf == GOOD
    with pytest.raises(Conflict, match="already has a run for"):
        desk.do(control.trigger, "dag", Trigger(conf=GOOD, run_id="other", logical_date=run.logical_date))


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (Trigger(), "`day` of `dag` has no default"),
        (Trigger(conf={"day": "soon"}), "'soon' is not a 'date'"),
        (Trigger(conf=GOOD | {"size": "big"}), "`size`.*not of type 'integer'"),
        (Trigger(conf=GOOD | {"blob": "x" * 2**20}), "over the limit"),
        (Trigger(conf=GOOD, run_id="scheduled__x"), "kept for scheduled runs"),
        (Trigger(conf=GOOD, run_id="../x"), "cannot be a run id"),
        (Trigger(conf=GOOD, note="x" * 1001), "note is over"),
        (Trigger(conf=GOOD, logical_date=EPOCH, data_interval=(EPOCH, EPOCH - timedelta(1))), "ends before"),
        (Trigger(conf=GOOD, run_type="operator_triggered"), "allows no operator_triggered runs"),
    ],
)
def test_a_bad_trigger_is_refused_by_its_cause(store, wanted, message):
    desk = Desk(store)
    desk.register(dag(task("a"), allowed_run_types=("manual",), about=DagAbout(params=PARAMS)))
    with pytest.raises(InvalidInput, match=message):
        desk.do(control.trigger, "dag", wanted)


def test_a_paused_dag_holds_its_run_back(desk):
    desk.register(dag(task("a")))
    assert desk.do(control.set_paused, "dag", True)
    desk.do(control.trigger, "dag", Trigger())
    assert desk.live() == {}
    desk.do(control.set_paused, "dag", False)
    assert list(desk.live()) == ["a"]


def test_a_note_does_not_disturb_a_running_run(desk):
    run = desk.trigger(dag(task("a")))
    desk.do(control.note_run, run, "watch this")
    desk.finish()
    assert (desk.read(run).note, desk.read(run).state, len(desk.executor.launched)) == ("watch this", "success", 1)


def test_deleting_waits_for_the_end_and_takes_the_logs(desk):
    run = desk.trigger(dag(task("a")))
    log = log_path(desk.store.settings.logs, run.uid, "a", -1, 1)
    log.parent.mkdir(parents=True)
    log.touch()
    with pytest.raises(Conflict, match="is running"):
        desk.do(control.delete_dag, "dag")
    assert log.exists()
    desk.finish()
    assert desk.do(control.delete_dag, "dag") == 1
    assert (desk.read(run), log.exists()) == (None, False)
    with pytest.raises(NotFound):
        desk.do(control.trigger, "dag", Trigger())


def test_a_run_that_loses_an_instance_is_no_longer_accepted(desk):
    run = desk.trigger(dag(task("a"), task("b")))
    desk.finish()
    desk.do(control.delete_instances, run, [("b", -1)])
    assert (list(desk.states(run)), desk.verdicts(run)) == (["a"], ["ACCEPT", "HOLD"])
