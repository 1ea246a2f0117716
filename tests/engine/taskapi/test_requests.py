import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.runtime.versions import IS_3_3
from tests.support.engine import EPOCH
from tests.support.operating import Ops, in_airflow
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.core.model.attempts import Assignment
from verdag.core.model.configuration import SavedConnection, Variable
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.runs import Code
from verdag.core.model.spec import Fixed, Mapping
from verdag.engine.secret_key import Cipher
from verdag.engine.store import connections, runs, variables
from verdag.engine.store.database import Store
from verdag.engine.taskapi import ANSWERED, TaskApi, assets, dispatcher
from verdag.runtime.sdk.messages import SINCE_3_4

ONE = dag(task("a", retries=1, retry_delay=0))
OTHER = dag(
    task("first"),
    task("g.each", "first", mapping=Mapping(Fixed(2))),
    dag_id="other",
    about=DagAbout(groups={"g": GroupAbout()}, tasks={"g.each": TaskAbout(group_id="g")}),
)
DAYS = [EPOCH + timedelta(day - 3) for day in range(3)]


def asker(ops, **fields):
    run = ops.trigger(ONE, **fields)
    return Assignment(token="t", run=run, code=Code("", ""), task_id="a") if run.standalone else ops.live(run)["a"]


def test_variables_are_set_listed_and_deleted_even_during_an_import(ops):
    for key in ("db_%", "db_b", "DB_c"):
        assert ops.ask(None, "PutVariable", key=key, value=key.upper(), description=None) is None
    assert ops.ask(None, "GetVariable", key="db_b")["value"] == "DB_B"
    assert ops.ask(None, "GetVariableKeys", prefix="db_%")["keys"] == ["db_%"]
    page = ops.ask(None, "GetVariableKeys", prefix="db", limit=1, offset=1)
    assert (page["keys"], page["total_entries"]) == (["db_b"], 2)
    ops.ask(None, "DeleteVariable", key="db_b")
    assert ops.ask(None, "GetVariable", key="db_b")["error"] == "VARIABLE_NOT_FOUND"


def test_a_wrong_key_is_the_one_error_that_the_sdk_does_not_take_for_unset(store):
    with store.write() as tx:
        variables.save_variable(tx, Cipher(store.settings), Variable("k", "v"))
    api = TaskApi(Store(replace(store.settings, secret_key="another key, long enough"), store.engine))
    reply = api.answer(None, {"type": "GetVariable", "key": "k"})
    assert reply["error"] == "PERMISSION_DENIED"
    assert "another key than the one in VERDAG_SECRET_KEY" in reply["detail"]["message"]


def test_a_tasks_state_outlasts_a_retry_and_a_clear(ops):
    first = asker(ops)
    ops.ask(first, "SetTaskStateStore", key="job", value={"id": 7}, expires_at="2026-02-01T00:00:00Z")
    ops.ask(first, "SetTaskStateStore", key="other", value=1, expires_at=None)
    ops.end("a", "failed")
    ops.clear(first.run)
    last = ops.live()["a"]
    ops.ask(last, "DeleteTaskStateStore", key="other")
    assert ops.ask(last, "GetTaskStateStore", key="job")["value"] == {"id": 7}
    ops.ask(last, "ClearTaskStateStore")
    assert ops.ask(last, "GetTaskStateStore", key="job")["error"] == "TASK_STORE_NOT_FOUND"


def test_a_sensor_sees_the_states_of_another_dags_served_runs(ops):
    run = ops.trigger(OTHER, "served", logical_date=EPOCH)
    ops.trigger(OTHER, "alone", logical_date=EPOCH, standalone=True)
    sensor = asker(ops)

    def ask(kind, **fields):
        return ops.ask(sensor, kind, dag_id="other", logical_dates=[EPOCH.isoformat()], **fields)

    assert ask("GetTICount", states=["null"])["count"] == 2
    ops.end("first", run=run)
    ops.end("g.each[1]", run=run)
    assert ask("GetTICount", states=["success"])["count"] == 2
    assert ask("GetTICount", states=["success"], task_ids=["first"])["count"] == 1
    assert ask("GetTICount", task_group_id="g", map_index=0)["count"] == 1
    assert ask("GetTaskStates", task_group_id="g")["task_states"] == {
        "served": {"g.each_0": "queued", "g.each_1": "success"}
    }
    assert ask("GetTaskStates", task_group_id="h")["detail"]["status_code"] == 404
    assert (ask("GetDRCount")["count"], ask("GetDRCount", states=["success"])["count"]) == (1, 0)


def test_previous_runs_and_instances_go_by_logical_date(ops):
    ops.finish(ops.trigger(ONE, "good", logical_date=DAYS[0], data_interval_end=DAYS[0]))
    ops.finish(ops.trigger(ONE, "bad", logical_date=DAYS[1]), a="failed")
    ops.trigger(ONE, "alone", logical_date=DAYS[1] + timedelta(hours=1), standalone=True)
    today = asker(ops, logical_date=DAYS[2])
    before = {"dag_id": "dag", "logical_date": DAYS[2]}
    assert ops.ask(today, "GetPreviousDagRun", **before)["dag_run"]["run_id"] == "bad"
    assert ops.ask(today, "GetPreviousDagRun", **before, state="success")["dag_run"]["run_id"] == "good"
    assert ops.ask(today, "GetPreviousTI", **before, task_id="a")["task_instance"]["try_number"] == 2
    assert ops.ask(today, "GetPreviousTI", **before, task_id="a", state="skipped")["task_instance"] is None
    assert ops.ask(today, "GetPrevSuccessfulDagRun")["data_interval_end"] == DAYS[0].isoformat()


def test_a_task_triggers_a_run_once_and_may_reset_it(ops):
    ops.register(OTHER)
    parent = asker(ops, triggering_user="ada")
    request = {"dag_id": "other", "run_id": "child", "conf": {"n": 1}}
    assert ops.ask(parent, "TriggerDagRun", **request)["ok"]
    ops.settle()
    with ops.store.read() as tx:
        child = runs.get_run(tx, "other", "child")
    assert (child.run_type, child.conf, child.triggering_user) == ("operator_triggered", {"n": 1}, "ada")
    ops.finish(child)
    assert ops.ask(parent, "GetDagRunState", dag_id="other", run_id="child")["state"] == "success"
    ops.end("a", "failed")
    parent = ops.live()["a"]  # its next try
    assert ops.ask(parent, "TriggerDagRun", **request)["error"] == "DAGRUN_ALREADY_EXISTS"
    assert ops.ask(parent, "TriggerDagRun", **request, reset_dag_run=True)["ok"]
    assert ops.ask(parent, "GetDagRunState", dag_id="other", run_id="child")["state"] == "queued"
    assert ops.ask(parent, "TriggerDagRun", dag_id="ghost", run_id="x")["detail"]["status_code"] == 404


@pytest.mark.parametrize("named", ["manual__2026-01-01T00:00:00+00:00", "chosen"])
def test_a_reset_finds_the_run_by_its_logical_date_and_the_task_follows_that_run(ops, named):
    child = ops.trigger(OTHER, "scheduled__2026-01-01T00:00:00+00:00", logical_date=EPOCH)
    ops.finish()
    parent, bystander = asker(ops), asker(ops, run_id="another")
    about = {"dag_id": "other", "run_id": named}
    request = about | {"logical_date": EPOCH.isoformat()}
    assert ops.ask(parent, "TriggerDagRun", **request)["error"] == "DAGRUN_ALREADY_EXISTS"
    assert ops.ask(parent, "TriggerDagRun", **request, reset_dag_run=True)["ok"]
    assert ops.ask(parent, "GetDagRunState", **about)["state"] == "queued"
    ops.settle()
    ops.finish(child)
    assert ops.instances(child)["first"].try_number == 2
    assert ops.ask(parent, "GetDRCount", dag_id="other", run_ids=[named], states=["success"])["count"] == 1
    assert ops.ask(bystander, "GetDRCount", dag_id="other", run_ids=[named])["count"] == 0
    ops.push(parent, named, key="trigger_run_id")
    assert ops.ask(parent, "GetXCom", key="trigger_run_id")["value"] == child.run_id


def test_under_verdag_run_other_dags_need_a_server(ops):
    alone = asker(ops, standalone=True)
    for kind in ("TriggerDagRun", "GetDRCount", "GetTICount", "GetDag"):
        assert "needs a server" in ops.ask(alone, kind, dag_id="other", run_id="x")["detail"]["message"]
    assert "needs a server" in ops.ask(alone, "GetAssetByName", name="elsewhere")["detail"]["message"]
    assert ops.ask(alone, "GetDRCount", dag_id="dag")["count"] == 1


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
    monkeypatch.setattr(dispatcher, "RETRY_SECONDS", 0)
    assert asyncio.run(TaskApi(store).ask(None, {"type": "GetVariable", "key": "k"}))["error"] == "VARIABLE_NOT_FOUND"


SDK_READS = """
from pydantic import TypeAdapter
from airflow.sdk.api.datamodels._generated import HITLDetailResponse
from airflow.sdk.execution_time.comms import ToSupervisor, ToTask
requests, replies = TypeAdapter(ToSupervisor), TypeAdapter(ToTask)
result = []
for request, reply in data:
    requests.validate_python(request)
    is_for_trigger = reply and reply["type"] == "HITLDetailResponse"  # no task is ever given one
    read = HITLDetailResponse.model_validate if is_for_trigger else replies.validate_python
    result.append(reply and type(read(reply)).__name__)
"""


def test_the_real_sdk_reads_each_request_and_its_reply(store, tmp_path):
    ops = Ops(store)
    ops.finish(ops.trigger(ONE, "before", logical_date=DAYS[0]))
    attempt = asker(ops, logical_date=DAYS[1])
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
        ("TriggerDagRun", run | {"run_id": "child", "conf": {"is": "another request"}}, "ErrorResponse"),
        ("CreateHITLDetailPayload", own | {"subject": "Go?", "options": ["Yes"]}, "HITLDetailRequestResult"),
        ("GetHITLDetailResponse", own, "HITLDetailResponse"),
        ("UpdateHITLDetail", own | {"chosen_options": ["Yes"]}, "HITLDetailResponse"),
        ("UpdateDagRunNote", own | {"note": "n"}, "OKResponse"),
    ]
    assert {kind for kind, _, _ in cases} == ANSWERED - assets.HANDLERS.keys()
    if IS_3_3:
        cases = [case for case in cases if case[0] not in SINCE_3_4]
    pairs = [({"type": kind, **fields}, ops.ask(attempt, kind, **fields)) for kind, fields, _ in cases]
    assert in_airflow(SDK_READS, pairs, tmp_path) == [reply for _, _, reply in cases]
