"""A request whose answer is lost is sent again, perhaps to another server."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from tests.support.engine import EPOCH
from tests.support.served import runs_of
from tests.support.specs import dag, task
from verdag.core.model.schedule import Asset
from verdag.engine.store.tables import metadata
from verdag.engine.store.tables.access import event_log
from verdag.engine.store.tables.configuration import variable
from verdag.engine.taskapi import ANSWERED, TaskApi

CHILD = dag(task("pay"), dag_id="child")
TRIGGER = {"type": "TriggerDagRun", "dag_id": "child", "run_id": "asked", "logical_date": EPOCH.isoformat()}
XCOM = {"dag_id": "dag", "run_id": "run", "task_id": "a", "key": "k"}
ORDERS = {"name": "orders", "uri": "s3://orders"}
# In an order in which each has something to change.
WRITES = [
    ("SetXCom", XCOM | {"value": 1}),
    ("DeleteXCom", XCOM),
    ("PutVariable", {"key": "k", "value": "v"}),
    ("DeleteVariable", {"key": "k"}),
    ("SetRenderedFields", {"rendered_fields": {"sql": "select 1"}}),
    ("SetRenderedMapIndex", {"rendered_map_index": "eu"}),
    ("SetTaskStateStore", {"key": "k", "value": 1}),
    ("DeleteTaskStateStore", {"key": "k"}),
    ("ClearTaskStateStore", {}),
    *(
        (f"{verb}AssetStateStoreBy{by.title()}", {by: ORDERS[by]} | fields)
        for verb, fields in {"Set": {"key": "k", "value": 1}, "Delete": {"key": "k"}, "Clear": {}}.items()
        for by in ORDERS
    ),
    ("CreateHITLDetailPayload", {"subject": "Go?", "options": ["Yes"]}),
    ("UpdateHITLDetail", {"chosen_options": ["Yes"]}),
    ("UpdateDagRunNote", {"note": "seen"}),
    ("TriggerDagRun", {"dag_id": "child", "run_id": "new", "reset_dag_run": True}),
]


def parent_of(ops):
    ops.register(CHILD)
    return ops.live(ops.trigger(dag(task("a", retries=1, retry_delay=0, outlets=(Asset(**ORDERS),)))))["a"]


def stored(ops):
    """Without what differs each time that the same value is written: a cipher's text, and the trace of a write."""
    rows = {}
    with ops.store.read() as tx:
        for table in set(metadata.tables.values()) - {event_log}:
            columns = [
                each for each in table.c if each.name != "revision" and (table is not variable or each.primary_key)
            ]
            rows[table.name] = sorted(map(repr, tx.execute(select(*columns))))
    return rows


def test_every_request_that_writes_is_answered_alike_and_changes_nothing_when_it_comes_again(ops):
    assert {kind for kind, _ in WRITES} == {kind for kind in ANSWERED if not kind.startswith(("Get", "Validate"))}
    parent = parent_of(ops)
    for kind, fields in WRITES:
        first = ops.ask(parent, kind, **fields), stored(ops)
        assert first[0] is None or first[0].get("ok") or first[0]["type"].startswith("HITLDetail"), first[0]
        assert (ops.ask(parent, kind, **fields), stored(ops)) == first, kind


@pytest.mark.parametrize(("existing", "reset"), [(None, False), (None, True), ("asked", True), ("scheduled", True)])
def test_a_trigger_that_comes_again_runs_nothing_twice_and_the_next_try_is_no_repeat(ops, existing, reset):
    parent, request = parent_of(ops), TRIGGER | {"reset_dag_run": reset}
    if existing:
        ops.finish(ops.trigger("child", existing, logical_date=EPOCH))
    before = len(ops.executor.launched)
    for _ in range(3):
        assert TaskApi(ops.store, ops.clock).answer(parent, request)["ok"]
        ops.settle()
        [child] = runs_of(ops.store, "child")
        ops.finish(child)
    assert [each.task_id for each in ops.executor.launched[before:]] == ["pay"]

    ops.end("a", "failed")
    answer = ops.api.answer(ops.live()["a"], request)
    assert (answer.get("error"), ops.read(child).state) == (
        (None, "queued") if reset else ("DAGRUN_ALREADY_EXISTS", "success")
    )


def test_copies_of_a_trigger_that_arrive_at_once_make_one_run_and_clear_none(ops):
    parent, request = parent_of(ops), TRIGGER | {"reset_dag_run": True}
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: ops.api.answer(parent, request), range(4)))
    assert all(answer.get("ok") for answer in answers), answers
    assert [run.clear_number for run in runs_of(ops.store, "child")] == [0]
