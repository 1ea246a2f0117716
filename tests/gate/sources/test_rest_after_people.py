"""What the REST source makes of clears, versions and marks that Airflow shows only indirectly."""

import json
from datetime import datetime, timedelta

import pytest

from tests.gate.lab import REPAIRED, decided, saved

HEALTHY = "lab_repaired/healthy"


@pytest.fixture
def gate(cli, server, tmp_path):
    def call(*source, **members):
        manifest = saved(tmp_path / "contract.json", json.loads(REPAIRED.read_text()) | members)
        source = source or ("--airflow-url", server.url)
        done = cli("gate", "--manifest", manifest, "--run-id", "healthy", *source)
        return *decided(done), " ".join(json.loads(done.stdout)["warnings"])

    return call


def after(server, seconds):
    """So long after the healthy run ended."""
    return (datetime.fromisoformat(server.runs[HEALTHY]["run"]["end_date"]) + timedelta(seconds=seconds)).isoformat()


def row(server, task_id):
    return next(each for each in server.runs[HEALTHY]["instances"] if each["task_id"] == task_id)


def run_again(server, *task_ids):
    for number, task_id in enumerate(task_ids):
        row(server, task_id).update(
            try_number=2, start_date=after(server, 10 + number), end_date=after(server, 10.5 + number)
        )
    server.runs[HEALTHY]["run"].update(
        queued_at=after(server, 8), start_date=after(server, 9), end_date=after(server, 30)
    )


def test_a_healthy_run_has_no_warning(gate):
    assert gate() == ("ACCEPT", "", "")


def test_a_parent_that_ran_again_alone(gate, server):
    run_again(server, "prepare", "verdict")
    assert gate()[:2] == (
        "HOLD",
        "`transform` rests on an earlier try of `prepare`. Clear `transform` with the tasks downstream.",
    )
    assert gate(allow_outdated=True)[0] == "ACCEPT"


def test_a_retry_of_a_parent_for_which_a_task_does_not_wait_is_no_clear(gate, server):
    row(server, "prepare").update(try_number=2, start_date=after(server, -0.01))
    assert gate()[0] == "HOLD"
    for each in server.dags["lab_repaired"]["tasks"]:
        each["trigger_rule"] = "one_success"
    assert gate()[0] == "ACCEPT"


@pytest.mark.parametrize("airflow", ["3.3", "3.1"])
def test_a_clear_of_the_last_task_onto_the_next_version(gate, server, airflow):
    """The run lists only its last version, as with a versioned bundle. Airflow 3.1 also relabels every instance."""
    first, second = {"version_number": 1}, {"version_number": 2, "created_at": after(server, 5)}
    server.dags["lab_repaired"]["details"]["latest_dag_version"] = second
    server.dags["lab_repaired"]["source 2"] = "edited since"
    server.runs[HEALTHY]["run"]["dag_versions"] = [second]
    for each in server.runs[HEALTHY]["instances"]:
        each["dag_version"] = second if airflow == "3.1" or each["task_id"] == "verdict" else first
    run_again(server, "verdict")
    decision, reasons, _ = gate()
    assert decision == "HOLD"
    assert reasons.startswith("`cleanup`, `prepare`, `publish` and `transform` ran on an earlier version")
    assert gate(required_success=["verdict"])[0] == "ACCEPT"


@pytest.fixture
def old(server):
    """Before 3.2 the audit log has no tries."""
    for run in server.runs.values():
        run["events"] = []
    return server


def mark_with_past(server, seconds):
    extra = json.dumps({"new_state": "success", "include_past": True})
    event = {"event": "patch_task_instance", "task_id": "transform", "run_id": "cleared", "owner": "admin"}
    server.runs["lab_repaired/cleared"]["events"].append(event | {"when": after(server, seconds), "extra": extra})


def test_without_tries_in_the_log_there_is_a_warning(gate, old):
    decision, _, warning = gate()
    assert decision == "ACCEPT"
    assert "does not show how some tasks ended" in warning


def test_a_mark_with_past_holds_only_the_runs_that_it_changed(gate, old, cli, tmp_path):
    mark_with_past(old, 60)
    assert gate()[0] == "ACCEPT"
    row(old, "transform")["updated"] = after(old, 60.1)
    decision, reasons, _ = gate()
    assert decision == "HOLD"
    assert reasons.startswith(
        f"`transform` was marked `success` by admin at {after(old, 60)[:19].replace('T', ' ')} UTC"
    )
    collect = "collect", "--manifest", REPAIRED, "--run-id", "healthy", "--airflow-url", old.url, "--out", tmp_path
    assert gate("--evidence", cli(*collect).stdout.strip())[:2] == (decision, reasons)


def test_a_success_that_was_written_long_after_its_task_ended_is_a_mark(gate, old):
    mark_with_past(old, 10)  # which was not what changed it
    row(old, "transform")["updated"] = after(old, 60)  # by the scheduler, which has heard from the executor
    assert gate()[0] == "ACCEPT"
    row(old, "transform")["updated"] = after(old, 600)
    assert gate()[1].startswith("`transform` was marked `success` by a person, and")


@pytest.mark.parametrize(
    ("log", "decision"),
    [("Task failed with exception", "HOLD"), ('{"event": "Task failed with exception"}', "ACCEPT"), (500, "ACCEPT")],
)
def test_a_success_that_was_written_soon_after_its_run_ended_is_judged_by_its_log(gate, old, log, decision):
    row(old, "transform")["updated"] = after(old, 3)
    old.fault("/logs/1", lambda body: log if log == 500 else body["content"].append({"event": log}))
    assert gate()[0] == decision
    assert [path.partition("/taskInstances")[2] for _, path in old.requests if "/logs/" in path] == [
        "/transform/logs/1?map_index=-1&full_content=true"
    ]


def test_a_server_that_ignores_the_filter_shows_no_mark(gate, old):
    rows = old.runs[HEALTHY]["instances"]
    old.fault("updated_at_gte", lambda body: body.update(task_instances=rows, total_entries=len(rows)))
    assert gate()[0] == "ACCEPT"


def test_an_audit_misses_no_deleted_task_of_an_earlier_version(cli, server):
    server.dags["lab_flawed"]["details"]["latest_dag_version"]["version_number"] += 1
    run = server.runs["lab_flawed/false_green"]
    run["instances"] = [each for each in run["instances"] if each["state"] == "success"]
    findings = json.loads(cli("audit", "--airflow-url", server.url, "--dag", "lab_flawed", "--json").stdout)["findings"]
    assert findings[0]["first_cause"].startswith("The audit log shows that `transform` ran")


def log(server, event, seconds, **extra):
    entry = {"event": event, "when": after(server, seconds), "owner": "admin"}
    server.runs[HEALTHY]["events"].append(entry | {"extra": json.dumps(extra | {"method": "POST"})})


@pytest.mark.parametrize(
    ("preview", "decision"), [({}, "HOLD"), ({"dry_run": True}, "HOLD"), ({"dry_run": False}, "ACCEPT")]
)
def test_only_a_real_clear_lifts_a_runs_mark(gate, server, preview, decision):
    log(server, "patch_dag_run", 60, state="success")
    log(server, "clear_dag_run", 70, **preview)
    assert gate()[0] == decision


def test_a_skip_by_a_runs_mark_stays_a_mark_until_it_is_decided_again(gate, server):
    terms = {"required_success": ["prepare"], "not_failed": ["verdict"]}
    row(server, "verdict").update(state="skipped", try_number=0, end_date=after(server, 60.1))
    log(server, "patch_dag_run", 60, state="failed")
    log(server, "post_clear_task_instances", 70, dry_run=False)
    assert gate(**terms)[1].startswith("`verdict` was marked `skipped` by admin")
    row(server, "verdict")["updated"] = after(server, 71)
    assert gate(**terms)[0] == "ACCEPT"


def test_a_skip_after_a_failure_of_the_same_try_is_a_mark(gate, server):
    for event in server.runs[HEALTHY]["events"]:
        if (event["task_id"], event["event"]) == ("transform", "success"):
            event["event"] = "failed"
    row(server, "transform")["state"] = "skipped"
    reasons = gate(required_success=["prepare"], not_failed=["transform"])[1]
    assert reasons.startswith("`transform` was marked `skipped` by a person")


def test_an_audit_passes_on_the_warnings(cli, old):
    done = cli("audit", "--airflow-url", old.url, "--dag", "lab_flawed", "--json")
    assert json.loads(done.stdout)["warnings"][0].startswith("For 3 of the runs: Airflow's audit log does not show")
    assert "cannot be ruled out" in done.stderr
