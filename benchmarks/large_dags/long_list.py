"""Mapping over a large result: 100 records of 50 fields each."""

from airflow.sdk import DAG, task


@task
def records():
    return [{f"field_{field}": number for field in range(50)} for number in range(100)]


@task
def load(record):
    assert len(record) == 50


with DAG("long_list", schedule=None):
    load.expand(record=records())
