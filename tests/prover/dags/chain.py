"""Six independent exports run one at a time with all_done. One verdict leaf would do."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain, task

with DAG("serial", schedule=None):

    @task
    def settings():
        return {}

    env = settings()
    chain(
        *[BashOperator(task_id=f"export_{i}", bash_command="true", env=env, trigger_rule="all_done") for i in range(6)]
    )
