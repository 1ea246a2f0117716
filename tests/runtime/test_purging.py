"""What earlier attempts left in a custom XCom backend is purged."""

import shutil

import pytest

from tests.runtime.world import Ended, assignment_for
from tests.support.redis import Redis
from tests.support.services import require
from verdag.engine import operations
from verdag.engine.local_run import Resume, run_dag
from verdag.engine.scheduler.service import utc_now

BACKEND = """
import json, uuid
from pathlib import Path
from airflow.sdk.bases.xcom import BaseXCom

HERE = Path(__file__).parent

class Files(BaseXCom):
    @staticmethod
    def serialize_value(value, task_id, **_):
        path = HERE / f"{task_id}.{uuid.uuid4().hex}.blob"
        path.write_text(json.dumps(value))
        return str(path)

    @staticmethod
    def deserialize_value(result):
        return json.loads(Path(result.value).read_text())

    @classmethod
    def purge(cls, xcom, *_):
        if xcom.key == "stubborn" and not (HERE / "refused").exists():
            (HERE / "refused").touch()
            raise OSError("the bucket is away")
        Path(xcom.value).unlink()
"""

ABOVE = """
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import BaseSensorOperator
os.environ["AIRFLOW__CORE__XCOM_BACKEND"] = "backend.Files"

class Pokes(BaseSensorOperator):
    def poke(self, context):
        context["ti"].xcom_push("poke", context["task_reschedule_count"])
        return context["task_reschedule_count"] == 2

class Defers(BaseOperator):
    def execute(self, context):
        context["ti"].xcom_push("before", "kept")
        self.defer(trigger=TimeDeltaTrigger(timedelta(0)), method_name="resume")

    def resume(self, context, event):
        assert context["ti"].xcom_pull(task_ids=self.task_id, key="before") == "kept"
"""

BODY = """
@task(retries=2, retry_delay=0)
def retried(ti=None):
    assert ti.xcom_pull(task_ids="retried", key="rows") is None
    ti.xcom_push("rows", ti.try_number)
    if ti.try_number == 1:
        ti.xcom_push("only_at_first", "x")
        os._exit(1)
    assert ti.try_number == 3

@task(retries=1, retry_delay=0)
def mapped(tries, ti=None):
    ti.xcom_push("rows", f"{ti.map_index}/{ti.try_number}")
    assert ti.try_number == tries

@task(retries=2, retry_delay=0)
def stubborn(ti=None):
    if ti.try_number == 1:
        ti.xcom_push("stubborn", 1)
    (HERE / f"stubborn.{ti.try_number}").touch()
    assert ti.try_number == 3

@task(retries=1, retry_delay=0)
def deletes(ti=None):
    from airflow.sdk.execution_time.xcom import XCom
    ti.xcom_push("rows", 1)
    XCom.delete("rows", ti.task_id, ti.dag_id, ti.run_id)
    assert ti.try_number == 2

retried(), mapped.expand(tries=[1, 2]), stubborn(), deletes()
Pokes(task_id="pokes", mode="reschedule", poke_interval=0)
Defers(task_id="defers")
task(task_id="cleared")(lambda ti: ti.try_number)()
"""


@pytest.fixture(scope="module")
def ended(world):
    dag = world.load(BODY, ABOVE, backend=BACKEND)
    first = world.run_loaded(dag)
    with operations.begin(world.store, "ada", utc_now()) as op:
        operations.clear(op, [first.run], operations.Clear(tasks=operations.TaskSelection(["cleared"])))
    again = world.wait(run_dag(world.store, world.runtime, dag, Resume(first.run.run_id)))
    return Ended(world.store, again, first.folder)


@pytest.mark.parametrize(
    ("task_id", "kept"),
    [
        ("retried", ["3"]),
        ("mapped", ['"0/1"', '"1/2"']),
        ("pokes", ["2"]),
        ("defers", ['"kept"']),
        ("cleared", ["2"]),
        ("deletes", []),
        ("stubborn", []),
    ],
)
def test_the_backend_keeps_only_what_an_xcom_names(ended, task_id, kept):
    assert set(ended.states.values()) == {"success"}
    assert sorted(path.read_text() for path in ended.folder.glob(f"{task_id}.*.blob")) == kept


def test_a_purge_that_fails_costs_no_try_and_none_is_made_twice(ended):
    assert "the bucket is away" in ended.log("stubborn", 2) and (ended.folder / "stubborn.2").exists()
    assert "could not purge" not in ended.log("deletes", 2) + ended.log("retried", 3) + ended.log("stubborn", 3)


class EarlierServer:
    def __init__(self):
        self.requests = []

    async def ask(self, assignment, request):
        self.requests.append(request)
        if request["type"] == "GetXComsToPurge":
            return {"type": "ErrorResponse", "error": "API_SERVER_ERROR", "detail": {"status_code": 501}}
        return None


@pytest.mark.parametrize("above", ["", ABOVE], ids=["default", "custom"])
def test_only_a_backend_that_purges_asks_and_a_server_need_not_know_the_request(world, above):
    dag, server = world.load("task(task_id='a')(lambda: 1)()", above, backend=BACKEND), EarlierServer()
    assert world.wait(world.runtime.run(assignment_for(dag, "a", try_number=2), server, len, id)).outcome == "success"
    assert ("purge" in str(server.requests).lower().replace(str(world.folder).lower(), "")) == bool(above)


@pytest.mark.service
def test_redis_keeps_only_the_last_trys_value(world):
    require(shutil.which("redis-server"), "Redis")
    with Redis() as redis:
        backend = "verdag.runtime.redis_xcom.RedisXCom"
        ended = world.run(
            """
            @task(retries=2, retry_delay=0)
            def push(ti=None):
                ti.xcom_push("rows", ti.try_number)
                assert ti.try_number == 3
            push()
            """,
            f"os.environ.update(AIRFLOW__CORE__XCOM_BACKEND={backend!r}, VERDAG_XCOM_REDIS_URL={redis.url!r})",
        )
        assert [name.decode() for name in redis.client.scan_iter()] == [ended.xcom("push", "rows")]
        assert redis.client.get(ended.xcom("push", "rows")) == b"3"
