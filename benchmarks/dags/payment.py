"""For `make chaos`: tasks that have no retries, one of which is long, and asks and logs as it goes."""

import time
from pathlib import Path

from airflow.sdk import DAG, Variable, task


def note(event, ti, dag_run):
    with Path(dag_run.conf["ledger"], ti.run_id).open("a") as ledger:
        ledger.write(f"{event} {ti.task_id}\n")


with DAG("payment", schedule=None):

    @task(executor_config={"resources": {"requests": {"cpu": "100m"}}})  # on Kubernetes, a pod of its own
    def pay(ti=None, dag_run=None):
        note("start", ti, dag_run)
        for second in range(dag_run.conf["seconds"]):
            print(f"second {second}.")
            assert Variable.get("currency") == "EUR"
            ti.xcom_push("progress", second)
            time.sleep(1)
        note("end", ti, dag_run)
        return ti.run_id

    @task
    def receipt(paid, ti=None, dag_run=None):
        note("start", ti, dag_run)
        assert paid == ti.run_id
        note("end", ti, dag_run)

    receipt(pay())
