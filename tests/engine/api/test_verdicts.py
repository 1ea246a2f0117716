"""/verdag/v1, our pages, how a false green is noticed, and monitoring."""

from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import client_for
from tests.support.engine import Clock, Engine
from tests.support.openapi import checked
from tests.support.specs import dag, task
from verdag.core.model.contract import Contract
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.evidence import parse_evidence
from verdag.core.model.skip_decisions import Follow
from verdag.core.model.spec import Branch
from verdag.engine.api import proofs

FLAWED = dag(task("load"), task("publish", "load"), task("clean", "publish", rule="all_done"))
BRANCHING = dag(task("choose", branch=Branch()), task("left", "choose"), task("right", "choose"))
OURS, THEIRS = "/verdag/v1/dags/dag/dagRuns/run", "/api/v2/dags/dag/dagRuns/run"


@pytest.fixture
def false_green(engine):
    engine.trigger(FLAWED)
    engine.finish(load={"outcome": "failed", "detail": "ValueError: <script>alert(1)</script> [x](y)"})


def clear(client, engine, *task_ids):
    body = {
        "dry_run": False,
        "only_failed": False,
        "dag_run_id": "run",
        "task_ids": task_ids,
        "include_downstream": True,
    }
    checked(client.post("/api/v2/dags/dag/clearTaskInstances", json=body))
    engine.settle()


def scrape(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (each.name.removeprefix("verdag_"), *each.labels.values()): each.value for f in families for each in f.samples
    }


def test_a_verdict_keeps_its_history(client, engine, false_green):
    verdict = client.get(f"{OURS}/verdict").json()
    assert (verdict["run_state"], verdict["decision"], verdict["false_green"]) == ("success", "REPAIR", True)
    assert "`load`" in verdict["reasons"][0]
    clear(client, engine, "load")
    assert client.get(f"{OURS}/verdict").json()["decision"] == "HOLD"
    engine.finish()
    verdict = client.get(f"{OURS}/verdict").json()
    assert (verdict["decision"], verdict["false_green"]) == ("ACCEPT", False)
    assert [each["decision"] for each in verdict["history"]] == ["REPAIR", "ACCEPT"]


def test_the_evidence_is_what_the_gate_reads(client, false_green):
    evidence = parse_evidence(client.get(f"{OURS}/evidence").content, "the reply")
    assert (evidence.complete, [row.state for row in evidence.tasks]) == (
        True,
        ["failed", "upstream_failed", "success"],
    )


def test_reasons_lead_to_the_first_cause(client, false_green):
    _, publish, _ = client.get(f"{OURS}/reasons").json()["task_instances"]
    assert publish["reason"] == "rule all_success: `load` failed"
    assert publish["causes"] == [publish["first_cause"]] == [{"task_id": "load", "map_index": -1, "state": "failed"}]


def test_a_task_that_has_not_run_says_what_it_waits_for(client, engine):
    engine.trigger(FLAWED)
    assert client.get(f"{OURS}/reasons").json()["task_instances"][1]["reason"].startswith("waits for `load`")
    assert "waits for" in client.get("/verdag/pages/dags/dag/dagRuns/run/taskInstances/publish/why").text


def test_each_try_of_a_branch_keeps_its_decision(client, engine):
    engine.trigger(BRANCHING)
    engine.finish(choose={"skip_decision": Follow(("left",))})
    clear(client, engine, "choose")
    engine.finish(choose={"skip_decision": Follow(("right",))})
    tries = client.get(f"{OURS}/taskInstances/choose/tries").json()["tries"]
    assert [(each["try_number"], each["decision"]["task_ids"]) for each in tries] == [(1, ["left"]), (2, ["right"])]
    assert client.get(f"{OURS}/taskInstances/choose/tries?map_index=0").status_code == 404


def test_a_false_green_is_listed_until_it_is_repaired(client, engine, false_green):
    def listed():
        return [run["run_id"] for run in client.get("/verdag/v1/falseGreens").json()["dag_runs"]]

    assert listed() == ["run"]
    clear(client, engine, "load")
    engine.finish()
    assert listed() == []


def test_a_false_greens_note_is_only_what_a_person_wrote(client, false_green):
    def note():
        return client.get(THEIRS).json()["note"], checked(client.get("/ui/grid/runs/dag"))[0]["has_note"]

    assert note() == (None, False)
    # As the first release stored it when someone typed in front of its warning.
    typed = "On it. **False green: REPAIR.** load failed. [See the verdict](/dags/dag/runs/run/plugin/verdict)"
    checked(client.patch(THEIRS, json={"note": typed}))
    assert note() == (typed, True)


def test_each_tab_has_a_page_where_users_text_stays_text(client, false_green):
    [plugin] = checked(client.get("/api/v2/plugins"))["plugins"]
    views = {view["destination"]: view["href"] for view in plugin["external_views"]}
    for destination in ("dag_run", "task_instance"):
        page = client.get(
            views[destination].format(DAG_ID="dag", RUN_ID="run", TASK_ID="load", MAP_INDEX="{MAP_INDEX}")
        )
        assert "REPAIR" in page.text and "<script>alert" not in page.text


def test_metrics_count_runs_and_the_queue(client, engine, false_green):
    engine.trigger("dag", "second")
    engine.trigger(dag(task("t"), dag_id="fine"))
    found = scrape(client)
    assert (found["runs", "REPAIR", "success"], found["runs", "none", "running"]) == (1, 2)
    assert (found["false_greens", "dag"], found["false_greens", "fine"]) == (1, 0)
    assert (found["queue_depth",], found["task_instances", "none"]) == (2, 2)


def test_the_delay_runs_from_a_parents_end_to_its_childs_start(client, engine):
    engine.trigger(FLAWED)
    for name, delay in {"load": 3, "publish": 0.25, "clean": 0.5}.items():
        engine.advance(delay)
        engine.begin(name)
        engine.advance(1)
        engine.end(name)
    found = scrape(client)
    assert (found["start_delay_seconds", "0.5"], found["start_delay_seconds", "1.0"]) == (0.25, 0.5)


def test_health_follows_the_lease_and_the_database(store, monkeypatch):
    client = client_for(store, None)

    def health():
        found = checked(client.get("/api/v2/monitor/health"))
        return found["metadatabase"]["status"], found["scheduler"]["status"]

    def unreachable():
        raise StoreUnavailable("Gone.")

    clock = Clock(datetime.now(UTC) - timedelta(hours=1))
    engine = Engine(store, clock=clock)
    engine.settle()
    assert health() == ("healthy", "unhealthy")
    engine.advance(7200)
    assert health() == ("healthy", "healthy")
    monkeypatch.setattr(store, "read", unreachable)
    assert health() == ("unhealthy", "unhealthy")
    assert checked(client.get("/api/v2/version"))["version"] == version("apache-airflow-core")


def test_a_version_is_proved_once_and_holds_up_no_other_request(store, monkeypatch):
    engine, jobs, real = Engine(store), [], proofs._output_for
    engine.register(FLAWED)
    engine.register(FLAWED, Contract(dag_id="dag", graph_revision="r", task_inventory=("x",), required_success=("x",)))
    monkeypatch.setattr(proofs, "_output_for", lambda job: jobs.append(job) or real(job))
    monkeypatch.setattr(proofs, "PAGE_WAITS_SECONDS", 0)
    with client_for(store) as client:
        assert "Proving" in client.get("/verdag/pages/dags/dag/proof?version_number=1").text
        proof = client.get("/verdag/v1/dags/dag/proof?version_number=1").json()
        found = {(each["kind"], each["task_id"]) for each in proof["findings"]}
        assert (proof["complete"], found) == (True, {("hidden_failure", "load"), ("hidden_failure", "publish")})
        assert 'data-task="clean"' in client.get("/verdag/pages/dags/dag/proof?version_number=1").text
        refused = client.get("/verdag/v1/dags/dag/proof")
        assert (refused.status_code, "which the DAG does not have" in refused.text) == (409, True)
        assert "cannot be proved" in client.get("/verdag/pages/dags/dag/proof").text
    assert len(jobs) == 2
