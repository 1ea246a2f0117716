"""Weight strategies and `task_instance_mutation_hook`, in the real processes."""

import json

import pytest

from verdag.core.model.errors import VerdagError
from verdag.core.model.reasons import Why
from verdag.dagfiles.load import load_dag
from verdag.engine.stored_run import read_stored_run

PLUGIN = """
    from airflow.plugins_manager import AirflowPlugin
    from airflow.task.priority_strategy import PriorityWeightStrategy
    class ByIndex(PriorityWeightStrategy):
        def get_weight(self, ti): return 100 + 10 * ti.map_index + (ti.try_number or 0)
    class Broken(PriorityWeightStrategy):
        def get_weight(self, ti): return "heavy"
    class Plugin(AirflowPlugin):
        name, priority_weight_strategies = "weights", [ByIndex, Broken]
"""


def test_a_strategy_decides_the_order_of_each_index_and_try(world):
    ended = world.run(
        """
        @task(weight_rule=weights.ByIndex(), retries=1, retry_delay=0)
        def work(n, ti):
            with open(HERE / "order", "a") as file: print(n, file=file)
            assert (n, ti.try_number) != ("c", 1)
        work.expand(n=task(lambda: ["a", "b", "c"], task_id="items")())
        BashOperator(task_id="by_name", bash_command="true", weight_rule="weights.ByIndex")
        BashOperator(task_id="broken", bash_command="true", weight_rule=weights.Broken())
        """,
        above="import weights",
        options="max_active_tasks=1",
        plugins__weights=PLUGIN,
    )
    assert ended.wrote("order").split() == ["c", "c", "b", "a"]
    weights = {label: each.mutation.priority_weight for label, each in ended.instances.items() if each.mutation}
    # As on Airflow, the first index keeps the weight that the task had before it expanded.
    assert weights == {"by_name": 90, "work[0]": 90, "work[1]": 110, "work[2]": 121}
    assert ended["broken"].state == "failed"
    assert "strategy gave 'heavy' for `priority_weight`. It must be a whole number." in ended["broken"].reason.detail


def test_a_strategy_that_no_plugin_registers_is_refused(world):
    with pytest.raises(VerdagError, match=r"No plugin registers .* `weights.Gone`.* registered: weights.Broken"):
        world.load('EmptyOperator(task_id="t", weight_rule="weights.Gone")', plugins__weights=PLUGIN)


def test_the_hook_is_called_as_often_and_with_what_airflow_calls_it(world):
    """Airflow 3.3.2 makes the same calls, except at the retry, where 3.4 does."""
    ended = world.run(
        """
        @task
        def work(n): return n
        work.override(task_id="dynamic").expand(n=task(lambda: [1, 2], task_id="items")())
        work.override(task_id="literal").expand(n=[1])
        @task(retry_delay=0)
        def flaky(ti): assert ti.try_number > 1 and ti.queue == "default_-1t1r"
        flaky()
        """,
        conf={"slots": 2},
        config__airflow_local_settings="""
        def task_instance_mutation_hook(task_instance, dag_run):
            ti = task_instance
            ti.priority_weight += 1000
            ti.queue += f"_{ti.map_index}t{ti.try_number}" + ("r" if dag_run else "")
            if dag_run:
                ti.pool_slots = dag_run.conf["slots"]
            if ti.task_id == "flaky":
                ti.max_tries = 1
        """,
    )
    assert set(ended.states.values()) == {"success"}
    given = {label: each.mutation for label, each in ended.instances.items()}
    assert {label: (each.queue, each.priority_weight, each.pool_slots) for label, each in given.items()} == {
        "items": ("default_-1tNone_-1t0r", 2002, 2),
        "literal[0]": ("default_0tNone_0t0r", 2001, 2),
        "dynamic[0]": ("default_-1tNone_-1t0r_0t0r", 3001, 2),
        "dynamic[1]": ("default_1t0r", 1001, 2),
        "flaky": ("default_-1t1r", 1001, 2),
    }


def test_no_change_by_the_hook_is_dropped_in_silence(world):
    ended = world.run(
        """
        for name in ("plain", "state", "conf", "slots", "raises", "executor", "config"):
            BashOperator(task_id=name, bash_command="true", on_failure_callback=lambda _: (HERE / "called").touch())
        """,
        config__airflow_local_settings="""
        from kubernetes.client import models as k8s
        def task_instance_mutation_hook(task_instance, dag_run):
            ti = task_instance
            assert ti.try_number >= 0 and not dag_run.conf and ti.get_dagrun().run_id == ti.key.run_id
            assert ti.task._task_module.endswith("operators.bash") and ti.operator == "BashOperator"
            match ti.task_id:
                case "state": ti.state = "skipped"
                case "conf": dag_run.conf["x"] = 1
                case "slots": ti.pool_slots = 0
                case "raises": 1 / 0
                case "executor": ti.executor, ti.task.retries = "Other", 3
                case "config": ti.executor_config["pod_override"] = k8s.V1Pod(spec=k8s.V1PodSpec(containers=[]))
        """,
    )
    with world.store.read() as tx:
        explained = read_stored_run(world.store, tx, ended.run).explanation()
    said = {label: explained.sentence(each) for label, each in ended.instances.items()}
    assert [label for label, state in ended.states.items() if state == "success"] == ["config", "executor", "plain"]
    assert said["plain"] == "it ran"
    assert said["executor"].endswith("changed executor, task.retries to no effect")
    assert ended["config"].mutation.executor_config == {"pod_override": {"spec": {"containers": []}}}
    assert "changed state, which Verdag cannot honour. It may change pool," in said["state"]
    assert "changed dag_run.conf" in said["conf"] and "gave 0 for `pool_slots`" in said["slots"]
    assert "raised ZeroDivisionError: division by zero (at airflow_local_settings.py:11)" in said["raises"]
    assert "1 / 0" in ended["raises"].error and (ended.folder / "called").exists()


def test_what_a_hook_writes_is_logged_without_secrets_and_within_a_limit(world, caplog):
    world.store_variable("hook_password", "hunter2-of-the-hook")
    with caplog.at_level("INFO", "verdag.hooks"):
        ended = world.run(
            'BashOperator(task_id="a", bash_command="true")',
            above='print("importing")',
            config__airflow_local_settings="""
            import logging
            def task_instance_mutation_hook(task_instance):
                from airflow.sdk import Variable
                print("routing", task_instance.task_id, Variable.get("hook_password"))
                logging.getLogger("policy").warning("no queue")
                print(("x" * 999 + "\\n") * 200)
            """,
        )
    assert ended.states == {"a": "success"}
    said = [
        (each.levelname, each.message.partition("`: ")[2]) for each in caplog.records if each.name == "verdag.hooks"
    ]
    assert said[:2] == [("INFO", "routing a ***"), ("WARNING", "no queue")]
    assert len(said) < 70 and "has reached its limit" in said[-1][1]


def test_a_hook_that_ends_its_process_fails_the_tries_that_are_due(world):
    ended = world.run(
        'BashOperator(task_id="a", bash_command="true") >> BashOperator(task_id="b", bash_command="true")',
        config__airflow_local_settings="import os\ndef task_instance_mutation_hook(task_instance): os._exit(3)",
    )
    assert ended.states == {"a": "failed", "b": "upstream_failed"} and ended["a"].reason.why == Why.COULD_NOT_START
    assert "`task_instance_mutation_hook` gave no answer: its process exited with code 3" in ended["a"].reason.detail


def test_the_hook_starts_from_the_values_of_a_handwritten_spec(world):
    folder = world.folder / "handwritten"
    (folder / "config").mkdir(parents=True)
    hook = "def task_instance_mutation_hook(task_instance): task_instance.queue = f'of_{task_instance.pool_slots}'"
    (folder / "config" / "airflow_local_settings.py").write_text(hook)
    task = {"task_id": "t", "type": "bash", "command": "true", "pool_slots": 3}
    spec = {"schema_version": "1.0", "dag_id": "handwritten", "tasks": [task]}
    (folder / "dag.json").write_text(json.dumps(spec | {"about": {"policies": ["task_instance_mutation_hook"]}}))
    mutation = world.run_loaded(world.wait(load_dag(folder / "dag.json", None, world.runtime)))["t"].mutation
    assert (mutation.queue, mutation.pool_slots) == ("of_3", 3)
