"""The real work has all_done. As a teardown, its own failure would no longer count."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import ShortCircuitOperator
from airflow.sdk import DAG

with DAG("guarded", schedule=None):
    guard = ShortCircuitOperator(task_id="guard", python_callable=lambda: True)
    guard >> BashOperator(task_id="work", bash_command="true", trigger_rule="all_done")
