"""guard skips, so publish is skipped; load then fails; the run is green."""

from airflow.sdk import DAG, task

with DAG("skip_lazy_import", schedule=None):

    @task
    def guard():
        from lib_guard import skip_if_nothing_new  # inside the task, as Airflow's best practices advise

        skip_if_nothing_new()

    @task
    def extract():
        pass

    @task
    def load():
        raise ValueError("bad feed")

    @task
    def publish():
        pass

    [guard(), extract() >> load()] >> publish()
