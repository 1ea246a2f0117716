from datetime import datetime, timedelta

import airflow

from verdag.sensors import AcceptedRunSensor

if airflow.__version__.startswith("2."):
    from airflow import DAG
    from airflow.decorators import task
    from airflow.operators.empty import EmptyOperator
else:
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import DAG, task

EACH = {"schedule": None, "start_date": datetime(2024, 1, 1), "tags": ["graph_revision:v1"]}  # noqa: DTZ001
MODES = {"poke": {}, "reschedule": {"mode": "reschedule"}, "deferrable": {"deferrable": True}}
CONTRACT = {"dag_id": "sensed_sound", "graph_revision": "v1", "task_inventory": ["load"], "required_success": ["load"]}

with DAG("sensed_sound", **EACH):
    EmptyOperator(task_id="load")

with DAG("sensed_false_green", **EACH):

    @task
    def load():
        raise ValueError("fails on purpose")

    load() >> EmptyOperator(task_id="tidy", trigger_rule="all_done")

with DAG("sensing", default_args={"conn_id": "sensed", "retries": 1, "poke_interval": 3}, **EACH):
    for name, mode in MODES.items():
        AcceptedRunSensor(task_id=f"accept_{name}", external_dag_id="sensed_sound", contract=CONTRACT, **mode)
        AcceptedRunSensor(
            task_id=f"refuse_{name}", external_dag_id="sensed_false_green", execution_delta=timedelta(days=1), **mode
        )
    AcceptedRunSensor(
        task_id="time_out", external_dag_id="sensed_sound", external_run_id="no_{{ ds }}", timeout=12, deferrable=True
    )
