"""Triggering, pausing, clearing, marking and deleting."""

from tests.engine.api.v2.spec import entries, labels
from tests.engine.api.v2.world import RUN, TASKS, day, etl, serve
from tests.support.specs import dag, task

RUNS = "/dags/etl/dagRuns"
CLEAR = "/dags/etl/clearTaskInstances"


def states(api, run_id):
    page = api.get(f"{RUNS}/{run_id}/taskInstances")
    return dict(zip(labels(page), (row["state"] for row in entries(page)), strict=True))


def test_trigger(api, settle):
    body = {"dag_run_id": "new", "logical_date": "2025-12-05T01:00+01:00", "conf": {"region": "ap"}, "note": "why"}
    run = api.post(RUNS, body)
    assert (run["state"], run["logical_date"], run["note"]) == ("queued", "2025-12-05T00:00:00Z", "why")
    assert (run["triggered_by"], run["triggering_user_name"]) == ("rest_api", "admin")
    assert api.events(run_id="new") == [("trigger_dag_run", "admin")]
    settle()
    assert states(api, "new")["pick"] == "queued"
    assert api.post(RUNS, {"logical_date": None})["dag_run_id"].startswith("manual__")

    for status, change in [
        (409, {"logical_date": None}),
        (409, {"dag_run_id": "other"}),
        (400, {"dag_run_id": "../up"}),
        (400, {"dag_run_id": "other", "conf": {"region": 1}}),
        (422, {"logical_date": "0001-01-01T00:00+05:00"}),
        (422, {"data_interval_start": "2025-12-05T00:00Z"}),
        (422, {"partition_key": "a"}),
        (422, {"colour": "red"}),
    ]:
        api.post(RUNS, body | change, status=status)
    api.post(RUNS, {}, status=422)
    api.post("/dags/nothing/dagRuns", body, status=404)
    assert "import error" in api.post("/dags/daily/dagRuns", body, status=400)["detail"]


def test_pause_one_or_many(api):
    assert api.patch("/dags/etl", {"is_paused": True}, update_mask="is_paused")["is_paused"]
    api.patch("/dags/etl", {"is_paused": False}, update_mask="description", status=400)
    assert api.patch("/dags", {"is_paused": False})["total_entries"] == 0

    page = api.patch("/dags", {"is_paused": False}, dag_id_pattern="~", paused=True, limit=1)
    assert ([dag["is_paused"] for dag in page["dags"]], page["total_entries"]) == ([False], 2)
    assert api.column("/dags", "dag_id", paused=True) == []
    assert api.events(owner="admin") == [("patch_dag", "admin")] * 3


def test_a_skipped_child_that_is_cleared_is_skipped_again(api, settle):
    body = {"dag_run_id": "first", "task_ids": ["right"], "only_failed": False, "run_on_latest_version": False}
    assert labels(api.post(CLEAR, body | {"include_downstream": True})) == ["publish", "right"]
    assert states(api, "first")["right"] == "skipped"

    [cleared] = entries(api.post(CLEAR, body | {"dry_run": False, "note": "once more"}))
    assert (cleared["state"], cleared["note"]) == (None, "once more")
    settle()
    assert (states(api, "first")["right"], api.get(RUN)["state"]) == ("skipped", "success")


def test_what_a_clear_selects(api):
    def selected(**body):
        return [(row["dag_run_id"], row["task_id"]) for row in entries(api.post(CLEAR, body))]

    every = {"only_failed": False, "task_ids": [["shard", 1]]}
    assert selected() == [("second", "shard")]
    assert selected(only_running=True) == [("third", "pick")]
    from_first = [("first", "audit"), ("first", "shard"), ("second", "shard")]  # `first` is a version behind
    assert selected(**every, dag_run_id="first", include_future=True) == from_first
    assert selected(**every, start_date=day(2).isoformat(), end_date=day(3).isoformat()) == [("second", "shard")]
    for status, body in [
        (404, {"dag_run_id": "nothing"}),
        (400, {"dag_run_id": "third", "include_past": True}),
        (409, {"only_running": True, "prevent_running_task": True, "dry_run": False}),
        (422, {"only_running": True, "only_failed": True}),
        (422, {"dag_run_id": "first", "start_date": day(1).isoformat()}),
        (422, {"task_ids": []}),
    ]:
        api.post(CLEAR, body, status=status)


def test_clear_runs(api):
    assert labels(api.post(f"{RUNS}/second/clear", {"only_failed": True})) == ["shard[2]"]
    new = api.post(f"{RUN}/clear", {"only_new": True})
    assert entries(new) == [{"task_id": "audit", "task_display_name": "audit"}]

    run = api.post(f"{RUN}/clear", {"dry_run": False, "run_on_latest_version": True, "note": "again"})
    assert (run["state"], run["note"], run["dag_versions"][0]["version_number"]) == ("queued", "again", 2)
    tries = entries(api.get(f"{TASKS}/pick/tries"))
    assert [(each["state"], each["dag_version"]["version_number"]) for each in tries] == [("success", 1), (None, 2)]
    assert (tries[0]["decision"]["task_ids"], api.get(f"{TASKS}/pick/tries/1")["decision"]) == (["left"], None)

    named = {"dag_runs": [{"dag_id": "etl", "dag_run_id": "second"}], "dry_run": False}
    assert [run["state"] for run in entries(api.post("/dags/~/clearDagRuns", named))] == ["queued"]
    api.post("/dags/report/clearDagRuns", named, status=400)
    api.post("/dags/~/clearDagRuns", {"dag_runs": [{"dag_run_id": "second"}]}, status=400)


def test_mark_instances(api):
    body = {"new_state": "FAILED", "include_downstream": True, "note": "bad data"}
    assert labels(api.patch(f"{TASKS}/shard/1/dry_run", body)) == ["publish", "shard[1]"]
    assert (states(api, "first")["shard[1]"], api.events(owner="admin")) == ("success", [])

    [marked] = entries(api.patch(f"{TASKS}/shard/1", body))
    assert (marked["state"], marked["note"], marked["marked_by"]) == ("failed", "bad data", "admin")
    assert states(api, "first")["publish"] == "failed"
    api.patch(f"{TASKS}/shard/1", body, status=409)

    noted = api.patch(f"{TASKS}/shard", {"new_state": "skipped", "note": "all"}, update_mask="note")
    assert [(row["state"], row["note"]) for row in entries(noted)][1:] == [("failed", "all"), ("success", "all")]
    api.patch(f"{TASKS}/shard/7", body, status=404)
    api.patch(f"{TASKS}/left", {"new_state": "running"}, status=422)

    assert labels(api.patch(f"{RUN}/taskGroupInstances/sides/dry_run", {"new_state": "success"})) == ["right"]
    assert labels(api.patch(f"{RUN}/taskGroupInstances/sides", {"new_state": "skipped"})) == ["left"]
    api.patch(f"{RUN}/taskGroupInstances/nothing", body, status=404)


def test_a_task_may_be_called_dry_run(api, engine):
    serve(engine, dag(task("dry_run"), dag_id="odd"))
    engine.trigger("odd")
    marked = api.patch("/dags/odd/dagRuns/run/taskInstances/dry_run", {"new_state": "failed"})
    assert entries(marked)[0]["state"] == "failed"


def test_mark_a_run_and_save_its_note(api):
    run = api.patch(f"{RUNS}/third", {"state": "failed", "note": "stopped"})
    assert (run["state"], run["note"], run["marked_by"]) == ("failed", "stopped", "admin")
    assert states(api, "third")["pick"] == "failed"
    assert api.events(event="patch_dag_run") == [("patch_dag_run", "admin")]
    api.patch(RUN, {"state": "running"}, status=422)
    api.patch(RUN, {"note": "x" * 1001}, status=422)


def test_bulk_actions_land_whole_or_not_at_all(api):
    def bulk(path, action, *entities, **options):
        outcome = api.patch(path, {"actions": [{"action": action, "entities": entities, **options}]})[action]
        return outcome["success"], [error["status_code"] for error in outcome["errors"]]

    assert bulk(RUNS, "delete", "first", "third") == ([], [409])
    assert bulk(RUNS, "delete", "first", "nothing") == ([], [404])
    assert bulk(RUNS, "create", {"dag_run_id": "new"}) == ([], [405])
    assert bulk("/dags/~/dagRuns", "delete", "first") == ([], [400])
    assert bulk("/dags/~/dagRuns", "update", {"dag_id": "etl", "dag_run_id": "first", "note": "a"}) == (
        ["etl.first"],
        [],
    )
    assert api.get(RUN)["note"] == "a"

    marks = [{"task_id": "shard", "map_index": index, "new_state": "skipped"} for index in (0, 2)]
    done, _ = bulk(TASKS, "update", *marks, {"task_id": "left", "new_state": "failed"})
    assert done == ["etl.first.shard[0]", "etl.first.shard[2]", "etl.first.left"]
    assert [states(api, "first")[name] for name in ("shard[0]", "shard[1]", "left")] == ["skipped", "success", "failed"]
    assert bulk(TASKS, "delete", "shard", "nothing", action_on_non_existence="skip") == (["etl.first.shard"], [])
    assert sorted(states(api, "first")) == ["left", "pick", "publish", "right"]


def test_delete(api, engine):
    api.delete(f"{TASKS}/shard", map_index=2)
    api.delete(f"{TASKS}/shard", map_index=2, status=404)
    api.delete(RUN, status=204)
    api.get(RUN, status=404)
    api.delete(f"{RUNS}/third", status=409)
    api.delete("/dags/etl", status=409)

    api.patch(f"{RUNS}/third", {"state": "failed"})
    # Airflow answers 204 too, though its spec says 200.
    api.delete("/dags/etl", status=204)
    api.get("/dags/etl", status=404)
    assert api.column("/dags/~/dagRuns", "dag_id") == ["report", "report"]
    assert api.events(event_prefix_pattern="delete") == [
        (f"delete_{what}", "admin") for what in ("task_instance", "dag_run", "dag")
    ]
    serve(engine, etl())
    assert api.get(RUNS)["total_entries"] == 0


def test_xcoms(api):
    path = f"{TASKS}/left/xcomEntries"
    value = {"when": {"__classname__": "datetime.date", "__version__": 2, "__data__": "2026-01-01"}, "big": 2**70}
    assert api.post(path, {"key": "a/b", "value": value}, status=201)["value"] == value
    api.post(path, {"key": "a/b", "value": 1}, status=409)
    api.post(f"{TASKS}/nothing/xcomEntries", {"key": "a", "value": 1}, status=404)
    assert api.get(f"{path}/a/b")["value"] == value
    assert api.get(f"{path}/a/b", deserialize=True)["value"]["when"] == "datetime.date@version=2(2026-01-01)"
    assert api.get(f"{TASKS}/shard/xcomEntries/return_value", map_index=0, stringify=True)["value"] == "10"

    api.patch(f"{path}/a/b", {"value": None})
    assert api.get(f"{path}/a/b")["value"] is None
    api.delete(f"{path}/a/b", status=204)
    api.get(f"{path}/a/b", status=404)
    assert api.events(task_id="left") == [(f"{verb}_xcom_entry", "admin") for verb in ("create", "update", "delete")]


def test_assets(api, settle):
    [asset] = entries(api.get("/assets", dag_ids="report,other", uri_prefix_pattern="s3:"))
    path = f"/assets/{asset['id']}"
    assert asset == api.get(path)
    assert [len(asset[role]) for role in ("scheduled_dags", "producing_tasks", "consuming_tasks")] == [1, 1, 1]
    [alias] = entries(api.get("/assets/aliases", name_pattern="export"))
    assert api.get(f"/assets/aliases/{alias['id']}") == alias

    [event] = entries(api.get("/assets/events", source_run_id="first", asset_id=asset["id"]))
    [started] = event["created_dagruns"]
    assert entries(api.get(f"/dags/report/dagRuns/{started['run_id']}/upstreamAssetEvents")) == [event]

    posted = api.post("/assets/events", {"asset_id": asset["id"], "extra": {"rows": 3, "token": "t"}})
    assert posted["extra"] == {"rows": 3, "token": "***", "from_rest_api": True}
    assert api.get(path)["last_asset_event"]["id"] == posted["id"]
    queued = api.get(f"/dags/report{path}/queuedEvents")
    assert entries(api.get(f"{path}/queuedEvents")) == entries(api.get("/dags/report/assets/queuedEvents")) == [queued]
    api.delete(f"{path}/queuedEvents", before="2026-01-01", status=404)
    api.delete("/dags/report/assets/queuedEvents", status=204)
    settle()
    assert api.get("/dags/report/dagRuns")["total_entries"] == 2

    run = api.post(f"{path}/materialize")
    assert (run["dag_id"], run["run_type"]) == ("etl", "asset_materialization")
    api.post("/assets/99/materialize", status=404)
    api.post("/assets/events", {"asset_id": 99}, status=404)


def test_backfills(api, settle):
    body = {"dag_id": "daily", "from_date": day(1).isoformat(), "to_date": day(3).isoformat(), "max_active_runs": 1}
    dates = [each["logical_date"][:10] for each in entries(api.post("/backfills/dry_run", body))]
    assert dates == ["2025-12-01", "2025-12-02", "2025-12-03"]

    path = f"/backfills/{api.post('/backfills', body)['id']}"
    api.post("/backfills", body, status=409)
    api.post("/backfills", body | {"dag_id": "etl"}, status=400)
    api.post("/backfills", body | {"dag_id": "nothing"}, status=404)
    assert [api.put(f"{path}/{verb}")["is_paused"] for verb in ("pause", "unpause")] == [True, False]
    assert api.put(f"{path}/cancel")["completed_at"]
    api.put(f"{path}/pause", status=409)
    assert entries(api.get("/backfills", dag_id="daily")) == [api.get(path)]
    assert len(api.events(event_pattern="backfill", owner="admin")) == 4


def test_state_that_tasks_keep(api):
    of_task, of_asset = f"{TASKS}/shard/state-store", "/assets/1/state-store"
    for path, at in ((of_task, {"map_index": 1}), (of_asset, {})):
        for key in ("cursor", "job"):
            api.put(f"{path}/{key}", {"value": {"at": 3}}, status=204, **at)
        assert api.get(f"{path}/cursor", **at)["value"] == {"at": 3}
        api.delete(f"{path}/cursor", status=204, **at)
        api.get(f"{path}/cursor", status=404, **at)
        assert api.column(path, "key", **at) == ["job"]

    expires_at = api.get(f"{of_task}/job", map_index=1)["expires_at"]
    api.patch(f"{of_task}/job", {"value": 4}, map_index=1)
    api.delete(of_task, map_index=0)
    assert [(each["value"], each["expires_at"]) for each in entries(api.get(of_task, map_index=1))] == [(4, expires_at)]
    api.put(f"{of_task}/job", {"value": 1}, map_index=9, status=404)

    api.delete(of_task, all_map_indices=True)
    api.delete(of_asset)
    assert api.column(of_task, "key", map_index=1) == api.column(of_asset, "key") == []
    assert len(api.events(event_pattern="state_store", owner="admin")) == 10
