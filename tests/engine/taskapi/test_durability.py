"""A task can outlive a crash of the database, and report success. What it was told is stored must then be there."""

from contextlib import closing

import pytest

from tests.support.operating import Ops
from tests.support.specs import dag, task
from verdag.engine.store.database import Store
from verdag.settings import load_settings

SQLITE_WAITS_FOR_DISK = 2


@pytest.fixture
def ops(own_postgres, store):
    ops = Ops(store)
    with closing(ops.lease):
        ops.trigger(dag(task("a")))
        yield ops


@pytest.mark.service
@pytest.mark.parametrize(
    ("write", "fields", "read", "expected"),
    [
        ("SetXCom", {"value": "new"}, "GetXCom", "new"),
        ("DeleteXCom", {}, "GetXCom", None),
        ("PutVariable", {"value": "new", "description": None}, "GetVariable", "new"),
        ("SetTaskStateStore", {"value": "new", "expires_at": None}, "GetTaskStateStore", "new"),
    ],
)
def test_an_answered_write_survives_a_crash_of_postgresql(own_postgres, ops, write, fields, read, expected):
    attempt = ops.live()["a"]
    ops.push(attempt, "old", key="k")
    ops.ask(attempt, "PutVariable", key="makes the XCom durable", value="", description=None)
    with own_postgres.about_to_crash():
        ops.ask(attempt, write, key="k", **fields)
    ops.store.engine.dispose()
    assert ops.ask(attempt, read, key="k")["value"] == expected


@pytest.mark.parametrize(("executor", "waits"), [("local", False), ("celery", True), ("kubernetes", True)])
def test_on_sqlite_an_xcom_waits_for_the_disk_if_its_task_would_survive_a_power_cut(home, executor, waits):
    with Store.open(load_settings(executor=executor)) as store, closing((ops := Ops(store)).lease):
        ops.trigger(dag(task("a")))
        ops.push(ops.live()["a"], 1)
        with store.read() as tx:  # the same connection, which keeps the last write's setting
            assert (tx.exec_driver_sql("PRAGMA synchronous").scalar() == SQLITE_WAITS_FOR_DISK) == waits
