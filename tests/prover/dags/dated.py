"""The leaf's `end_date` has passed, so it is skipped, and the run is green over a failed `load`."""

from datetime import UTC, datetime

from airflow.sdk import DAG, task

with DAG("dated", schedule=None, start_date=datetime(2024, 1, 1, tzinfo=UTC)):

    @task
    def load():
        raise ValueError("bad feed")

    @task(end_date=datetime(2025, 1, 1, tzinfo=UTC))
    def legacy_export():
        pass

    load() >> legacy_export()
