"""For the gate: a scheduled run of over 100 instances, and DAGs on which to try marks and a repair."""

try:
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import DAG, task
except ImportError:  # Airflow 2
    from airflow import DAG
    from airflow.decorators import task
    from airflow.operators.empty import EmptyOperator
from pendulum import datetime


@task
def load(part, dag_run=None, ti=None):
    if dag_run.conf.get("fail") == part and not (dag_run.conf.get("once") and ti.try_number > 1):
        raise RuntimeError("fails on purpose")


with DAG("gate_wide", schedule="@once", start_date=datetime(2026, 1, 1), tags=["graph_revision:v1"]):
    for number in range(130):
        EmptyOperator(task_id=f"step_{number:03}")
    load.expand(part=[0, 1])

with DAG("gate_marks", schedule=None, start_date=datetime(2026, 1, 1), tags=["graph_revision:v1"]):
    (
        load.expand(part=[0, 1])
        >> EmptyOperator(task_id="publish")
        >> EmptyOperator(task_id="end", trigger_rule="all_done")
    )

with DAG("gate_repair", schedule=None, start_date=datetime(2026, 1, 1), tags=["graph_revision:v1"]):
    load.override(task_id="extract")(part=0) >> load(part=1) >> EmptyOperator(task_id="end", trigger_rule="all_done")
