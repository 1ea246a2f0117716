"""The gate against a real Airflow, through both sources."""

import json
import shlex
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.gate.lab import LAB, contract_document, decided, saved
from tests.support.services import wait_for
from verdag.core.model.contract import source_hash

pytestmark = [pytest.mark.service, pytest.mark.timeout(1800)]

WIDE = [*(f"step_{number:03}" for number in range(130)), "load"]
DECISIONS = ["REPAIR", "REPAIR", "ACCEPT", "REPAIR", "REPAIR", "REPAIR"]
CREDITED = "Airflow 2 keeps no versions. The run is credited with the current tag `graph_revision:v1`"


@pytest.fixture
def api(real):
    with real.client() as client:
        yield client


@pytest.fixture
def by_command(real, monkeypatch):
    for name, value in real.settings.items():
        monkeypatch.setenv(name, value)
    return ["--airflow-cli", shlex.join(real.command), "--timeout", "300"]


@pytest.fixture
def gate(cli, logged_in, tmp_path):
    def run(dag_id, tasks, *flags, source=logged_in, **members):
        manifest = saved(tmp_path / "contract.json", contract_document(tasks, dag_id=dag_id, **members))
        return cli("gate", "--manifest", manifest, "--wait", 600, *flags, *source)

    return run


def started(api, dag_id, conf, logical_date=None):
    run = {"dag_run_id": uuid.uuid4().hex, "logical_date": logical_date or datetime.now(UTC).isoformat(), "conf": conf}
    api.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()
    api.post(f"/dags/{dag_id}/dagRuns", json=run).raise_for_status()
    return run["dag_run_id"]


def test_the_campaign(cli, api, logged_in, version, tmp_path):
    shows_tasks = version != "2.9"  # of a DAG without a `start_date`
    done = cli("test", LAB / "ledger.json", "--out", tmp_path, "--json", *logged_in)
    cases = json.loads(done.stdout)["cases"]
    assert [case["mismatches"] for case in cases] == [[]] * 6
    assert (done.returncode, [case["decision"] for case in cases]) == (0, DECISIONS)
    assert {case["topology_checked"] for case in cases} == {shows_tasks}
    bundle = Path(cases[0]["bundle"])
    record = json.loads((bundle / "bundle.json").read_text())
    assert record["conf"] == {"graph_revision": "v1", "transform_mode": "fail"}
    assert record["versions"]["airflow"] == api.get("/version").json()["version"]
    assert record["versions"]["providers"] != "unavailable"
    assert record["source_sha256"] == (source_hash((LAB / "lab.py").read_bytes()) if shows_tasks else "unavailable")
    assert any("fails on purpose" in log.read_text() for log in bundle.glob("logs/*"))

    audit = json.loads(cli("audit", "--dag", "lab_flawed", "--since", "2026-01-01", "--json", *logged_in).stdout)
    assert {each["run_id"]: each["first_cause"] for each in audit["findings"]}[cases[0]["run_id"]] == (
        "`transform` failed."
    )


def test_a_campaign_of_one_case_by_the_command_line(cli, by_command, tmp_path):
    flawed = json.loads((LAB / "ledger.json").read_text())["dags"][0] | {"file": str(LAB / "lab.py")}
    ledger = saved(tmp_path / "ledger.json", {"format_version": 1, "dags": [flawed]})
    done = cli("test", ledger, "--out", tmp_path, "--json", *by_command)
    [case] = json.loads(done.stdout)["cases"]
    assert (done.returncode, case["mismatches"], case["decision"]) == (0, [], "REPAIR")


def test_a_mark_does_not_repair_a_false_green_and_a_clear_is_no_mark(gate, api, real):
    tasks, run_id = ["load", "publish", "end"], started(api, "gate_marks", {"fail": 1})
    assert decided(gate("gate_marks", tasks, "--run-id", run_id))[0] == "REPAIR"

    def change(path, method="patch", **body):
        api.request(method, f"/dags/gate_marks/{path}", json=body).raise_for_status()
        return decided(gate("gate_marks", tasks, "--run-id", run_id))

    for_real = {"dry_run": False} if real.is_airflow_2 else {}
    decision, reasons = change(f"dagRuns/{run_id}/taskInstances/load/1", new_state="success", **for_real)
    assert decision == "HOLD"
    assert "`load[1]` was marked `success` by admin" in reasons

    cleared = {"dag_run_id": run_id, "only_failed": False, "reset_dag_runs": True, "dry_run": False}
    decision, reasons = change("clearTaskInstances", "post", **cleared)
    assert (decision, "marked" in reasons) == ("REPAIR", False)


def test_a_run_is_accepted_after_a_clear_of_what_failed_and_all_below_it(gate, api):
    tasks, run_id = ["extract", "load", "end"], started(api, "gate_repair", {"fail": 1, "once": True})
    assert decided(gate("gate_repair", tasks, "--run-id", run_id))[0] == "REPAIR"
    cleared = {"dag_run_id": run_id, "task_ids": tasks[1:], "only_failed": False, "reset_dag_runs": True}
    api.post("/dags/gate_repair/clearTaskInstances", json=cleared | {"dry_run": False}).raise_for_status()
    assert decided(gate("gate_repair", tasks, "--run-id", run_id)) == ("ACCEPT", "")


def test_a_scheduled_run_of_more_than_100_instances_before_and_after_an_edit(gate, api, real, by_command):
    started(api, "gate_wide", {}, "2025-01-01T00:00:00+00:00")  # a rerun of the past, which is not the latest
    run_id = "scheduled__2026-01-01T00:00:00+00:00"
    wait_for(lambda: api.get(f"/dags/gate_wide/dagRuns/{run_id}").is_success, "the scheduled run")
    for flags in (["--run-id", "latest"], ["--logical-date", "2026-01-01"]):
        done = gate("gate_wide", WIDE, *flags)
        assert (decided(done), json.loads(done.stdout)["run_id"]) == (("ACCEPT", ""), run_id)
        assert (CREDITED in done.stderr) == real.is_airflow_2

    done = gate("gate_wide", WIDE, "--run-id", "latest", source=by_command)
    decision, reasons = decided(done)
    assert json.loads(done.stdout)["run_id"] == run_id
    if real.is_airflow_2:
        assert (decision, CREDITED in done.stderr) == ("ACCEPT", True)
    else:
        assert (decision, reasons.partition(".")[0]) == ("HOLD", "Nothing shows that the run is of the revision `v1`")

    file = real.dags / "evidence.py"
    before = file.read_text()
    file.write_text(before.replace("v1", "v2", 1).replace("130", "131"))
    real.run("dags", "reserialize")
    wait_for(lambda: api.get("/dags/gate_wide/tasks/step_130").is_success, "the new task")
    for revision in ("v1", "v2"):
        assert decided(gate("gate_wide", WIDE, "--run-id", run_id, graph_revision=revision))[0] == "HOLD"
    pinned = gate("gate_wide", WIDE, "--run-id", run_id, source_sha256=source_hash(before.encode()))
    assert decided(pinned)[0] == ("HOLD" if real.is_airflow_2 else "ACCEPT")
