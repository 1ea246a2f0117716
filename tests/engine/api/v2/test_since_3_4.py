"""What Airflow 3.4 added to the API and its UI. All but the bulk pause is served on 3.3 too."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest

from tests.engine.api.v2.spec import entries, labels
from tests.engine.api.v2.world import TASKS, day, serve
from tests.support.specs import dag, task
from verdag.core.model.runs import Code
from verdag.core.model.schedule import Asset
from verdag.engine.api.airflow_files import airflow_release
from verdag.engine.code.registration import register

CLEAR = "/dags/etl/clearTaskInstances"
IN_FIRST = {"dag_run_id": "first", "only_failed": False, "run_on_latest_version": False}


@pytest.fixture
def ui(api):
    return lambda path, **query: api.client.get(f"/ui{path}", params=query).raise_for_status().json()


def test_a_dag_is_paused_by_its_scheduling_state_and_never_drained(api, ui):
    paused = api.patch("/dags/etl", {"scheduling_state": "paused", "is_paused": None})
    assert (paused["is_paused"], paused["scheduling_state"]) == (True, "paused")
    assert [each["dag_id"] for each in ui("/dags", scheduling_state="active")["dags"]] == ["report"]
    assert ui("/dags", scheduling_state="draining")["dags"] == []
    for body in ({}, {"is_paused": False, "scheduling_state": "active"}):
        api.patch("/dags/etl", body, status=422)

    dates = {"dag_id": "daily", "from_date": day(1).isoformat(), "to_date": day(2).isoformat()}
    api.patch("/dags/etl", {"scheduling_state": "draining"}, status=501)
    for path, body in [("/dags/etl/dagRuns", {"logical_date": None}), ("/backfills", dates)]:
        assert "cannot drain" in api.post(path, body | {"drain_dag": True}, status=501)["detail"]
        api.post(path, body | {"drain_dag": False})
    assert api.patch("/dags/etl", {"scheduling_state": "active"})["is_paused"] is False


def test_bulk_is_a_dags_id_until_airflow_takes_the_word(api, engine):
    if airflow_release() < (3, 4):
        serve(engine, dag(task("a"), dag_id="bulk"))
        assert api.patch("/dags/bulk", {"is_paused": True})["is_paused"] is True
        return
    entities = [{"dag_id": "etl", "scheduling_state": "paused"}, {"dag_id": "daily", "is_paused": False}]
    actions = [{"action": "update", "entities": entities}, {"action": "delete", "entities": ["report"]}]
    done = api.patch("/dags/bulk", {"actions": actions})
    assert (done["update"]["success"], done["delete"]["errors"][0]["status_code"]) == (["etl", "daily"], 405)
    assert api.column("/dags", "dag_id", paused=False) == ["daily", "report"]


def test_a_clear_selects_a_group_or_tries_by_their_ids(api):
    assert labels(api.post(CLEAR, IN_FIRST | {"task_group_id": "sides"})) == ["left", "right"]
    shard = [api.get(f"{TASKS}/shard/1")["id"]]
    assert labels(api.post(CLEAR, IN_FIRST | {"task_instance_ids": shard})) == ["shard[1]"]
    whole = api.post(CLEAR, IN_FIRST | {"task_instance_ids": shard, "whole_expansion_ids": shard})
    assert labels(whole) == ["shard[0]", "shard[1]", "shard[2]"]
    earlier, latest = api.column(f"{TASKS}/left/tries", "id")
    assert latest == api.get(f"{TASKS}/left")["id"]
    for status, body in [
        (404, {"task_instance_ids": [earlier]}),
        (404, {"task_group_id": "nothing"}),
        (422, {"task_group_id": "sides", "task_ids": ["pick"]}),
        (422, {"task_instance_ids": shard, "dag_run_id": None}),
        (422, {"task_instance_ids": shard, "include_past": True}),
        (422, {"task_instance_ids": shard, "whole_expansion_ids": [str(uuid.uuid4())]}),
    ]:
        api.post(CLEAR, IN_FIRST | body, status=status)


@pytest.mark.parametrize("keep", [None, True, False])
def test_a_clear_keeps_a_tasks_state_as_the_installed_airflow_does(api, keep):
    for task_id in ("left", "pick"):
        api.put(f"{TASKS}/{task_id}/state-store/cursor", {"value": 1})
    body = IN_FIRST | {"task_ids": ["left"]} | ({} if keep is None else {"keep_task_state": keep})
    api.post(CLEAR, body)
    assert entries(api.get(f"{TASKS}/left/state-store"))
    api.post(CLEAR, body | {"dry_run": False})
    kept = [bool(entries(api.get(f"{TASKS}/{task_id}/state-store"))) for task_id in ("left", "pick")]
    assert kept == [airflow_release() < (3, 4) if keep is None else keep, True]


def test_runs_by_tags_and_a_task_by_version(api):
    assert set(api.column("/dags/~/dagRuns", "dag_id", tags=["core", "other"])) == {"etl"}
    assert api.column("/dags/~/dagRuns", "dag_id", tags=["core", "other"], tags_match_mode="all") == []
    api.get("/dags/etl/tasks/audit", version_number=2)
    api.get("/dags/etl/tasks/audit", version_number=1, status=404)


def test_the_cards_of_the_dag_list(api, ui):
    cards = {each["dag_id"]: each for each in ui("/dags")["dags"]}
    assert [dag_id for dag_id, card in cards.items() if card["has_unfinished_runs"]] == ["etl"]
    [counts] = ui("/dags/run_state_counts", dag_ids=["etl", "nothing"])["dags"]
    assert counts == {"dag_id": "etl", "state_counts": {"queued": 0, "running": 1, "success": 2, "failed": 0}}

    waiting = api.get("/dags/etl/dagRuns/third/taskInstances", state="none")["total_entries"]
    oldest = [cards[dag_id]["latest_dag_runs"][-1] for dag_id in ("etl", "report")]
    recent = ui("/dags/recent_task_instance_state_counts", dag_run_ids=[run["id"] for run in oldest])["dags"]
    assert {each["dag_id"]: (each["run_ids"], each["state_counts"]) for each in recent} == {
        "etl": (
            ["third"],
            {"running": 1, "no_status": waiting},
        ),
        "report": ([oldest[1]["run_id"]], {"success": 1}),
    }


def test_dags_by_folder_and_by_a_recent_run(api, ui, engine):
    with engine.store.write() as tx:
        for dag_id, file in {"deep": "team/etl/deep.py", "beside": "team_b/beside.py"}.items():
            register(tx, dag(task("a"), dag_id=dag_id), Code("/dags", file), engine.clock(), file=file)
    assert [each["folder"] for each in ui("/dags/folders")["folders"]] == ["", "team/etl", "team_b"]
    assert [each["dag_id"] for each in ui("/dags", relative_fileloc_prefix="team")["dags"]] == ["deep"]

    earlier = (datetime.now(UTC) - timedelta(minutes=90)).isoformat()
    api.post("/dags/deep/dagRuns", {"logical_date": None, "run_after": earlier})
    found = [ui("/dags", dag_run_state="queued", dag_run_state_within_hours=hours)["total_entries"] for hours in (1, 2)]
    assert found == [0, 1]


def test_the_lists_of_assets_and_backfills(api, ui, engine):
    serve(engine, dag(task("make", outlets=(Asset("idle", "s3://idle"),)), dag_id="idle"))
    assert [each["name"] for each in ui("/assets")["assets"]] == ["orders", "idle"]
    assert [each["name"] for each in ui("/assets", has_events=False)["assets"]] == ["idle"]
    api.post("/backfills", {"dag_id": "daily", "from_date": day(2).isoformat(), "to_date": day(3).isoformat()})
    assert [ui("/backfills", from_date_gte=day(number).isoformat())["total_entries"] for number in (2, 3)] == [1, 0]
    assert [ui("/backfills", reprocess_behavior=each)["total_entries"] for each in ("none", "failed")] == [1, 0]
