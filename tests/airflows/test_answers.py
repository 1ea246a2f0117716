"""The gate takes a person's answer from a real Airflow."""

import json

import pytest

from tests.gate.lab import contract_document, saved
from tests.support.services import wait_for

pytestmark = [pytest.mark.service, pytest.mark.timeout(1800)]

RUN = "/dags/approval/dagRuns/run"


def test_a_run_that_waits_is_held_and_its_answer_collected(real, version, logged_in, cli, tmp_path):
    if version and version.startswith(("2.", "3.0")):
        pytest.skip("tasks can ask a person from Airflow 3.1 on")
    waiting = "deferred" if version in ("3.1", "3.2") else "awaiting_input"
    flags = ("--dag", "approval", "--run-id", "run", *logged_in)
    contract = saved(tmp_path / "contract.json", contract_document(["ask", "deploy"], dag_id="approval"))
    with real.client() as api:
        api.patch("/dags/approval", json={"is_paused": False}).raise_for_status()
        api.post("/dags/approval/dagRuns", json={"dag_run_id": "run", "logical_date": None}).raise_for_status()
        wait_for(lambda: api.get(f"{RUN}/taskInstances/ask").json()["state"] == waiting, "the request")
        # If Airflow hears that the asking process has ended only after the answer, it can fail the task.
        wait_for(
            lambda: "Finished: dag_id=approval," in (real.home / "scheduler.log").read_text(), "the process to end"
        )
        held = json.loads(cli("gate", "--contract", contract, "--run-id", "run", "--json", *logged_in).stdout)
        assert held["decision"] == "HOLD" and f"`ask` is `{waiting}`." in held["reasons"]
        api.patch(f"{RUN}/taskInstances/ask/-1/hitlDetails", json={"chosen_options": ["Reject"]}).raise_for_status()
    assert cli("collect", "--wait", 600, "--out", tmp_path, *flags).returncode == 0
    ask, deploy = json.loads((tmp_path / "approval__run" / "evidence.json").read_text())["tasks"]
    [answer] = ask["answers"]
    assert (answer["chosen_options"], answer["responded_by"]["name"], deploy["state"]) == (
        ["Reject"],
        "admin",
        "skipped",
    )
