"""`latest` and `--logical-date`."""

import json
import threading
from datetime import timedelta

import pytest

from tests.gate.lab import contract_document, saved
from tests.support.engine import EPOCH
from tests.support.operating import ops
from tests.support.specs import dag, task

__all__ = ["ops"]

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
SPEC = dag(task("a", type="empty"))


def covering(end, **fields):
    return {"logical_date": end - DAY, "data_interval_start": end - DAY, "data_interval_end": end, **fields}


@pytest.fixture
def gate(cli, tmp_path):
    terms = saved(tmp_path / "contract.json", contract_document(["a"], dag_id="dag"))
    return lambda *more: cli("gate", "--manifest", terms, *more)


def named(done):
    return json.loads(done.stdout)["run_id"]


@pytest.mark.parametrize(
    ("other", "is_latest"),
    [
        (covering(EPOCH - 300 * DAY, run_type="backfill", run_after=EPOCH - 300 * DAY), False),
        (covering(EPOCH - 300 * DAY, run_after=EPOCH + HOUR), False),  # an earlier day, by hand
        ({"logical_date": EPOCH + HOUR, "run_after": EPOCH + HOUR, "standalone": True}, False),
        ({"run_after": EPOCH - HOUR}, False),  # without a date, and after tonight's logical date
        ({"logical_date": EPOCH + 9000 * DAY, "run_after": EPOCH - HOUR}, False),
        ({"run_after": EPOCH + 90_000 * DAY}, False),  # not due
        ({"run_after": EPOCH + HOUR}, True),
        (covering(EPOCH, logical_date=EPOCH + HOUR, run_after=EPOCH + HOUR), True),
        (covering(EPOCH + DAY, run_type="backfill", run_after=EPOCH + DAY), True),
    ],
)
def test_latest_is_the_last_in_the_schedule(ops, gate, cli, tmp_path, other, is_latest):
    ops.trigger(SPEC, "tonight", **covering(EPOCH, run_type="scheduled"))
    ops.trigger(SPEC, "other", **other)
    expected = "other" if is_latest else "tonight"
    assert named(gate("--run-id", "latest")) == expected
    assert cli("collect", "--dag", "dag", "--run-id", "latest", "--out", tmp_path).stdout.strip().endswith(expected)


def test_a_run_of_verdag_run_counts_where_there_is_no_other(ops, gate):
    done = gate("--run-id", "latest")
    assert (done.returncode, named(done)) == (2, None)
    ops.trigger(SPEC, "alone", standalone=True, logical_date=EPOCH)
    assert named(gate("--run-id", "latest")) == named(gate("--logical-date", "2026-01-01")) == "alone"
    ops.trigger(SPEC, "for_yesterday", standalone=True, logical_date=EPOCH - DAY)
    assert named(gate("--run-id", "latest")) == "for_yesterday"


@pytest.mark.parametrize("date", ["2025-12-31", "31 Dec 2025", "2025-12-31t01:00+01:00"])
def test_a_logical_date_names_its_served_run(ops, gate, date):
    ops.trigger(SPEC, "tonight", **covering(EPOCH))
    ops.trigger(SPEC, "alone", standalone=True, **covering(EPOCH))
    answer = json.loads(gate("--logical-date", date).stdout)
    assert (answer["dag_id"], answer["run_id"], answer["logical_date"]) == ("dag", "tonight", "2025-12-31T00:00:00Z")


def test_a_date_without_a_run_is_held_and_can_be_waited_for(ops, gate):
    ops.trigger(SPEC, "tonight", **covering(EPOCH))
    done = gate("--logical-date", "2026-01-01")
    assert done.returncode == 2
    assert "has no run with the logical date 2026-01-01 00:00:00 UTC" in done.stdout
    later = threading.Timer(0.3, ops.trigger, [SPEC, "next"], {"logical_date": EPOCH})
    later.start()
    assert named(gate("--logical-date", "2026-01-01", "--wait", 60)) == "next"
    later.join()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "No run was named"),
        (["--run-id", "r", "--logical-date", "2026-01-01"], "named twice"),
        (["--logical-date", "soon"], "not a date"),
        (["--logical-date", "2026-01-01", "--evidence", "evidence.json"], "does not work with --evidence"),
    ],
)
def test_a_run_must_be_named_once(gate, flags, cause):
    done = gate(*flags)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
