"""Mapping over a large result: 100 records of 500 fields each."""

from airflow.sdk import DAG, task


@task
def records():
    return [{f"field_{field}": number for field in range(500)} for number in range(100)]


@task
def load(record):
    assert len(record) == 500


with DAG("long_list", schedule=None):
    load.expand(record=records())
