from datetime import timedelta

import pytest

from tests.support.engine import EPOCH
from tests.support.operating import Ops
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout
from verdag.core.model.errors import Conflict, InvalidInput, NotFound
from verdag.core.model.logs import log_path
from verdag.core.model.schedule import CronInterval
from verdag.engine import operations
from verdag.engine.operations import RunRequest

PARAMS = {"day": {"schema": {"type": "string", "format": "date"}}, "size": {"value": 1, "schema": {"type": "integer"}}}
GOOD = {"day": "2026-01-01"}


def test_a_triggered_run_has_its_timetables_interval_and_starts(ops):
    ops.register(dag(task("a"), schedule=CronInterval("0 0 * * *"), about=DagAbout(params=PARAMS)))
    run = ops.do(operations.trigger, "dag", RunRequest(conf=GOOD, logical_date=EPOCH + timedelta(hours=5)))
    assert (run.run_id, run.triggering_user) == ("manual__2026-01-01T00:00:00+00:00", "ada")
    assert (run.data_interval_start, run.data_interval_end) == (EPOCH - timedelta(1), EPOCH)
    ops.advance(5 * 3600)
    assert ops.live()["a"].run.conf == GOOD
    with pytest.raises(Conflict, match="already has a run for"):
        ops.do(operations.trigger, "dag", RunRequest(conf=GOOD, run_id="other", logical_date=run.logical_date))


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (RunRequest(), "`day` of `dag` has no default"),
        (RunRequest(conf={"day": "soon"}), "'soon' is not a 'date'"),
        (RunRequest(conf=GOOD | {"size": "big"}), "`size`.*not of type 'integer'"),
        (RunRequest(conf=GOOD | {"blob": "x" * 2**20}), "over the limit"),
        (RunRequest(conf=GOOD, run_id="scheduled__x"), "kept for scheduled runs"),
        (RunRequest(conf=GOOD, run_id="../x"), "cannot be a run id"),
        (RunRequest(conf=GOOD, note="x" * 1001), "note is over"),
        (RunRequest(conf=GOOD, logical_date=EPOCH, data_interval=(EPOCH, EPOCH - timedelta(1))), "ends before"),
        (RunRequest(conf=GOOD, run_type="operator_triggered"), "allows no operator_triggered runs"),
    ],
)
def test_a_bad_trigger_is_refused_by_its_cause(store, wanted, message):
    ops = Ops(store)
    ops.register(dag(task("a"), allowed_run_types=("manual",), about=DagAbout(params=PARAMS)))
    with pytest.raises(InvalidInput, match=message):
        ops.do(operations.trigger, "dag", wanted)


def test_a_paused_dag_holds_its_run_back(ops):
    ops.register(dag(task("a")))
    assert ops.do(operations.set_paused, "dag", True)
    ops.do(operations.trigger, "dag", RunRequest())
    assert ops.live() == {}
    ops.do(operations.set_paused, "dag", False)
    assert list(ops.live()) == ["a"]


def test_a_note_does_not_disturb_a_running_run(ops):
    run = ops.trigger(dag(task("a")))
    ops.do(operations.note_run, run, "watch this")
    ops.finish()
    assert (ops.read(run).note, ops.read(run).state, len(ops.executor.launched)) == ("watch this", "success", 1)


def test_deleting_waits_for_the_end_and_takes_the_logs(ops):
    run = ops.trigger(dag(task("a")))
    log = log_path(ops.store.settings.logs, run.uid, "a", -1, 1)
    log.parent.mkdir(parents=True)
    log.touch()
    with pytest.raises(Conflict, match="is running"):
        ops.do(operations.delete_dag, "dag")
    assert log.exists()
    ops.finish()
    assert ops.do(operations.delete_dag, "dag") == 1
    assert (ops.read(run), log.exists()) == (None, False)
    with pytest.raises(NotFound):
        ops.do(operations.trigger, "dag", RunRequest())


def test_a_run_that_loses_an_instance_is_no_longer_accepted(ops):
    run = ops.trigger(dag(task("a"), task("b")))
    ops.finish()
    ops.do(operations.delete_instances, run, [("b", -1)])
    assert (list(ops.states(run)), ops.verdicts(run)) == (["a"], ["ACCEPT", "HOLD"])
