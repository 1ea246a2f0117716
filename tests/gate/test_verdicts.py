import dataclasses
import json

import pytest

from tests.gate.faulty_airflow import HANG, TOKEN
from tests.gate.lab import FLAWED, REPAIRED
from verdag.verdicts import VerdagError, Verdict, judge_run

HEALTHY, RUN = "lab_repaired/healthy", r"/dagRuns/healthy$"


@pytest.fixture
def ask(server):
    return lambda **given: judge_run(**{"airflow_url": server.url, "contract": REPAIRED, "run_id": "healthy"} | given)


def test_an_accepted_run(ask):
    verdict = ask()
    fields = {"dag_id": "lab_repaired", "run_id": "healthy", "run_state": "success", "pending": False}
    assert verdict == Verdict(decision="ACCEPT", reasons=(), warnings=(), **fields)
    assert verdict == ask(contract=str(REPAIRED)) == ask(contract=json.loads(REPAIRED.read_text()))
    assert verdict == ask(contract=None, dag_id="lab_repaired")
    assert (verdict.accepted, bool(verdict)) == (True, True)
    with pytest.raises(dataclasses.FrozenInstanceError):
        verdict.decision = "HOLD"


@pytest.mark.parametrize("run_id", ["false_green", "marked", "missing"])
def test_it_says_what_the_command_says(ask, cli, server, run_id):
    said = json.loads(cli("gate", "--manifest", FLAWED, "--run-id", run_id, "--airflow-url", server.url).stdout)
    verdict = ask(contract=FLAWED, run_id=run_id)
    assert [verdict.decision, list(verdict.reasons), list(verdict.warnings)] == [
        said[key] for key in ("decision", "reasons", "warnings")
    ]
    assert not verdict
    assert verdict.pending is (run_id == "missing")


def test_without_a_contract_a_false_green_is_not_accepted(ask):
    verdict = ask(contract=None, dag_id="lab_flawed", run_id="false_green")
    assert (verdict.decision, verdict.reasons[0], verdict.run_state) == ("REPAIR", "`transform` failed.", "success")


def first_row(body):
    return body["task_instances"][0]


@pytest.mark.parametrize(
    ("pending", "fault"),
    [
        (True, (RUN, lambda body: body.update(state="queued"))),
        (True, (RUN, lambda body: body.update(state="running"))),
        (True, (RUN, lambda body: body.update(state="queued"), [2])),
        (True, (RUN, lambda _: 404)),
        (True, ("", lambda _: 503)),
        (True, ("", lambda _: b"<html>Back soon</html>")),
        (True, ("/auth/token", lambda _: 502)),
        (True, ("taskInstances", lambda _: 429)),
        (True, ("eventLogs", lambda _: 500)),
        (True, ("", lambda _: 404)),
        (False, ("/auth/token", lambda _: 401)),
        (False, ("/auth/token", lambda _: 404)),
        (False, ("", lambda _: 400)),
        (False, (RUN, lambda _: 422)),
        (False, (RUN, lambda _: 403)),
        (False, ("taskInstances", lambda _: 403)),
        (False, ("taskInstances", lambda body: first_row(body).pop("state"))),
        (False, ("taskInstances", lambda body: first_row(body).update(state=None))),
        (False, (RUN, lambda body: body.update(state="fine"))),
    ],
)
def test_a_hold_is_pending_only_if_waiting_may_lift_it(ask, server, pending, fault):
    server.fault(*fault)
    verdict = ask()
    assert (verdict.decision, verdict.pending) == ("HOLD", pending)


def test_a_server_that_hangs_is_pending(ask, server):
    server.fault("", lambda _: HANG)
    assert ask(timeout=0.2).pending


def test_it_can_wait(ask, server):
    server.fault(RUN, lambda body: body.update(state="running"), [1])
    assert ask(wait=120).accepted


def test_a_login_that_is_given_is_not_mixed_with_the_settings(ask, server):
    assert ask(token=TOKEN).accepted
    refused = ask(token="another-token")
    assert (refused.decision, refused.pending) == ("HOLD", False)
    assert ("POST", "/auth/token") not in server.requests


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"run_id": None}, "No run was named"),
        ({"run_id": ""}, "cannot be ''"),
        ({"logical_date": "2026-01-01"}, "named twice"),
        ({"run_id": None, "logical_date": "soon"}, "not a date"),
        ({"contract": None}, "No DAG was named"),
        ({"contract": None, "dag_id": "~"}, "No DAG was named"),
        ({"dag_id": "other"}, "is for `lab_repaired`, not `other`"),
        ({"contract": "missing.json"}, "missing.json"),
        ({"contract": {}}, "dag_id"),
        ({"contract": {"task_inventory": {"a"}}}, "a dict of JSON values"),
        ({"wait": float("nan")}, "out of range"),
        ({"timeout": 0}, "out of range"),
        ({"airflow_url": "airflow:8080"}, "not the address of a server"),
        ({"airflow_url": None}, "not text"),
        ({"username": "alone"}, "Set both"),
        ({"token_type": "other"}, "bearer, mwaa"),
    ],
)
def test_bad_arguments_raise(ask, server, given, cause):
    with pytest.raises(VerdagError, match=cause):
        ask(**given)
    assert not server.requests
