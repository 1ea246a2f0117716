"""DAGs for `verdag prove --airflow-url`, each with something that a server shows or hides."""

from datetime import datetime

import airflow

if airflow.__version__.startswith("2."):
    from airflow import DAG
    from airflow.decorators import task, task_group
    from airflow.exceptions import AirflowSkipException
    from airflow.operators.branch import BaseBranchOperator
    from airflow.operators.empty import EmptyOperator
else:
    from airflow.exceptions import AirflowSkipException
    from airflow.providers.standard.operators.branch import BaseBranchOperator
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import DAG, task, task_group

EACH = {"schedule": None, "default_args": {"start_date": datetime(2024, 1, 1)}}  # noqa: DTZ001


class Router(BaseBranchOperator):
    def choose_branch(self, context):
        return "left"


@task
def work(item=None):
    return [item]


@task
def load(dag_run=None):
    if dag_run.conf.get("fail"):
        raise ValueError("fails on purpose")


@task
def poll():
    raise AirflowSkipException("nothing new")


with DAG("deployed_liar", **EACH):
    load() >> EmptyOperator(task_id="end", trigger_rule="all_done")

with DAG("deployed_skipper", **EACH):
    [poll(), work()] >> EmptyOperator(task_id="end")

with DAG("deployed_router", **EACH):
    Router(task_id="route") >> [EmptyOperator(task_id="left"), EmptyOperator(task_id="right")]

with DAG("deployed_shapes", **EACH):

    @task_group
    def each(item):
        work.override(task_id="first")(item) >> work.override(task_id="second")()

    create, items = work.override(task_id="create")(), work.override(task_id="items")()
    create >> items
    each.expand(item=items) >> work.override(task_id="drop")().as_teardown(setups=create)

with DAG("deployed_branches", **EACH):

    @task.branch
    def choose():
        return "left"

    @task.short_circuit
    def guard():
        return True

    guard() >> choose() >> [work.override(task_id="left")(), work.override(task_id="right").expand(item=[1, 2])]
