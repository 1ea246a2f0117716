"""Names at their limits, in characters of four bytes that do not compress, fit PostgreSQL's indexes."""

import random
from pathlib import Path

from sqlalchemy import insert

from tests.support.api import client_for
from tests.support.specs import dag, task
from verdag.core.model import limits
from verdag.engine.store import schema
from verdag.engine.store.tables.columns import Moment
from verdag.engine.store.tables.task_data import xcom


def wide(length, seed):
    return "".join(map(chr, random.Random(seed).sample(range(0x20000, 0x2A000), length)))


DAG_ID, TASK_ID, KEY = wide(limits.ID_CHARS, 1), wide(limits.ID_CHARS, 2), wide(limits.KEY_CHARS, 3)
RUN_ID = random.Random(4).randbytes(limits.ID_CHARS // 2).hex()
KEYS = [KEY, KEY[:-1] + "x", KEY[:400], KEY[:401], KEY[:399] + "\0" * 113]


def test_every_key_within_the_limit_is_stored_found_and_listed_whole(ops):
    run = ops.trigger(dag(task(TASK_ID), dag_id=DAG_ID), RUN_ID)
    attempt = ops.live()[TASK_ID]
    for number, key in enumerate(KEYS):
        assert ops.push(attempt, number, key=key) is None
        assert ops.ask(attempt, "SetTaskStateStore", key=key, value=number)["ok"]
    for number, key in enumerate(KEYS):
        assert ops.ask(attempt, "GetXCom", key=key)["value"] == number
        assert ops.ask(attempt, "GetTaskStateStore", key=key)["value"] == number
    assert ops.ask(attempt, "TriggerDagRun", dag_id=DAG_ID, run_id=RUN_ID[::-1])["ok"]

    path = f"/api/v2/dags/{DAG_ID}/dagRuns/{RUN_ID}/taskInstances/{TASK_ID}"
    shown = {key.replace("\0", "\N{SYMBOL FOR NULL}") for key in KEYS}
    with client_for(ops.store) as client:

        def listed(**filters):
            return {each["key"] for each in client.get(f"{path}/xcomEntries", params=filters).json()["xcom_entries"]}

        assert listed() == shown
        assert listed(xcom_key=KEY) == listed(xcom_key_pattern=KEY[-5:]) == {KEY}
        assert {each["key"] for each in client.get(f"{path}/state-store").json()["task_state_store"]} == shown
        assert client.get(f"{path}/state-store/{KEY}").json()["value"] == 0
        assert client.patch(f"{path}/xcomEntries/{KEY}", json={"value": "new"}).json()["key"] == KEY
        assert client.delete(f"{path}/xcomEntries/{KEY}").is_success
        assert listed() == shown - {KEY}
    ops.finish(run)
    assert ops.read(run).decision == "ACCEPT"


def test_a_long_key_from_before_the_migration_is_still_found(ops):
    from runpy import run_path

    from alembic.migration import MigrationContext
    from alembic.operations import Operations
    from sqlalchemy import column, table

    run = ops.trigger(dag(task("a")))
    row = {"run_key": run.key, "task_id": "a", "map_index": -1, "key": KEY, "is_dag_result": False, "value": "7"}
    as_it_was = table(xcom.name, *map(column, row), column("created_at", Moment))
    [migration] = (Path(schema.__file__).parent / "migrations/versions").glob("*_long_keys.py")
    with ops.store.write() as tx, Operations.context(MigrationContext.configure(tx)):
        for name in ("xcom", "task_state"):
            tx.exec_driver_sql(f"ALTER TABLE {name} DROP COLUMN whole_key")
        tx.execute(insert(as_it_was).values(**row, created_at=ops.clock()))
        run_path(migration)["upgrade"]()
    assert ops.ask(ops.live()["a"], "GetXCom", key=KEY)["value"] == 7


def test_a_request_that_the_database_refuses_is_answered_and_not_repeated(ops):
    ops.trigger(dag(task("a")))
    reply = ops.ask(ops.live()["a"], "GetXCom", map_index=2**70)
    assert (reply["detail"]["status_code"], "usual range" in reply["detail"]["message"]) == (400, True)
