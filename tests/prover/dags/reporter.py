"""A reporter that exists to run after failures."""

from airflow.sdk import DAG, task

with DAG("reporter", schedule=None):

    @task
    def copy():
        return []

    @task(trigger_rule="all_done")
    def report(result):
        if result is None:
            raise RuntimeError("copy failed")

    report(copy())
