"""Listing, grouping and acknowledging false greens."""

import json
import re
from datetime import timedelta

import pytest
from sqlalchemy import event, func, select

from tests.support.api import client_for
from tests.support.openapi import checked
from tests.support.specs import dag, task
from verdag.core.model import limits
from verdag.core.model.evidence import Decision, Verdict
from verdag.core.model.spec import Fixed, Mapping
from verdag.engine.store import pruning, runs, schema
from verdag.engine.store.tables import metadata
from verdag.engine.store.tables.acknowledgements import acknowledgement

LIST = "/verdag/v1/falseGreens"
ACKNOWLEDGEMENT = "/verdag/v1/dags/orders/dagRuns/first/acknowledgement"
RUN = "/api/v2/dags/orders/dagRuns/first"


def flawed(dag_id):
    return dag(task("load"), task("publish", "load"), task("clean", "publish", rule="all_done"), dag_id=dag_id)


def end_green(engine, dag_id, run_id, **errors):
    engine.advance(60)
    run = engine.trigger(flawed(dag_id), run_id)
    engine.finish(**{task_id: {"outcome": "failed", "detail": error} for task_id, error in errors.items()})
    return run


def judge_anew(engine, run, decision, *reasons):
    with engine.store.write() as tx:
        runs.add_verdict(tx, runs.read_run(tx, run.key, lock=True), Verdict(decision, list(reasons)), engine.clock())


def listed(client, **parameters):
    return client.get(LIST, params=parameters).raise_for_status().json()["dag_runs"]


def ids(client, **parameters):
    return [run["run_id"] for run in listed(client, **parameters)]


def rerun(client, engine, **ends):
    checked(client.post(f"{RUN}/clear", json={"dry_run": False}))
    engine.settle()
    engine.finish(**ends)


@pytest.fixture
def first(engine):
    return end_green(engine, "orders", "first", load="ValueError: no amount")


@pytest.fixture
def several(engine, first):
    end_green(engine, "orders", "good")
    end_green(engine, "stock", "quiet", load="OSError: no disk")
    end_green(engine, "orders", "second", publish="TimeoutError: late")
    end_green(engine, "orders", "third", load="KeyError: 'day'")
    judge_anew(engine, end_green(engine, "orders", "held"), Decision.HOLD, "The revision is `v1`.")


def test_each_filter_narrows_the_list(client, several):
    client.put(ACKNOWLEDGEMENT, json={"note": "Seen."})
    expected = [
        ({}, ["held", "third", "second", "quiet", "first"]),
        ({"limit": 2, "offset": 2}, ["second", "quiet"]),
        ({"dag_id": "stock"}, ["quiet"]),
        ({"dag_id": "orders", "run_id": "second"}, ["second"]),
        ({"run_id": "good"}, []),
        ({"decision": "HOLD"}, ["held"]),
        ({"task_id": "load"}, ["third", "quiet", "first"]),
        ({"has_task": False}, ["held"]),
        ({"acknowledged": True}, ["first"]),
        ({"acknowledged": False, "task_id": "load"}, ["third", "quiet"]),
        ({"search": "STOC"}, ["quiet"]),
        ({"search": "thir"}, ["third"]),
        ({"search": "publ"}, ["second"]),
        ({"search": "%"}, []),
        ({"search": "no disk"}, []),
    ]
    assert [(asked, ids(client, **asked)) for asked, _ in expected] == expected


def test_groups_count_every_run_and_each_has_its_filter(client, several):
    def groups(**parameters):
        reply = client.get(f"{LIST}/groups", params=parameters).raise_for_status().json()
        rows = [tuple({**each, "example": each["example"]["run_id"]}.values()) for each in reply["groups"]]
        return rows, reply["total_entries"]

    client.put(ACKNOWLEDGEMENT, json={"note": "Seen."})
    assert groups() == ([("orders", 4, 3, "held"), ("stock", 1, 1, "quiet")], 2)
    assert groups(limit=1, offset=1) == ([("stock", 1, 1, "quiet")], 2)
    assert groups(search="firs") == ([("orders", 1, 0, "first")], 1)
    by_cause = [
        ("orders", "HOLD", None, 1, 1, "held"),
        ("orders", "REPAIR", "load", 2, 1, "third"),
        ("orders", "REPAIR", "publish", 1, 1, "second"),
        ("stock", "REPAIR", "load", 1, 1, "quiet"),
    ]
    assert groups(group_by="cause") == (by_cause, 4)
    assert client.get(f"{LIST}/groups?order_by=dag_id").status_code == 422


def test_the_cause_is_an_instance_that_the_first_reason_names_first(client, engine, first):
    load = {"task_id": "load", "map_index": -1}
    expected = [
        (["Something new is wrong with `load` and `publish`.", "`clean` too."], load),
        (["`load[7]` is missing."], load),
        (["The run was marked `success`.", "`load` failed."], None),
        (["Nothing is named."], None),
        (["One ` alone."], None),
        ([], None),
    ]
    for reasons, cause in expected:
        judge_anew(engine, first, Decision.HOLD, *reasons)
        assert listed(client)[0]["cause"] == cause, reasons


def test_the_cause_in_a_mapped_task_has_its_index(client, engine):
    engine.trigger(dag(task("load", mapping=Mapping(Fixed(3))), task("clean", "load", rule="all_done")))
    engine.finish(**{"load[1]": "failed"})
    assert listed(client, task_id="load")[0]["cause"] == {"task_id": "load", "map_index": 1}


def test_an_acknowledgement_is_recorded_changes_no_verdict_and_can_be_undone(client, any_store, first):
    def state():
        verdict = client.get(ACKNOWLEDGEMENT.replace("acknowledgement", "verdict")).json()
        return client.get(RUN).json(), verdict["decision"], verdict["false_green"], verdict["history"]

    before = state()
    client.put(ACKNOWLEDGEMENT, json={"note": "Looking."})
    given = client_for(any_store, "operator").put(ACKNOWLEDGEMENT, json={"note": "Loaded by hand."}).json()
    assert (given["user"], given["note"]) == ("operator", "Loaded by hand.")
    assert (listed(client)[0]["acknowledgement"], state()) == (given, before)

    assert [client.delete(ACKNOWLEDGEMENT).status_code for _ in range(2)] == [204, 404]
    assert listed(client)[0]["acknowledgement"] is None
    events = checked(client.get("/api/v2/eventLogs?run_id=first&order_by=id"))["event_logs"]
    assert [(each["event"], each["owner"], json.loads(each["extra"] or "{}").get("note")) for each in events] == [
        ("acknowledge_false_green", "admin", "Looking."),
        ("acknowledge_false_green", "operator", "Loaded by hand."),
        ("undo_acknowledgement", "admin", None),
    ]


def test_an_acknowledgement_does_not_pass_to_the_next_verdict(client, engine, first):
    seen = {"note": "Seen.", "verdict_id": listed(client)[0]["verdict_id"]}
    assert client.put(ACKNOWLEDGEMENT, json=seen).status_code == 200
    rerun(client, engine, load="failed")
    [again] = listed(client, acknowledged=False)
    assert (again["acknowledgement"], client.delete(ACKNOWLEDGEMENT).status_code) == (None, 404)
    late = client.put(ACKNOWLEDGEMENT, json=seen)
    assert (late.status_code, "judged again" in late.text) == (409, True)
    client.put(ACKNOWLEDGEMENT, json={**seen, "verdict_id": again["verdict_id"]})
    assert ids(client, acknowledged=True) == ["first"]


def test_only_a_false_green_is_acknowledged_and_only_with_a_note(client, engine, first):
    bodies = [{}, {"note": " \n"}, {"note": "x" * (limits.NOTE_CHARS + 1)}, {"note": "Seen.", "user": "eve"}]
    assert [client.put(ACKNOWLEDGEMENT, json=body).status_code for body in bodies] == [422, 400, 422, 422]
    assert client.put(ACKNOWLEDGEMENT.replace("first", "gone"), json={"note": "Seen."}).status_code == 404
    rerun(client, engine)
    assert client.put(ACKNOWLEDGEMENT, json={"note": "Seen."}).status_code == 409


def test_a_viewer_is_not_offered_what_is_refused(store):
    def may(role):
        client = client_for(store, role)
        return client.get("/verdag/ui/permissions").json()["acknowledge"], client.delete(ACKNOWLEDGEMENT).status_code

    assert (may("viewer"), may("operator")) == ((False, 403), (True, 404))


@pytest.mark.parametrize("how", ["deleted", "pruned"])
def test_an_acknowledgement_goes_with_its_run(client, engine, any_store, first, how):
    client.put(ACKNOWLEDGEMENT, json={"note": "Seen."}).raise_for_status()
    if how == "deleted":
        client.delete(RUN).raise_for_status()
    else:
        with any_store.write() as tx:
            pruning.delete_runs(tx, [first.key], pruning.old_runs(engine.clock() + timedelta(days=1), ()))
    with any_store.read() as tx:
        assert tx.scalar(select(func.count()).select_from(acknowledgement)) == 0


def test_the_marks_are_for_what_is_on_the_screen(client, engine, several):
    def marks(minutes):
        since = engine.clock() - timedelta(minutes=minutes)
        pairs = [["orders", "first"], ["orders", "good"], ["orders", "quiet"], ["stock", "quiet"], ["gone", "first"]]
        body = {"dag_ids": ["orders", "gone"], "dag_runs": pairs, "since": since.isoformat()}
        return client.post("/verdag/ui/marks", json=body).raise_for_status().json()

    client.put(ACKNOWLEDGEMENT, json={"note": "Seen."})
    assert marks(60) == {
        "dags": [{"dag_id": "orders", "count": 3}],
        "dag_runs": [
            {"dag_id": "orders", "run_id": "first", "acknowledged": True},
            {"dag_id": "stock", "run_id": "quiet", "acknowledged": False},
        ],
    }
    assert marks(0.5)["dags"] == [{"dag_id": "orders", "count": 1}]


def test_the_pages_own_address_leads_into_the_ui(store):
    reply = client_for(store).get("/verdag/pages/falseGreens?dag_id=a%26b", follow_redirects=False)
    assert reply.headers["location"] == "/plugin/false-greens?dag_id=a%26b&group_by=none"


@pytest.mark.parametrize("migrated", [False, True])
def test_sqlite_reads_no_accepted_run_to_find_the_false_greens(store, migrated):
    if migrated:  # the order in which indexes were made can sway its choice
        with store.write() as tx:
            metadata.drop_all(tx)
            schema.stamp.drop(tx)
            schema.migrate(tx)
    client, sent, since = client_for(store), [], "2026-01-01T00:00:00Z"
    event.listen(store.engine, "before_cursor_execute", lambda _, __, sql, values, *___: sent.append((sql, values)))
    for query in ("?offset=1", f"?end_date_gte={since}", "?dag_id=a", "/groups", "/groups?group_by=cause"):
        client.get(LIST + query).raise_for_status()
    client.post("/verdag/ui/marks", json={"dag_ids": ["a", "b"], "dag_runs": [["a", "1"], ["a", "2"]], "since": since})
    asked = [(sql, values) for sql, values in sent if "!= 'ACCEPT'" in sql]
    with store.read() as tx:
        plans = [str(tx.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all()) for sql, values in asked]
    assert len(plans) == 8
    assert [plan for plan in plans if not re.search(r"ix_dag_run_false_green|dag_id=\? AND run_id=\?", plan)] == []
