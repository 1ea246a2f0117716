"""Airflow's example DAGs end on a server as they did on Airflow. The script checks them all; this is a quick share."""

import json

import pytest

from scripts import airflow_examples as examples
from tests.runtime.versions import IS_3_3
from tests.support.cli import ROOT

RECORDED = json.loads(examples.RECORDING.read_text())
# Each of these builds a virtual environment from the package index, or waits for half a minute or more.
SLOW = {
    "example_branch_operator.py",
    "example_branch_operator_decorator.py",
    "example_python_decorator.py",
    "example_python_operator.py",
    "example_sensors.py",
    "example_time_delta_sensor_async.py",
    "tutorial_taskflow_api_virtualenv.py",
}
# The recording is of Airflow 3.3, which lacks the first of these and cannot run the others.
NEED_3_4 = {
    "example_task_loops.py",
    "example_asset_sensor.py",
    "example_hitl_request_input.py",
    "example_task_state_store_async.py",
}
RECORDED_ON_3_4 = {"example_deadline_alert.py"}
NOT_COMPARABLE = RECORDED_ON_3_4 if IS_3_3 else NEED_3_4


@pytest.mark.service
def test_they_end_as_on_airflow_or_are_refused():
    results = examples.check(set(RECORDED) - SLOW - NOT_COMPARABLE - examples.SERVED_APART)
    assert set(results) == {"matched", "mended", "refused"}


def test_every_example_is_recorded_or_left_out_and_the_manual_counts_them():
    assert set(RECORDED) | NOT_COMPARABLE == (examples.shipped() | RECORDED_ON_3_4) - set(examples.LEFT_OUT)
    ends = [end for dags in RECORDED.values() for end in dags.values()]
    manual = (ROOT / "docs" / "reference" / "compatibility.md").read_text()
    mended = len(examples.FAILS_ONLY_ON_AIRFLOW)
    assert f"| Same states | {len(ends) - ends.count(None) - mended} |" in manual
    assert f"| Fails only on Airflow | {mended} |" in manual
    assert f"| Refused by name | {ends.count(None)} |" in manual
    assert f"| Left out | {len(examples.LEFT_OUT)} |" in manual


@pytest.mark.parametrize(
    ("changes", "differs"),
    [
        ({"branch_a": "skipped", "branch_b": "success"}, False),
        ({"branch_b": "success"}, True),
        ({"branch_b": "failed"}, True),
        ({"join": "skipped"}, True),
        ({"another": "success"}, True),
    ],
)
def test_only_the_choice_of_a_random_branch_may_differ(changes, differs):
    tasks = {"branch_a": "success", "branch_b": "skipped", "join": "success"}
    end = {"state": "success", "started_by": ["scheduled"], "tasks": tasks}
    assert bool(examples.differences("example_branch_operator", end, end | {"tasks": tasks | changes})) == differs
