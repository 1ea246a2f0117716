import asyncio
from datetime import timedelta

from msgspec.structs import replace

from tests.support.engine import EPOCH
from tests.support.operating import Desk, in_airflow
from tests.support.specs import dag, task
from verdag.keys import Cipher
from verdag.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.model.attempts import Assignment
from verdag.model.configuration import SavedConnection, Variable
from verdag.model.errors import StoreUnavailable
from verdag.model.runs import Code
from verdag.model.spec import Fixed, Mapping
from verdag.store import connections, runs, variables
from verdag.store.database import Store
from verdag.taskapi import ANSWERED, TaskApi, answering, assets

ONE = dag(task("a", retries=1, retry_delay=0))
OTHER = dag(
    task("first"),
    task("g.each", "first", mapping=Mapping(Fixed(2))),
    dag_id="other",
    about=DagAbout(groups={"g": GroupAbout()}, tasks={"g.each": TaskAbout(group_id="g")}),
)
DAYS = [EPOCH + timedelta(day) for day in range(3)]


def asker(desk, **fields):
    run = desk.trigger(ONE, **fields)
    return Assignment(token="t", run=run, code=Code("", ""), task_id="a") if run.standalone else desk.live(run)["a"]


def test_variables_are_set_listed_and_deleted_even_during_an_import(desk):
    for key in ("db_%", "db_b", "DB_c"):
        assert desk.ask(None, "PutVariable", key=key, value=key.upper(), description=None) is None
    assert desk.ask(None, "GetVariable", key="db_b")["value"] == "DB_B"
    assert desk.ask(None, "GetVariableKeys", prefix="db_%")["keys"] == ["db_%"]
    page = desk.ask(None, "GetVariableKeys", prefix="db", limit=1, offset=1)
    assert (page["keys"], page["total_entries"]) == (["db_b"], 2)
    desk.ask(None, "DeleteVariable", key="db_b")
    assert desk.ask(None, "GetVariable", key="db_b")["error"] == "VARIABLE_NOT_FOUND"


def test_a_wrong_key_is_the_one_error_that_the_sdk_does_not_take_for_unset(store):
    with store.write() as tx:
        variables.save_variable(tx, Cipher(store.settings), Variable("k", "v"))
    api = TaskApi(Store(replace(store.settings, secret_key="another key, long enough"), store.engine))
    reply = api.answer(None, {"type": "GetVariable", "key": "k"})
    assert reply["error"] == "PERMISSION_DENIED"
    assert "another key than the one in VERDAG_SECRET_KEY" in reply["detail"]["message"]


def test_a_tasks_state_outlasts_a_retry_and_a_clear(desk):
    first = asker(desk)
    desk.ask(first, "SetTaskStateStore", key="job", value={"id": 7}, expires_at="2026-02-01T00:00:00Z")
    desk.ask(first, "SetTaskStateStore", key="other", value=1, expires_at=None)
    desk.end("a", "failed")
    desk.clear(first.run)
    last = desk.live()["a"]
    desk.ask(last, "DeleteTaskStateStore", key="other")
    assert desk.ask(last, "GetTaskStateStore", key="job")["value"] == {"id": 7}
    desk.ask(last, "ClearTaskStateStore")
    assert desk.ask(last, "GetTaskStateStore", key="job")["error"] == "TASK_STORE_NOT_FOUND"


def test_a_sensor_sees_the_states_of_another_dags_served_runs(desk):
    run = desk.trigger(OTHER, "served", logical_date=EPOCH)
    desk.trigger(OTHER, "alone", logical_date=EPOCH, standalone=True)
    sensor = asker(desk)

    def ask(kind, **fields):
        return desk.ask(sensor, kind, dag_id="other", logical_dates=[EPOCH.isoformat()], **fields)

    assert ask("GetTICount", states=["null"])["count"] == 2
    desk.end("first", run=run)
    desk.end("g.each[1]", run=run)
    assert ask("GetTICount", states=["success"])["count"] == 2
    assert ask("GetTICount", states=["success"], task_ids=["first"])["count"] == 1
    assert ask("GetTICount", task_group_id="g", map_index=0)["count"] == 1
    assert ask("GetTaskStates", task_group_id="g")["task_states"] == {
        "served": {"g.each_0": "queued", "g.each_1": "success"}
    }
    assert ask("GetTaskStates", task_group_id="h")["detail"]["status_code"] == 404
    assert (ask("GetDRCount")["count"], ask("GetDRCount", states=["success"])["count"]) == (1, 0)


def test_previous_runs_and_instances_go_by_logical_date(desk):
    desk.finish(desk.trigger(ONE, "good", logical_date=DAYS[0], data_interval_end=DAYS[0]))
    desk.finish(desk.trigger(ONE, "bad", logical_date=DAYS[1]), a="failed")
    desk.trigger(ONE, "alone", logical_date=DAYS[1] + timedelta(hours=1), standalone=True)
    today = asker(desk, logical_date=DAYS[2])
    before = {"dag_id": "dag", "logical_date": DAYS[2]}
    assert desk.ask(today, "GetPreviousDagRun", **before)["dag_run"]["run_id"] == "bad"
    assert desk.ask(today, "GetPreviousDagRun", **before, state="success")["dag_run"]["run_id"] == "good"
    assert desk.ask(today, "GetPreviousTI", **before, task_id="a")["task_instance"]["try_number"] == 2
    assert desk.ask(today, "GetPreviousTI", **before, task_id="a", state="skipped")["task_instance"] is None
    assert desk.ask(today, "GetPrevSuccessfulDagRun")["data_interval_end"] == DAYS[0].isoformat()


def test_a_task_triggers_a_run_once_and_may_reset_it(desk):
    desk.register(OTHER)
    parent = asker(desk, triggering_user="ada")
    request = {"dag_id": "other", "run_id": "child", "conf": {"n": 1}}
    assert desk.ask(parent, "TriggerDagRun", **request)["ok"]
    desk.settle()
    with desk.store.read() as tx:
        child = runs.get_run(tx, "other", "child")
    assert (child.run_type, child.conf, child.triggering_user) == ("operator_triggered", {"n": 1}, "ada")
    desk.finish(child)
    assert desk.ask(parent, "GetDagRunState", dag_id="other", run_id="child")["state"] == "success"
    assert desk.ask(parent, "TriggerDagRun", **request)["error"] == "DAGRUN_ALREADY_EXISTS"
    assert desk.ask(parent, "TriggerDagRun", **request, reset_dag_run=True)["ok"]
    assert desk.ask(parent, "GetDagRunState", dag_id="other", run_id="child")["state"] == "queued"
    assert desk.ask(parent, "TriggerDagRun", dag_id="ghost", run_id="x")["detail"]["status_code"] == 404


def test_under_verdag_run_other_dags_need_a_server(desk):
    alone = asker(desk, standalone=True)
    for kind in ("TriggerDagRun", "GetDRCount", "GetTICount", "GetDag"):
        assert "needs a server" in desk.ask(alone, kind, dag_id="other", run_id="x")["detail"]["message"]
    assert "needs a server" in desk.ask(alone, "GetAssetByName", name="elsewhere")["detail"]["message"]
    assert desk.ask(alone, "GetDRCount", dag_id="dag")["count"] == 1


def test_an_unknown_or_broken_request_gets_a_reply(store):
    api = TaskApi(store)
    assert api.answer(None, {"type": "Novelty"})["detail"]["status_code"] == 501
    assert api.answer(None, {"type": "PutVariable"})["detail"]["status_code"] == 500


def test_a_task_waits_out_a_lost_database(store, monkeypatch):
    read, failures = store.read, [StoreUnavailable("gone")] * 2

    def flaky():
        if failures:
            raise failures.pop()
        return read()

    monkeypatch.setattr(store, "read", flaky)
    monkeypatch.setattr(answering, "RETRY_SECONDS", 0)
    assert asyncio.run(TaskApi(store).ask(None, {"type": "GetVariable", "key": "k"}))["error"] == "VARIABLE_NOT_FOUND"


SDK_READS = """
from pydantic import TypeAdapter
from airflow.sdk.execution_time.comms import ToSupervisor, ToTask
requests, replies = TypeAdapter(ToSupervisor), TypeAdapter(ToTask)
result = []
for request, reply in data:
    requests.validate_python(request)
    result.append(reply and type(replies.validate_python(reply)).__name__)
"""


def test_the_real_sdk_reads_each_request_and_its_reply(store, tmp_path):
    desk = Desk(store)
    desk.finish(desk.trigger(ONE, "before", logical_date=DAYS[0]))
    attempt = asker(desk, logical_date=DAYS[1])
    with store.write() as tx:
        connections.save_connection(tx, Cipher(store.settings), SavedConnection(conn_id="db", conn_type="sqlite"))
    run, own = {"dag_id": "dag", "run_id": "run"}, {"ti_id": attempt.run.uid}
    xcom, dated = run | {"task_id": "a", "key": "k"}, {"dag_id": "dag", "logical_date": DAYS[1].isoformat()}
    cases = [
        ("SetXCom", xcom | {"value": 1}, None),
        ("GetXCom", xcom, "XComResult"),
        ("GetXComCount", xcom, "XComCountResponse"),
        ("GetXComSequenceItem", xcom | {"offset": 0}, "XComSequenceIndexResult"),
        ("GetXComSequenceItem", xcom | {"offset": 1}, "ErrorResponse"),
        ("GetXComSequenceSlice", xcom | dict.fromkeys(["start", "stop", "step"]), "XComSequenceSliceResult"),
        ("DeleteXCom", xcom, None),
        ("SetRenderedFields", {"rendered_fields": {}}, None),
        ("SetRenderedMapIndex", {"rendered_map_index": "x"}, None),
        ("GetTaskRescheduleStartDate", own, "TaskRescheduleStartDate"),
        ("SetTaskStateStore", own | {"key": "k", "value": 1, "expires_at": None}, "OKResponse"),
        ("GetTaskStateStore", own | {"key": "k"}, "TaskStateStoreResult"),
        ("DeleteTaskStateStore", own | {"key": "k"}, "OKResponse"),
        ("ClearTaskStateStore", own, "OKResponse"),
        ("GetTaskStateStore", own | {"key": "k"}, "ErrorResponse"),
        ("PutVariable", {"key": "k", "value": "v", "description": None}, None),
        ("GetVariable", {"key": "k"}, "VariableResult"),
        ("GetVariableKeys", {}, "VariableKeysResult"),
        ("DeleteVariable", {"key": "k"}, "OKResponse"),
        ("GetConnection", {"conn_id": "db"}, "ConnectionResult"),
        ("GetConnection", {"conn_id": "other"}, "ErrorResponse"),
        ("GetDagRun", run, "DagRunResult"),
        ("GetDagRunState", run, "DagRunStateResult"),
        ("GetDRCount", {"dag_id": "dag"}, "DRCount"),
        ("GetPreviousDagRun", dated, "PreviousDagRunResult"),
        ("GetPrevSuccessfulDagRun", own, "PrevSuccessfulDagRunResult"),
        ("GetPreviousTI", dated | {"task_id": "a"}, "PreviousTIResult"),
        ("GetTICount", {"dag_id": "dag"}, "TICount"),
        ("GetTaskStates", {"dag_id": "dag"}, "TaskStatesResult"),
        ("GetTaskBreadcrumbs", run | {"run_id": "before"}, "TaskBreadcrumbsResult"),
        ("GetDag", {"dag_id": "dag"}, "DagResult"),
        ("TriggerDagRun", run | {"run_id": "child"}, "OKResponse"),
        ("TriggerDagRun", run | {"run_id": "child"}, "ErrorResponse"),
    ]
    assert {kind for kind, _, _ in cases} == ANSWERED - assets.HANDLERS.keys()
    pairs = [({"type": kind, **fields}, desk.ask(attempt, kind, **fields)) for kind, fields, _ in cases]
    assert in_airflow(SDK_READS, pairs, tmp_path) == [reply for _, _, reply in cases]
