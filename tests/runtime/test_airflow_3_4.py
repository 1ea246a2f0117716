"""What a task can do since Airflow 3.4."""

from tests.runtime.versions import since_3_4
from tests.runtime.world import write_dag
from tests.support.cli import verdag
from verdag.engine.store.runs import get_run, read_run

pytestmark = since_3_4


def test_a_task_writes_its_runs_note(world):
    ended = world.run("""
        @task
        def writes(ti):
            ti.update_dagrun_note("3 rows were late")
        @task
        def reads(ti, dag_run):
            ti.update_dagrun_note(None)
            return dag_run.note
        @task
        def too_long(ti):
            ti.update_dagrun_note("x" * 100_000)
        writes() >> reads() >> too_long()
    """)
    assert ended.result("reads") == "3 rows were late"
    assert "The note is over" in ended["too_long"].reason.detail
    with world.store.read() as tx:
        assert read_run(tx, ended.run.key).note == "3 rows were late"


def test_tasks_test_leaves_the_note_of_a_stored_run_alone(tmp_path, store):
    file = write_dag(tmp_path, "task(task_id='a')(lambda ti, params: ti.update_dagrun_note(params['note']))()")
    assert verdag("run", file, "--run-id", "real", "--conf", '{"note": "kept"}').returncode == 0
    for more in ([], ["--run-id", "real"]):
        assert verdag("tasks", "test", file, "a", "--conf", '{"note": "lost"}', *more).returncode == 0
    with store.read() as tx:
        assert get_run(tx, tmp_path.name, "real").note == "kept"


def test_a_retry_policy_reschedules_without_using_a_try(world):
    ended = world.run(
        """
        @task(retry_policy=Later(), retry_delay=timedelta(0))
        def busy():
            with (HERE / "pokes").open("a") as pokes:
                pokes.write("x")
            raise ConnectionError("still busy")
        busy()
        """,
        """
        from airflow.sdk import RetryDecision, RetryPolicy
        class Later(RetryPolicy):
            def evaluate(self, *args, **kwargs):
                return RetryDecision.reschedule(max_reschedules=2, reschedule_timeout=timedelta(hours=1))
        """,
    )
    assert (ended.wrote("pokes"), ended["busy"].state, ended["busy"].try_number) == ("xxx", "failed", 1)


def test_an_async_task_uses_variables(world):
    ended = world.run("""
        @task
        async def uses():
            await Variable.aset("async_key", "set")
            seen = [await Variable.aget("async_key"), list(await Variable.akeys("async_"))]
            await Variable.adelete("async_key")
            return [*seen, await Variable.aget("async_key", "gone")]
        uses()
    """)
    assert ended.result("uses") == ["set", ["async_key"], "gone"]


def test_a_filter_by_partition_is_refused_by_name(world):
    ended = world.run("""
        from airflow.sdk import Asset
        @task(inlets=[Asset("rows")])
        def filters(inlet_events):
            return len(inlet_events[Asset("rows")].partition_key("eu"))
        filters()
    """)
    assert "cannot be filtered by `partition_key`" in ended["filters"].reason.detail
