"""Importing: 3,000 calls of one `@task` in a row, which the SDK has to number."""

from airflow.sdk import DAG, task


@task
def step(value):
    return value + 1


with DAG("numbered", schedule=None):
    value = 0
    for _ in range(3000):
        value = step(value)
