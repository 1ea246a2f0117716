"""Every operation and parameter of Airflow's spec is served or refused, and no input is a server error."""

import json
import re
from pathlib import Path

import pytest

from tests.engine.api.v2.spec import LACKING_SINCE_3_4, PARAMETERS_LACKING_SINCE_3_4, PREFIX, operations
from tests.engine.api.v2.world import RUN, TASKS, day
from verdag.engine.api.airflow_files import airflow_release

DOCS = Path(__file__).parents[4] / "docs"
IDS = {"dag_id": "etl", "dag_run_id": "first", "task_id": "shard", "group_id": "sides", "xcom_key": "return_value"}
NOT_FILTERS = {"limit", "offset", "cursor", "order_by", "tags_match_mode", "exclude_stale", "only_active"}
NOT_FILTERS |= {"exclude_internal_keys"}  # only a loop leaves such keys
UNLIKELY = {"run_type": "backfill", "excluded_events": "patch_dag"}


def url_of(path, **ids):
    return re.sub(r"\{(\w+)\}", lambda name: {**IDS, **ids}.get(name[1], "1"), path)


def query_parameters(operation):
    return {each["name"]: each["schema"] for each in operation.get("parameters", ()) if each["in"] == "query"}


def unlikely(name, schema):
    """A valid value that matches nothing in the world."""
    schema = schema.get("anyOf", [schema])[0]
    schema = schema.get("items", schema)
    lower = name.endswith(("_gte", "_gt", "after"))
    if schema.get("format", "").startswith("date"):
        return "8000-01-01T00:00:00Z" if lower else "1001-01-01T00:00:00Z"
    if name.endswith("state"):
        return "queued"
    by_type = {"integer": 987, "number": 987 if lower else -1, "boolean": True}
    return UNLIKELY.get(name) or by_type.get(schema.get("type"), "unheard")


@pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)
def test_each_operation_is_served_or_refused_by_name_as_the_docs_say(api):
    refused, refused_parameters = set(), set()
    for method, path, operation in operations():
        if path.endswith("/logout"):  # it would end this login
            continue
        # A parameter that no operation has is refused before anything is changed.
        query = dict.fromkeys([*query_parameters(operation), "unheard_of"], "1")
        response = api.client.request(method, url_of(path), params=query, follow_redirects=False)
        if response.status_code == 501 and "these parameters" in response.text:
            name, *lacking = re.findall(r"`(\w+)`", response.json()["detail"])
            assert name == operation["operationId"]
            refused_parameters.update(lacking)
            query = {name: value for name, value in query.items() if name not in lacking}
            response = api.client.request(method, url_of(path), params=query)
        if response.status_code == 501:
            assert f"`{operation['operationId']}`" in response.json()["detail"]
            refused.add(operation["operationId"])
        elif not re.search("/(auth|plugins|monitor|version|dagWarnings)", path):
            assert [each["loc"] for each in response.json()["detail"]] == [["query", "unheard_of"]], (method, path)

    if airflow_release() >= (3, 4):
        assert refused >= LACKING_SINCE_3_4
        assert refused_parameters == PARAMETERS_LACKING_SINCE_3_4
    else:
        assert not refused_parameters
    page = (DOCS / "reference" / "compatibility.md").read_text()
    if airflow_release() == (3, 3):
        assert f"{len(operations()) - len(refused)} of the {len(operations())} operations" in page
    section = page.partition("## The REST API")[2].partition("\n## ")[0]
    named = set(re.findall(r"`(\w+)`", section)) & {each["operationId"] for _, _, each in operations()}
    assert named - LACKING_SINCE_3_4 == refused - LACKING_SINCE_3_4


def test_no_filter_is_ignored(api):
    api.post("/variables", {"key": "a", "value": "b"})
    api.post("/connections", {"connection_id": "a", "conn_type": "b"})
    tried = 0
    for method, path, operation in operations():
        parameters = query_parameters(operation)
        unfiltered = re.search("jobs|state-store|hitl|Warnings|backfills|dagBundles", path)
        if method != "GET" or "limit" not in parameters or unfiltered:
            continue
        total = api.client.get(url_of(path)).json()["total_entries"]
        for name in parameters.keys() - NOT_FILTERS:
            response = api.client.get(url_of(path), params={name: unlikely(name, parameters[name])})
            if name.startswith(("partition_date", "timetable_type", "task_group_id")):
                assert response.status_code in (400, 404)
            elif response.status_code == 501:
                assert name in PARAMETERS_LACKING_SINCE_3_4
            else:
                assert response.json()["total_entries"] < total, (path, name)
            tried += 1
    assert tried > 200


@pytest.mark.parametrize("any_store", ["sqlite"], indirect=True)
def test_a_second_value_counts_or_is_refused(api):
    api.patch("/dags", {"is_paused": True}, dag_id_pattern=["etl", "~"], status=422)
    assert api.get("/dags/etl")["is_paused"] is False
    for method, path, operation in operations():
        for name, schema in query_parameters(operation).items() if method == "GET" else ():
            if name != "order_by" and schema.get("anyOf", [schema])[0].get("type") == "array":
                response = api.client.get(url_of(path), params={name: ["1", "2"]})
                assert "takes one value" not in response.text, (path, name)


def test_what_there_is_none_of_is_an_empty_collection(api):
    assert api.get("/dagWarnings", dag_id="etl")["dag_warnings"] == []


@pytest.mark.slow
def test_extreme_values_in_urls(api):
    by_kind = {
        "integer": [2**31, 2**63, -(2**70)],
        "number": ["nan", "1e999"],
        "date-time": ["0001-01-01T00:00:00+23:00", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2026-02-30"],
        "string": ["\\", "x" * 1001],
    }
    seen = set()
    for method, path, operation in operations():
        for parameter in operation.get("parameters", ()) if method == "GET" and "/auth/" not in path else ():
            name, schema = parameter["name"], parameter["schema"].get("anyOf", [parameter["schema"]])[0]
            schema = schema.get("items", schema)
            # The bounds of one range are made by the same code, as are the ids that paths share.
            if (kin := (re.sub("_[gl]te?$", "", name), parameter["in"] == "path" or path)) in seen:
                continue
            seen.add(kin)
            for value in by_kind.get(schema.get("format") or schema.get("type"), ()):
                if parameter["in"] == "path":
                    response = api.client.get(url_of(path, **{name: str(value)}))
                else:
                    response = api.client.get(f"{url_of(path)}?{name}={str(value).replace('+', '%2B')}")
                assert response.status_code < 500 or response.status_code == 501, (path, name, response.text)

    assert api.get("/dags", dag_id_pattern="x|" * 500, owners=["x"] * 100)["total_entries"] == 0
    api.get("/dags", owners=["x"] * 101, status=400)


@pytest.mark.slow
def test_extreme_values_in_bodies(api):
    when = day(9).isoformat()
    bodies = [
        ("POST", "/dags/etl/dagRuns", {"logical_date": when, "dag_run_id": "a", "note": "a", "conf": {}}),
        ("POST", "/dags/~/dagRuns/list", {"dag_ids": ["a"], "page_offset": 1, "conf_contains": "a", "order_by": "id"}),
        ("POST", "/dags/etl/clearTaskInstances", {"dag_run_id": "first", "task_ids": [["shard", 1]], "note": "a"}),
        ("PATCH", RUN, {"note": "a"}),
        ("PATCH", f"{TASKS}/left", {"note": "a"}),
        ("PATCH", TASKS, {"actions": [{"action": "update", "entities": [{"task_id": "shard", "map_index": 1}]}]}),
        ("POST", f"{TASKS}/left/xcomEntries", {"key": "a", "value": "a", "map_index": -1}),
        ("POST", "/variables", {"key": "a", "value": "a", "description": "a"}),
        ("POST", "/connections", {"connection_id": "a", "conn_type": "a", "host": "a", "port": 1, "extra": "{}"}),
        ("POST", "/pools", {"name": "a", "slots": 1, "description": "a"}),
        ("POST", "/assets/events", {"asset_id": 1, "extra": {}}),
        ("POST", "/backfills", {"dag_id": "daily", "from_date": when, "to_date": when, "max_active_runs": 1}),
    ]
    extremes = [r'"\u0000"', r'"\ud800"', r'{"\u0000": 1}', str(2**63), "null"]
    extremes += ['"9999-12-31T23:59:59-23:00"', '"1000-01-01T00:00:00Z"']
    for method, path, body in bodies:
        text = json.dumps(body)
        for value in re.finditer(r'(?<=[ \[])("[^"]*"|-?\d+|\{\})(?=[,\]}])', text):
            for extreme in extremes:
                sent = text[: value.start()] + extreme + text[value.end() :]
                response = api.client.request(
                    method, PREFIX + path, content=sent, headers={"content-type": "application/json"}
                )
                assert response.status_code < 500, (path, sent[:200], response.text)


def test_a_body_is_json_that_can_be_stored(api):
    def post(text):
        return api.client.post(f"{PREFIX}/variables", content=text, headers={"content-type": "application/json"})

    assert post('\ufeff{"key": "a",\r\n"value": "é"}').json()["value"] == "é"
    for value in (b"NaN", b"1e999", b"9" * 5000, b'"\xff"', b"[" * 101 + b"]" * 101, b"[" * 90_000 + b"]" * 90_000):
        assert post(b'{"key": "b", "value": %b}' % value).status_code == 422
