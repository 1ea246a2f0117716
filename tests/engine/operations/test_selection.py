import random

from tests.support.operating import in_airflow
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout, GroupAbout, TaskAbout
from verdag.core.planner.graph import Graph
from verdag.engine.operations import TaskSelection, selection, tasks_in_group

AIRFLOWS_SELECTION = """
from airflow.sdk import DAG, BaseOperator
from airflow.serialization.serialized_objects import DagSerialization
result = []
for tasks, asked in data:
    with DAG("dag") as dag:
        for name, parents, role in tasks:
            operator = BaseOperator(task_id=name)
            operator.is_setup, operator.is_teardown = role == "setup", role == "teardown"
            operator.set_upstream([dag.get_task(parent) for parent in parents])
    dag = DagSerialization.deserialize_dag(DagSerialization.serialize_dag(dag))
    for name, up, down in asked:
        relatives = dag.partial_subset([name], include_upstream=up, include_downstream=down).task_ids
        result.append(sorted(dag.partial_subset(relatives, include_upstream=False).task_ids))
"""


def random_case(rng):
    tasks = []
    for number in range(7):
        parents = [name for name, _, _ in tasks if rng.random() < 0.35]
        roles = {name: role for name, _, role in tasks}
        role = rng.choice([None, None, "setup", "teardown"])
        tasks.append((f"t{number}", parents, role if role != "teardown" or None in map(roles.get, parents) else None))
    return tasks, [(name, rng.random() < 0.3, rng.random() < 0.4) for name, _, _ in tasks]


def test_a_clear_takes_the_setups_and_teardowns_that_airflow_takes(tmp_path):
    cases = [random_case(random.Random(seed)) for seed in range(40)]
    ours = []
    for tasks, asked in cases:
        rules = {"teardown": "all_done_setup_success"}
        graph = Graph(
            dag(*(task(name, *up, role=role, rule=rules.get(role, "all_success")) for name, up, role in tasks))
        )
        ours += [sorted(selection.to_clear(graph, TaskSelection([name], up, down)).whole) for name, up, down in asked]
    assert ours == in_airflow(AIRFLOWS_SELECTION, cases, tmp_path)


def test_a_group_holds_the_tasks_of_the_groups_inside_it():
    about = DagAbout(
        groups={"outer": GroupAbout(), "inner": GroupAbout(parent_id="outer")},
        tasks={"a": TaskAbout(group_id="outer"), "b": TaskAbout(group_id="inner")},
    )
    spec = dag(task("a"), task("b"), task("c"), about=about)
    assert (tasks_in_group(spec, "outer"), tasks_in_group(spec, "inner")) == (["a", "b"], ["b"])
