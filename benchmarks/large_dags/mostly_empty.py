"""The cost of a task in a large DAG: 50 tasks in a row, beside 1,000 that need no process."""

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, task


@task
def step(value):
    return value + 1


with DAG("mostly_empty", schedule=None):
    value = 0
    for index in range(50):
        value = step.override(task_id=f"step_{index}")(value)
    for index in range(1000):
        EmptyOperator(task_id=f"empty_{index}")
