"""The watcher pattern of Airflow's best-practices page. No run of this DAG is green over a failure."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task

with DAG("watched", schedule=None) as dag:

    @task(trigger_rule="one_failed", retries=0)
    def watcher():
        raise RuntimeError("a task failed")

    load = BashOperator(task_id="load", bash_command="test -e /no/such/feed")
    load >> BashOperator(task_id="tidy", bash_command="true", trigger_rule="all_done")
    list(dag.tasks) >> watcher()
