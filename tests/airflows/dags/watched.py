"""Goes green over a failed `load`, until the file that the run's conf names is there."""

from pathlib import Path

import pendulum

try:
    from airflow.providers.standard.operators.empty import EmptyOperator
    from airflow.sdk import DAG, task
except ImportError:
    from airflow import DAG
    from airflow.decorators import task
    from airflow.operators.empty import EmptyOperator

with DAG("watched", schedule=None, start_date=pendulum.datetime(2020, 1, 1)):

    @task
    def load(dag_run=None):
        Path(dag_run.conf["needs"]).stat()

    load() >> EmptyOperator(task_id="cleanup", trigger_rule="all_done")
