"""The gate against a real Airflow on loopback, through both collectors."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from tests.gate.lab import FLAWED, LAB, contract_document, decided, saved
from tests.support import postgres
from tests.support.airflow import Airflow
from tests.support.services import require, wait_for
from verdag.core.model.contract import source_hash

pytestmark = [pytest.mark.service, pytest.mark.timeout(1800)]

STEPS = [f"step_{number:03}" for number in range(130)]
WIDE = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task
from pendulum import datetime

with DAG("wide", schedule="@once", start_date=datetime(2026, 1, 1), tags=["graph_revision:v1"]):
    for number in range(130):
        EmptyOperator(task_id=f"step_{number:03}")

    @task
    def load(part):
        pass

    load.expand(part=[0, 1, 2])
"""
DECISIONS = ["REPAIR", "REPAIR", "ACCEPT", "REPAIR", "REPAIR", "REPAIR"]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    require(postgres.binaries(), "PostgreSQL")
    dags = tmp_path_factory.mktemp("dags")
    shutil.copy(LAB / "lab.py", dags)
    (dags / "wide.py").write_text(WIDE)
    # On a busy machine Airflow's own limits would fail healthy tasks.
    patience = {"AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "120", "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300"}
    with Airflow(dags, settings=patience, without=["triggerer", "dag-processor"], durable=False) as server:
        yield server


@pytest.fixture
def sources(real, monkeypatch):
    account = {"VERDAG_AIRFLOW_USERNAME": real.username, "VERDAG_AIRFLOW_PASSWORD": real.password}
    for name, value in (real.settings | account | {"NO_PROXY": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    patience = ["--timeout", "300"]
    return {
        "rest": ["--airflow-url", real.url, *patience],
        "cli": ["--airflow-cli", shlex.join(real.command), *patience],
    }


@pytest.mark.parametrize("collector", ["rest", "cli"])
def test_the_campaign(cli, sources, collector, tmp_path):
    done = cli("test", LAB / "ledger.json", "--out", tmp_path, "--json", *sources[collector])
    cases = json.loads(done.stdout)["cases"]
    assert [case["mismatches"] for case in cases] == [[]] * 6
    assert (done.returncode, [case["decision"] for case in cases]) == (0, DECISIONS)
    assert {case["topology_checked"] for case in cases} == {collector == "rest"}
    bundle = Path(cases[0]["bundle"])
    record = json.loads((bundle / "bundle.json").read_text())
    assert record["conf"] == {"graph_revision": "v1", "transform_mode": "fail"}
    assert record["versions"]["airflow"].startswith("3.")
    assert any("fails on purpose" in log.read_text() for log in bundle.glob("logs/*")) == (collector == "rest")


def test_a_scheduled_run_of_more_than_100_instances_before_and_after_an_edit(cli, real, sources, tmp_path):
    with real.client() as api:
        api.patch("/dags/wide", json={"is_paused": False}).raise_for_status()
        [run] = wait_for(lambda: api.get("/dags/wide/dagRuns").json()["dag_runs"], "the scheduled run")

    def gate(collector, **members):
        manifest = saved(tmp_path / "contract.json", contract_document([*STEPS, "load"], dag_id="wide", **members))
        return decided(
            cli("gate", "--manifest", manifest, "--run-id", run["dag_run_id"], "--wait", 600, *sources[collector])
        )

    assert gate("rest") == ("ACCEPT", "")
    decision, reasons = gate("cli")  # which reads all the rows too, and has no way to know the revision
    assert (decision, reasons.partition(".")[0]) == ("HOLD", "Nothing shows that the run is of the revision `v1`")
    assert reasons.endswith("in the contract.")

    (real.dags / "wide.py").write_text(WIDE.replace("v1", "v2").replace("130", "131"))
    real.run("dags", "reserialize")
    assert gate("rest")[0] == gate("rest", graph_revision="v2")[0] == "HOLD"
    assert gate("rest", source_sha256=source_hash(WIDE.encode())) == ("ACCEPT", "")


def test_an_audit_finds_a_false_green_and_a_mark_does_not_repair_it(cli, real, sources):
    gate = ["gate", "--manifest", FLAWED, "--run-id", "to_mark", "--wait", 600, *sources["rest"]]
    with real.client() as api:
        api.patch("/dags/lab_flawed", json={"is_paused": False}).raise_for_status()
        run = {"dag_run_id": "to_mark", "logical_date": None, "conf": {"transform_mode": "fail"}}
        api.post("/dags/lab_flawed/dagRuns", json=run).raise_for_status()
        assert decided(cli(*gate))[0] == "REPAIR"
        for collector in sources.values():
            audit = cli("audit", "--dag", "lab_flawed", "--since", "2026-01-01", "--json", *collector)
            causes = {each["run_id"]: each["first_cause"] for each in json.loads(audit.stdout)["findings"]}
            assert causes["to_mark"] == "`transform` failed."
        api.patch(
            "/dags/lab_flawed/dagRuns/to_mark/taskInstances/transform", json={"new_state": "success"}
        ).raise_for_status()
    decision, reasons = decided(cli(*gate))
    assert decision == "HOLD"
    assert "`transform` was marked `success` by admin" in reasons
