"""Through Airflow's REST API, Verdag's own server gets the answers that a real Airflow gets."""

import json
import re
import shutil

import httpx
import pytest

from tests.gate.lab import FLAWED, LAB, contract_document, decided, saved
from tests.support.server import Server
from tests.support.services import wait_for
from verdag.core.model.contract import source_hash

pytestmark = pytest.mark.slow

PARTS = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task

with DAG("parts", schedule=None, tags=["graph_revision:v1"], is_paused_upon_creation=False):

    @task
    def divisors():
        return [2, 1, 0]

    @task
    def divide(by):
        return 1 / by

    divide.expand(by=divisors()) >> EmptyOperator(task_id="tidy", trigger_rule="all_done")
"""


def test_the_campaign_an_audit_a_mark_a_deletion_and_a_repair(cli, tmp_path, monkeypatch):
    dags = shutil.copytree(LAB, tmp_path / "dags")
    (dags / "parts.py").write_text(PARTS)
    with Server(dags) as server, httpx.Client(base_url=server.url, timeout=120, trust_env=False) as api:
        login = api.post("/auth/token", json={"username": "admin", "password": server.password})
        api.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
        wait_for(lambda: api.get("/api/v2/dags").json()["total_entries"] == 4, "the DAGs")
        monkeypatch.setenv("VERDAG_AIRFLOW_TOKEN", login.json()["access_token"])
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        source = ["--airflow-url", server.url, "--timeout", 120]

        cases = json.loads(cli("test", LAB / "ledger.json", "--out", tmp_path, "--json", *source).stdout)["cases"]
        assert [(case["mismatches"], case["topology_checked"]) for case in cases] == [([], True)] * 6
        assert cases[0]["reasons"] == [
            "`transform` failed.",
            "`publish` was blocked by `transform`.",
            "The run is green: the `all_done` leaf `cleanup` hid both.",
        ]
        assert any("fails on purpose" in log.read_text() for log in tmp_path.glob("lab_flawed*/logs/*"))
        run_id = cases[0]["run_id"]
        newest = [cli("gate", "--manifest", FLAWED, "--run-id", "latest", *each).stdout for each in (source, [])]
        assert [json.loads(each)["run_id"] for each in newest] == [run_id] * 2
        dated = cli("gate", "--manifest", FLAWED, "--logical-date", json.loads(newest[0])["logical_date"], *source)
        assert json.loads(dated.stdout)["run_id"] == run_id
        audit = json.loads(cli("audit", "--since", "2020-01-01", "--json", *source).stdout)
        assert (audit["green_runs"], [each["run_id"] for each in audit["findings"]]) == (
            3,
            [run_id, cases[5]["run_id"]],
        )

        mark = f"/api/v2/dags/lab_flawed/dagRuns/{run_id}/taskInstances/transform"
        api.patch(mark, json={"new_state": "success"}).raise_for_status()
        pinned = json.loads(FLAWED.read_text()) | {"graph_revision": None}
        pinned["source_sha256"] = source_hash((LAB / "lab.py").read_bytes())
        gate = ["gate", "--manifest", saved(tmp_path / "contract.json", pinned), "--run-id", run_id, "--wait", 120]
        decision, reasons = decided(cli(*gate))
        assert decided(cli(*gate, *source)) == (decision, reasons)
        assert decision == "HOLD"
        assert re.match(
            r"`transform` was marked `success` by admin at [-\d]+ [:\d]+ UTC, and the contract does", reasons
        )

        api.post("/api/v2/dags/parts/dagRuns", json={"dag_run_id": "r", "logical_date": None}).raise_for_status()
        terms = saved(tmp_path / "parts.json", contract_document(["divisors", "divide", "tidy"], dag_id="parts"))
        gate = ["gate", "--manifest", terms, "--run-id", "r", "--wait", 120]
        assert decided(cli(*gate, *source))[0] == "REPAIR"
        api.delete("/api/v2/dags/parts/dagRuns/r/taskInstances/divide?map_index=2").raise_for_status()
        held = ("HOLD", "The mapped task `divide` has 2 instances, and its length in `map_lengths` is 3.")
        assert decided(cli(*gate, *source)) == decided(cli(*gate)) == held

        (dags / "parts.py").write_text(PARTS.replace("[2, 1, 0]", "[3, 2, 1]"))
        wait_for(lambda: api.get("/api/v2/dags/parts/dagVersions").json()["total_entries"] == 2, "the mended version")
        api.post("/api/v2/dags/parts/dagRuns/r/clear", json={"dry_run": False}).raise_for_status()
        assert decided(cli(*gate, *source))[0] == decided(cli(*gate))[0] == "ACCEPT"

        def clear(*task_ids, **options):
            wanted = {"dry_run": False, "only_failed": False, "dag_run_id": "r", "task_ids": task_ids, **options}
            api.post("/api/v2/dags/parts/clearTaskInstances", json=wanted).raise_for_status()
            answer = decided(cli(*gate))
            assert decided(cli(*gate, *source)) == answer
            return answer

        assert clear("divisors")[1].startswith("`divide[0]`, `divide[1]` and `divide[2]` rest on an earlier try of")
        assert clear("divide", include_downstream=True) == ("ACCEPT", "")

        (dags / "parts.py").write_text(PARTS.replace("[2, 1, 0]", "[3, 2, 1]").replace("v1", "v2"))
        wait_for(lambda: api.get("/api/v2/dags/parts/dagVersions").json()["total_entries"] == 3, "the next revision")
        saved(terms, json.loads(terms.read_text()) | {"graph_revision": "v2", "required_success": ["divisors", "tidy"]})
        assert clear("tidy", run_on_latest_version=True)[1].startswith("`divisors` ran on the revision `v1`, and")
        rows = api.get("/api/v2/dags/parts/dagRuns/r/taskInstances").json()["task_instances"]
        numbers = {row["task_id"]: row["dag_version"]["version_number"] for row in rows}
        assert numbers == {"divisors": 2, "divide": 2, "tidy": 3}
        cells = api.get("/ui/grid/ti_summaries/parts?run_ids=r").json()["task_instances"]
        assert {cell["task_id"]: cell["dag_version_number"] for cell in cells} == numbers
