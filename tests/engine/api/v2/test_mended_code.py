"""Clears of a run that is a version behind, and what tells the UI of that."""

import json

import pytest

from tests.engine.api.v2.spec import entries, labels
from tests.engine.api.v2.world import RUN, TASKS, serve
from tests.support.specs import dag, task
from verdag.core.model.spec import Fixed, Mapping

pytestmark = pytest.mark.slow

WHOLE_RUN = ["left", "pick", "publish", "right", "shard[0]", "shard[1]", "shard[2]"]
ONE_TASK = {"dag_run_id": "first", "task_ids": ["publish"], "only_failed": False}
CLEARS = {
    "run": (f"{RUN}/clear", {}, WHOLE_RUN),
    "runs": ("/dags/~/clearDagRuns", {"dag_runs": [{"dag_id": "etl", "dag_run_id": "first"}]}, WHOLE_RUN),
    "instances": ("/dags/etl/clearTaskInstances", ONE_TASK, ["publish"]),
}


@pytest.mark.parametrize("route", CLEARS)
@pytest.mark.parametrize(("flag", "version"), [({}, 2), ({"run_on_latest_version": False}, 1)], ids=["no flag", "old"])
def test_each_route_clears_what_its_preview_lists(api, route, flag, version):
    path, body, selected = CLEARS[route]
    listed = labels(api.post(path, body | flag))
    assert listed == (["audit", *selected] if version == 2 else selected)
    api.post(path, body | flag | {"dry_run": False})
    assert sorted(labels(api.get(TASKS, state="none"))) == listed
    assert api.get(RUN)["dag_versions"][0]["version_number"] == version


def test_a_task_that_has_no_row_yet_is_previewed_as_it_will_be_stored(api):
    path, body, _ = CLEARS["instances"]
    previewed = entries(api.post(path, body))[0]
    api.get(f"{TASKS}/audit", status=404)
    assert previewed == entries(api.post(path, body | {"dry_run": False}))[0] == api.get(f"{TASKS}/audit")


def test_the_ids_of_a_preview_can_be_cleared_although_one_has_no_row_yet(api):
    path, body, _ = CLEARS["instances"]
    ids = [each["id"] for each in entries(api.post(path, body))]
    by_id = {"dag_run_id": "first", "task_instance_ids": ids, "only_failed": False, "dry_run": False}
    assert labels(api.post(path, by_id)) == ["audit", "publish"]


def test_a_long_preview_lists_each_instance_once(api, engine):
    serve(engine, dag(task("a", mapping=Mapping(Fixed(510))), task("b", mapping=Mapping(Fixed(3))), dag_id="wide"))
    engine.trigger("wide")
    assert api.post("/dags/wide/dagRuns/run/clear", {})["total_entries"] == 513


def test_the_setting_presets_the_dialogs_and_decides_a_request_without_a_flag(api, monkeypatch, tmp_path):
    def defaults():
        return api.client.get("/ui/config").json()["rerun_with_latest_version"], labels(api.post(f"{RUN}/clear", {}))

    assert defaults() == (True, ["audit", *WHOLE_RUN])
    (tmp_path / "airflow.cfg").write_text("[core]\nrerun_with_latest_version = False\n")
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    assert defaults() == (False, WHOLE_RUN)


def test_a_version_has_one_bundle_version_wherever_it_is_shown(api, cli):
    old, new = api.column("/dags/etl/dagVersions", "bundle_version", order_by="version_number")
    assert old and new and old != new
    details = api.get("/dags/etl/details")
    assert details["bundle_version"] == details["latest_dag_version"]["bundle_version"] == new
    assert api.column("/dags/etl/dagRuns", "bundle_version") == [old, new, new]
    assert api.get(f"{TASKS}/pick")["dag_version"]["bundle_version"] == old
    listed = {row["dag_id"]: row["bundle_version"] for row in json.loads(cli("dags", "list", "-o", "json").stdout)}
    assert listed == {row["dag_id"]: row["bundle_version"] for row in entries(api.get("/dags"))}

    assert [api.column("/dags", "dag_id", bundle_version=each) for each in (old, new)] == [[], ["etl"]]
    assert api.column("/dags/~/dagRuns", "dag_run_id", bundle_version=old) == ["first"]
    assert api.column("/dags/~/dagVersions", "version_number", bundle_version=new) == [2]
    assert api.column("/dags/etl/dagVersions", "bundle_version", order_by="bundle_version") == sorted([old, new])
