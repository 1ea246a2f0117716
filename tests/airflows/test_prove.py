"""`verdag prove --airflow-url` against a real Airflow."""

import json
import time
from pathlib import Path

import pytest

from tests.support.airflow import DEADLINE
from verdag.core.model.spec import Branch, Mapping, Output, ShortCircuit
from verdag.core.model.spec_format import load_spec
from verdag.prover.deployed.guesses import OUTLINE_WITHHELD

pytestmark = pytest.mark.service

RUNS = [
    ("deployed_liar", "honest", {}),
    ("deployed_liar", "lying_1+1", {"fail": True}),
    ("deployed_skipper", "skipping", {}),
    ("deployed_router", "routed", {}),
]


def make_runs(real):
    with real.client() as client:
        for day, (dag_id, run_id, conf) in enumerate(RUNS, 1):
            client.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()
            body = {"dag_run_id": run_id, "conf": conf, "logical_date": f"2025-01-0{day}T00:00:00Z"}
            client.post(f"/dags/{dag_id}/dagRuns", json=body).raise_for_status()
        deadline = time.monotonic() + DEADLINE
        for dag_id in dict.fromkeys(dag_id for dag_id, _, _ in RUNS):
            while {run["state"] for run in client.get(f"/dags/{dag_id}/dagRuns").json()["dag_runs"]} != {"success"}:
                assert time.monotonic() < deadline
                time.sleep(1)


def test_one_command_finds_which_dags_can_lie_and_which_have(real, version, logged_in, cli, tmp_path):
    make_runs(real)
    done = cli("prove", *logged_in, "--json", "--html", tmp_path / "report.html", "--specs", tmp_path)
    assert done.returncode == 2, done.stderr
    output = json.loads(done.stdout)
    # Airflow 2.9 cannot list the tasks of the lab's DAGs, which have no `start_date`.
    assert {Path(each["file"]).name for each in output["problems"]} == ({"lab.py"} if version == "2.9" else set())
    assert output["server"]["airflow_version"] == real.client().get("/version").json()["version"]
    dags = {dag["dag_id"]: dag for dag in output["dags"]}
    assert not [dag for dag in dags.values() if dag["history_unread"] or dag["status"] == "proved"]

    liar = dags["deployed_liar"]
    (finding,) = liar["findings"]
    assert (liar["record"], finding["task_id"], finding["severity"]) == ("has_lied", "load", "error")
    happened = finding["happened"]
    assert (happened["times"], happened["out_of"], happened["last"]["run_id"]) == (1, 2, "lying_1+1")
    assert happened["last"]["url"] in (tmp_path / "report.html").read_text()
    assert not liar["history"]["unexplained"]

    skipper = dags["deployed_skipper"]
    assert skipper["history"]["learned"] == ["`poll` skipped itself in the run `skipping`."]
    assert skipper["record"] == "can_lie"
    assert {(each["task_id"], each["severity"]) for each in skipper["findings"]} >= {("work", "warning")}
    assert dags["deployed_router"]["history"]["learned"] == ["`route` skipped other tasks in the run `routed`."]

    shapes, branches = (
        {task.task_id: task for task in load_spec(tmp_path / f"deployed_{name}.json").tasks}
        for name in ("shapes", "branches")
    )
    assert (shapes["create"].role, shapes["items"].role, shapes["drop"].role) == ("setup", None, "teardown")
    if real.is_airflow_2:  # its UI takes no basic authentication, and this DAG has no run that would show the group
        assert OUTLINE_WITHHELD in dags["deployed_shapes"]["assumptions"]
    else:
        assert shapes["each.second"].mapping == Mapping(Output("items"), "each")
    assert (branches["guard"].branch, branches["choose"].branch) == (ShortCircuit(), Branch())
    assert branches["right"].mapping
