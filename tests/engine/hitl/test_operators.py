"""The standard provider's operators on the real Task SDK."""

import json
import subprocess

import httpx
import pytest

from tests.engine.hitl import asking
from tests.runtime.versions import since_3_4
from tests.support.cli import VERDAG, verdag
from tests.support.server import Server
from verdag.gate.sources.files import read_bundle

pytestmark = pytest.mark.slow

RUN = "/dags/asking/dagRuns/run"


def test_a_server_asks_is_killed_and_takes_the_answers(cli, tmp_path, monkeypatch):
    with Server(asking.DAGS) as server:
        server.wait_for_dags("asking")
        account = {"username": "admin", "password": server.password}
        token = httpx.post(f"{server.url}/auth/token", json=account, trust_env=False).json()["access_token"]
        options = {"headers": {"authorization": f"Bearer {token}", "connection": "close"}, "timeout": 180}
        with httpx.Client(base_url=f"{server.url}/api/v2", trust_env=False, **options) as api:
            api.patch("/dags/asking", json={"is_paused": False}).raise_for_status()
            api.post("/dags/asking/dagRuns", json={"dag_run_id": "run", "logical_date": None}).raise_for_status()
            server.wait_for(lambda: asking.waiting(api, RUN).keys() == asking.ANSWERS.keys(), "every request")
            assert api.get(f"{RUN}/taskInstances/entry/-1/hitlDetails").json()["subject"] == "How many for asking?"
            server.restart()
            asking.answer_all(api, RUN)
        server.wait_for_runs("asking")
        monkeypatch.setenv("VERDAG_AIRFLOW_TOKEN", token)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for name, source in {"store": [], "api": ["--airflow-url", server.url]}.items():
            assert (
                cli("collect", "--dag", "asking", "--run-id", "run", "--out", tmp_path / name, *source).returncode == 0
            )
            seen = read_bundle(tmp_path / name / "asking__run")
            assert not seen.problems
            asking.check_evidence(seen.evidence)
    link = f"{server.url}/dags/asking/runs/run/tasks/approved/required_actions?_options="
    assert link in cli("logs", "asking", "run", "approved").stdout
    assert "it timed out: nobody answered in time" in cli("explain", "asking", "run", "unanswered").stdout


def answered_run(cli, path, *answers):
    """Gives what `verdag run` said, and its evidence. Each answer is the end of a command line."""
    command = [*VERDAG, "run", str(path), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            said, left = "", list(answers)
            for line in process.stderr:
                said += line
                if command := line.partition("In another terminal: verdag ")[2]:
                    assert cli(*command.split()[:5], *left.pop(0)).returncode == 0
            assert not left, said
            return said, json.loads(process.stdout.read())
        finally:
            process.kill()


def test_verdag_run_says_what_is_asked_and_how_to_answer(cli, tmp_path):
    (path := tmp_path / "release.py").write_text("""
from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.sdk import DAG, Param
with DAG("release"):
    ApprovalOperator(task_id="go", subject="Ship it?", body="All {{ 2 * 3 }} checks passed", params={"why": Param("")})
""")
    said, evidence = answered_run(cli, path, ["Approve", "--param", "why=ready"])
    assert "go asks: Ship it?\n  All 6 checks passed\n  Choose `Approve` or `Reject`." in said
    assert (evidence["decision"], evidence["tasks"][0]["answers"][0]["params_input"]) == ("ACCEPT", {"why": "ready"})


@since_3_4
def test_a_function_asks_twice(cli, tmp_path):
    (path := tmp_path / "refund.py").write_text("""
from airflow.providers.standard.operators.hitl import request_input
from airflow.sdk import DAG, Param, task
with DAG("refund"):
    @task
    def refund():
        first = request_input(subject="Refund?", options=["yes", "no"], params={"sum": Param(type="integer")})
        second = request_input(subject="How?", options=["cash", "card"])
        assert (first["params_input"], second["chosen_options"]) == ({"sum": 7}, ["card"])
    refund()
""")
    _, evidence = answered_run(cli, path, ["yes", "--param", "sum=7"], ["card"])
    assert evidence["decision"] == "ACCEPT"
    assert [each["subject"] for each in evidence["tasks"][0]["answers"]] == ["Refund?", "How?"]


def test_tasks_test_takes_the_answer_as_a_flag():
    path = asking.DAGS / "asking.py"
    assert '"task_ids":["west"]' in verdag("tasks", "test", path, "branch", "--answer", "West").stderr
    without = verdag("tasks", "test", path, "by_trigger")
    assert without.returncode == 2 and "Give it with --answer OPTION" in without.stderr
