import json

from sqlalchemy import update

from tests.engine.api.v2.spec import entries, labels
from tests.engine.api.v2.world import RUN, TASKS
from verdag.core.model.instances import Deferral
from verdag.engine.store.runs import get_run
from verdag.engine.store.tables.dags import dag_version
from verdag.engine.store.task_data import Place, save_rendered_fields


def test_a_dag_with_its_details_versions_and_sources(api):
    dag = api.get("/dags/etl/details")
    assert (dag["dag_display_name"], dag["owners"], dag["active_runs_count"]) == ("Nightly load", ["data", "ops"], 1)
    assert [tag["name"] for tag in dag["tags"]] == api.get("/dagTags")["tags"] == ["core", "nightly"]
    assert dag["params"]["region"]["value"] == "eu"
    assert dag["default_args"] == {"retries": 0, "password": "***"}
    assert dag["latest_dag_version"] == api.get("/dags/etl/dagVersions/2")
    assert api.get("/dags/report/details")["asset_expression"]["asset"]["name"] == "orders"
    assert [api.get(f"/dags/{name}")["is_backfillable"] for name in ("daily", "etl")] == [True, False]

    assert api.get("/dagSources/etl")["content"] == "# 6 tasks\n"
    assert api.send("GET", "/dagSources/etl", version_number=1, headers={"accept": "text/plain"}).text == "# 5 tasks\n"
    api.get("/dagSources/etl", headers={"accept": "text/html"}, status=406)
    api.get("/dagSources/etl", version_number=3, status=404)

    [stats] = api.get("/dagStats", dag_ids="etl")["dags"]
    assert [each["count"] for each in stats["stats"]] == [0, 1, 2, 0]
    assert api.get(f"/importErrors/{api.column('/importErrors', 'import_error_id')[0]}")["filename"] == "broken.py"
    assert "apache-airflow-providers-standard" in api.column("/providers", "package_name")


def test_a_branch_shows_its_class_all_its_edges_and_its_decision(api):
    pick = api.get("/dags/etl/tasks/pick")
    assert (pick["operator_name"], pick["class_ref"]["class_name"]) == (
        "@task.branch",
        "_BranchPythonDecoratedOperator",
    )
    assert pick["downstream_task_ids"] == ["left", "right"]
    assert api.get(f"{TASKS}/pick/tries/1")["decision"] == {"kind": "follow", "task_ids": ["left"]}
    assert api.get(f"{TASKS}/right")["reason"] == "not chosen by the branch `pick`"
    assert api.get(f"{TASKS}/pick/links")["extra_links"] == {"Report": "https://example.com/1"}
    api.get(f"{TASKS}/pick/links", try_number=2, status=404)

    assert api.column("/dags/etl/tasks", "task_id", order_by="execution_timeout")[0] == "right"
    assert api.column("/dags/etl/tasks", "task_id", order_by="-retries")[0] == "left"
    api.get("/dags/etl/tasks", order_by="params", status=400)
    api.get("/dags/etl/tasks/nothing", status=404)


def test_runs_keep_their_version_and_a_false_green_says_so(api):
    first, second = api.get(RUN), api.get("/dags/etl/dagRuns/second")
    assert [run["dag_versions"][0]["version_number"] for run in (first, second)] == [1, 2]
    assert (first["state"], first["note"], first["duration"]) == ("success", None, 15)
    assert (second["state"], second["decision"], second["note"]) == ("success", "REPAIR", None)


def test_what_verdag_run_made_is_not_shown(api):
    for path in ("", "/taskInstances", "/taskInstances/pick", "/taskInstances/pick/logs/0"):
        api.get(f"/dags/etl/dagRuns/local{path}", status=404)
    api.get("/dags/etl/dagRuns/latest", status=404)
    api.delete("/dags/etl/dagRuns/local", status=404)
    api.get("/dagSources/local", status=404)
    assert "local" not in api.column("/dags/~/dagRuns/~/taskInstances", "dag_run_id")
    assert api.column("/dags/~/dagVersions", "dag_id") == ["etl", "report", "daily", "etl"]


def test_instances_mapped_instances_and_tries(api):
    assert api.get("/dags/etl/dagRuns/third/taskInstances/left")["state"] is None
    assert api.column(f"{TASKS}/shard/listMapped", "rendered_map_index") == ["0", "emea", "2"]
    assert api.get(f"{TASKS}/shard/1")["map_index"] == 1
    assert api.get(f"{TASKS}/left/-1") == api.get(f"{TASKS}/left")
    assert "map index" in api.get(f"{TASKS}/shard", status=404)["detail"]
    for path in ("left/listMapped", "nothing/listMapped", "shard/3", "left/tries/3", "shard/tries"):
        api.get(f"{TASKS}/{path}", status=404)

    assert api.column(f"{TASKS}/left/tries", "state") == ["failed", "success"]
    assert api.get(f"{TASKS}/left/tries/2")["duration"] == 5
    assert api.get(f"{TASKS}/shard/2/tries/1") == entries(api.get(f"{TASKS}/shard/tries", map_index=2))[0]

    assert labels(api.get(TASKS, task_group_id="sides")) == ["left", "right"]
    api.get(TASKS, task_group_id="nothing", status=404)
    api.get("/dags/~/dagRuns/~/taskInstances", task_group_id="sides", status=400)
    api.get("/dags/~/dagRuns/first/taskInstances", status=400)


def test_a_deferred_instance_shows_its_rendered_fields_and_its_trigger_without_arguments(api, engine):
    with engine.store.write() as tx:
        save_rendered_fields(tx, Place(get_run(tx, "etl", "third").key, "pick", -1), {"day": "2026-01-01"})
    engine.end("pick", "deferred", deferral=Deferral("triggers.Wait", "resume", {"password": "hunter2"}))
    [shown] = entries(api.get("/dags/etl/dagRuns/third/taskInstances", state="deferred"))
    assert (shown["rendered_fields"], shown["trigger"]["classpath"]) == ({"day": "2026-01-01"}, "triggers.Wait")
    assert "hunter2" not in json.dumps(shown)
    assert api.get("/pools/default_pool")["deferred_slots"] == 1


def test_dependencies_name_what_a_task_waits_for(api):
    [waits] = api.get("/dags/etl/dagRuns/third/taskInstances/left/dependencies")["dependencies"]
    assert "`pick`" in waits["reason"]
    assert api.get(f"{TASKS}/shard/0/dependencies") == {"dependencies": []}


def test_waiting_for_a_run_gives_its_results(api, engine, monkeypatch):
    ended = api.send("GET", f"{RUN}/wait", interval=1, result=["pick", "shard"])
    assert json.loads(ended.text) == {"state": "success", "results": {"pick": "left", "shard": [10, {"rows": 11}]}}
    api.get("/dags/etl/dagRuns/nothing/wait", interval=1, status=404)
    api.get(f"{RUN}/wait", interval=0, status=422)

    async def meanwhile(_):
        engine.finish(pick="failed", publish="failed")

    monkeypatch.setattr("verdag.engine.api.v2.runs.sleep", meanwhile)
    lines = api.send("GET", "/dags/etl/dagRuns/third/wait", interval=1).text.splitlines()
    assert list(map(json.loads, lines)) == [{"state": "running"}, {"state": "failed"}]


def test_a_version_from_a_newer_release_does_not_break_lists(api, engine):
    with engine.store.write() as tx:
        spec = {"schema_version": "1.0", "dag_id": "etl", "requires": ["teleporting"], "tasks": []}
        tx.execute(update(dag_version).where(dag_version.c.dag_id == "etl").values(spec=json.dumps(spec)))
    engine.store._versions.clear()
    assert api.column("/dags", "dag_id") == ["daily", "etl", "report"]
    assert api.get(TASKS)["total_entries"] == 7
    assert "teleporting" in api.get("/dags/etl/tasks", status=501)["detail"]
