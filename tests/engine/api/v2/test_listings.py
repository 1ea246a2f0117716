"""Filters, orders and pages."""

import base64
import json
import re

from tests.engine.api.v2.spec import LACKING_SINCE_3_4, PREFIX, entries, labels, operations
from tests.engine.api.v2.world import TASKS, day, serve
from tests.support.specs import dag, task
from verdag.core.model.spec import Fixed, Mapping

ALL_RUNS, ETL_RUNS = "/dags/~/dagRuns", "/dags/etl/dagRuns"
ALL_INSTANCES = "/dags/~/dagRuns/~/taskInstances"
SHARDS = "shard[0] shard[1] shard[2]"
SOON = "2026-01-01T00:30:00Z"  # between the first run and the second


def check(api, path, read, cases):
    for query, expected in cases:
        page = api.get(path, **query)
        assert sorted(read(page)) == sorted(expected.split()), query
        assert page["total_entries"] == len(expected.split()), query


def field(name):
    return lambda page: [entry[name] for entry in entries(page)]


def test_filters_of_dags(api):
    api.post("/dags/report/favorite", status=204)
    cases = [
        ({}, "daily etl report"),
        ({"paused": True}, "daily"),
        ({"tags": ["core", "other"]}, "etl"),
        ({"tags": ["core", "other"], "tags_match_mode": "all"}, ""),
        ({"tags": ["core", "nightly", "core"], "tags_match_mode": "all"}, "etl"),
        ({"owners": ["OPS"]}, "etl"),
        ({"owners": ["%"]}, ""),
        ({"dag_id_pattern": "T"}, "etl report"),
        ({"dag_id_pattern": "e_l | ail"}, "daily etl"),
        ({"dag_id_pattern": "d%y"}, "daily"),
        ({"dag_id_pattern": "~"}, "daily etl report"),
        ({"dag_id_pattern": "\\"}, ""),
        ({"dag_id_pattern": ""}, "daily etl report"),
        ({"dag_id_prefix_pattern": "e|r"}, "etl report"),
        ({"dag_id_prefix_pattern": "E"}, ""),
        ({"dag_id_prefix_pattern": "_"}, ""),
        ({"dag_display_name_pattern": "load"}, "etl"),
        ({"has_import_errors": True}, "daily"),
        ({"has_import_errors": False}, "etl report"),
        ({"has_asset_schedule": True}, "report"),
        ({"asset_dependency": "BUCKET"}, "report"),
        ({"is_favorite": True}, "report"),
        ({"is_favorite": False}, "daily etl"),
        ({"last_dag_run_state": "running"}, "etl"),
        ({"dag_run_state": ["success", "failed"]}, "report"),
        ({"dag_run_end_date_gte": SOON}, "report"),
        ({"dag_run_start_date_lt": SOON}, ""),
        ({"bundle_name": "dags-folder"}, "daily etl report"),
        ({"bundle_version": "1"}, ""),
    ]
    check(api, "/dags", field("dag_id"), cases)
    assert api.column("/dags", "dag_id", order_by="last_run_start_date") == ["report", "etl", "daily"]
    assert "timetable" in api.get("/dags", timetable_type="Cron", status=400)["detail"]
    api.post("/dags/report/unfavorite", status=204)
    api.post("/dags/report/unfavorite", status=409)


def test_filters_of_runs(api):
    cases = [
        ({}, "first second third"),
        ({"state": ["running", "failed"]}, "third"),
        ({"run_type": "scheduled"}, ""),
        ({"dag_version": 1}, "first"),
        ({"logical_date_gte": day(2).isoformat()}, "second"),
        ({"logical_date_gt": "2025-12-02T01:00:00+01:00"}, ""),
        ({"logical_date_lte": "2025-12-01"}, "first"),
        ({"run_after_lt": SOON}, "first"),
        ({"end_date_gte": SOON}, "second third"),
        ({"end_date_lte": SOON}, "first"),
        ({"end_date_lte": "9000-01-01T00:00:00Z"}, "first second third"),
        ({"duration_gte": 15}, "first"),
        ({"duration_lte": 0}, "second"),
        ({"conf_contains": '"region": "us"'}, "first"),
        ({"conf_contains": "US"}, ""),
        ({"run_id_pattern": "IR"}, "first third"),
        ({"triggering_user_name_prefix_pattern": "ad"}, "first"),
        ({"partition_key_pattern": "a"}, ""),
    ]
    check(api, ETL_RUNS, field("dag_run_id"), cases)
    assert api.column(ALL_RUNS, "dag_id", consuming_asset_pattern="orders") == ["report", "report"]
    api.get(ETL_RUNS, state="done", status=422)
    api.get(ETL_RUNS, partition_date_gte="2026-01-01", status=400)
    api.get("/dags/nothing/dagRuns", status=404)


def test_filters_of_instances_xcoms_and_events(api):
    cases = [
        ({"state": "skipped"}, "right"),
        ({"state": "restarting"}, ""),
        ({"task_id": "shard", "map_index": [0, 2]}, "shard[0] shard[2]"),
        ({"try_number": 2}, "left"),
        ({"queue": "fast"}, "left"),
        ({"pool": "other"}, ""),
        ({"executor": "LocalExecutor"}, ""),
        ({"operator": "_BranchPythonDecoratedOperator"}, "pick"),
        ({"operator_name_pattern": "@task"}, "pick"),
        ({"task_display_name_pattern": "a side|shard"}, f"pick {SHARDS}"),
        ({"task_display_name_prefix_pattern": "p"}, "publish"),
        ({"rendered_map_index_pattern": "eme|2"}, "shard[1] shard[2]"),
        ({"duration_gt": 4}, "left"),
        ({"version_number": 2}, ""),
    ]
    check(api, TASKS, labels, cases)
    check(api, ALL_INSTANCES, labels, [({"state": ["running", "deferred"]}, "pick")])
    for nothing in ("none", "no_status"):
        check(api, ALL_INSTANCES, labels, [({"state": nothing}, f"left right {SHARDS} publish audit")])

    cases = [
        ({}, "pick pick shard[0] shard[1]"),
        ({"xcom_key": "return_value", "map_index": -1}, "pick"),
        ({"map_index_filter": 1}, "shard[1]"),
        ({"dag_display_name_pattern": "nightly", "task_id_prefix_pattern": "sh"}, "shard[0] shard[1]"),
        ({"run_after_gt": SOON}, ""),
    ]
    check(api, f"{ALL_INSTANCES}/~/xcomEntries", labels, cases)

    api.patch(f"{TASKS}/shard/1", {"new_state": "failed"})
    api.patch("/dags/etl", {"is_paused": True})
    cases = [
        ({"owner": "admin"}, "patch_task_instance patch_dag"),
        ({"owner_pattern": "ADM", "excluded_events": ["patch_dag"]}, "patch_task_instance"),
        ({"included_events": ["patch_dag", "other"], "after": "2026-01-02"}, "patch_dag"),
        ({"run_id": "first", "task_id": "shard", "map_index": 1, "try_number": 1}, "patch_task_instance"),
        ({"before": "2025-01-01"}, ""),
    ]
    check(api, "/eventLogs", field("event"), cases)
    [event] = entries(api.get("/eventLogs", task_id="shard"))
    assert event == api.get(f"/eventLogs/{event['event_log_id']}")
    assert (event["logical_date"], json.loads(event["extra"])) == ("2025-12-01T00:00:00Z", {"new_state": "failed"})


def test_batch_forms(api):
    body = {"dag_ids": ["etl"], "states": ["success", None], "order_by": "-run_after", "end_date_gte": None}
    assert field("dag_run_id")(api.post(f"{ALL_RUNS}/list", body)) == ["second", "first"]
    assert field("dag_run_id")(api.post(f"{ALL_RUNS}/list", {"dag_ids": ["etl"], "end_date_gte": SOON})) == ["second"]

    body = {"dag_run_ids": ["third"], "task_ids": ["pick", "shard"], "state": [None], "page_offset": 1, "page_limit": 1}
    page = api.post(f"{ALL_INSTANCES}/list", body)
    assert (labels(page), page["total_entries"]) == (["shard[1]"], 3)
    assert api.post(f"{ALL_RUNS}/list", {"states": ["done"]}, status=422)["detail"][0]["loc"] == ["body", "states", 0]
    api.post(f"{ALL_RUNS}/list", {"colour": "red"}, status=422)
    api.post(f"{ETL_RUNS}/list", {}, status=422)


def orders_in_spec(operation):
    described = next((each for each in operation.get("parameters", ()) if each["name"] == "order_by"), {})
    names = re.search(r"attributes: `(.*)`", described.get("description", ""))
    return names[1].split(", ") if names else []


def test_every_order_in_the_spec_is_served(api):
    ids = {"dag_id": "etl", "dag_run_id": "first", "task_id": "shard"}
    for method, path, operation in operations():
        served = operation["operationId"] not in {"get_jobs", *LACKING_SINCE_3_4}
        for name in orders_in_spec(operation) if method == "GET" and served else ():
            more = {"dag_id": "daily"} if path.endswith("backfills") else {}
            api.get(path.removeprefix(PREFIX).format(**ids), order_by=f"-{name}", limit=1, **more)
    assert "Use one of" in api.get(ETL_RUNS, order_by="colour", status=400)["detail"]
    api.get(ETL_RUNS, order_by=["id"] * 11, status=400)

    assert api.column(ETL_RUNS, "dag_run_id", order_by="end_date") == ["first", "second", "third"]
    assert api.column(ETL_RUNS, "dag_run_id", order_by="-logical_date") == ["third", "second", "first"]
    assert api.column(ETL_RUNS, "dag_run_id", order_by=["-state", "duration"]) == ["second", "first", "third"]


def test_cursors_walk_every_order_both_ways(api):
    for path, name, size in ((ALL_RUNS, "get_dag_runs", 2), (ALL_INSTANCES, "get_task_instances", 9)):
        operation = next(each for _, _, each in operations() if each["operationId"] == name)
        names = orders_in_spec(operation)
        for order in [*names, *(f"-{name}" for name in names), ["-start_date", "state"]]:

            def page(path=path, order=order, **query):
                return api.client.get(PREFIX + path, params={"order_by": order, **query}).json()

            pages = [page(cursor="", limit=size)]
            while cursor := pages[-1]["next_cursor"]:
                pages.append(page(cursor=cursor, limit=size))
            assert [row for each in pages for row in entries(each)] == entries(page()), order
            assert len(pages) == 3
            back = page(cursor=pages[2]["previous_cursor"], limit=size)
            assert back == pages[1], order
            assert page(cursor=back["previous_cursor"], limit=size) == pages[0], order


def test_a_cursor_that_we_did_not_give_is_refused(api):
    assert api.get(ALL_RUNS, cursor="", limit=1)["total_entries_limit"] == 50_000
    forged = [[False], [False, "x", 1], [False, None, 2**63], [False, None, "\0"], [False, 1, 2, 3], {}, [[]], []]
    for cursor in ["?", "é", *(base64.urlsafe_b64encode(json.dumps(each).encode()).decode() for each in forged)]:
        api.get(ALL_RUNS, cursor=cursor, order_by="start_date", status=400)


def test_pages_are_cut_to_a_hundred(api, engine):
    serve(engine, dag(task("wide", mapping=Mapping(Fixed(120))), dag_id="wide"), paused=True)
    api.post("/dags/wide/dagRuns", {"logical_date": None, "dag_run_id": "run"})
    path = f"{PREFIX}/dags/wide/dagRuns/run/taskInstances"
    for query, first, count in [
        ({}, 0, 50),
        ({"limit": 10**30}, 0, 100),
        ({"limit": 100, "offset": 100}, 100, 20),
        ({"limit": 0}, 0, 0),
        ({"offset": 500}, 0, 0),
    ]:
        page = api.client.get(path, params=query).json()
        assert (field("map_index")(page), page["total_entries"]) == (list(range(first, first + count)), 120)
