"""Tasks that write each start to a journal, and go on until the test lets them end."""

import fcntl
import os
import time
from pathlib import Path

from airflow.sdk import DAG, BaseOperator, Variable

FOLDER = Path(os.environ["JOURNAL"])


def note(run_id, name):
    with (FOLDER / run_id).open("a") as journal:
        print(name, os.getpid(), file=journal)


def on_success(context):
    if (run_id := context["run_id"]).startswith("slow_callback"):
        while not (FOLDER / "callback.go").exists():
            time.sleep(0.05)
        Variable.get("receipt")
    note(run_id, "on_success")


class Pay(BaseOperator):
    def execute(self, context):
        self.run_id = context["run_id"]
        with (FOLDER / f"{self.run_id}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails beside an earlier attempt that still runs
            print("before the wait")
            note(self.run_id, "began")
            while not (FOLDER / f"{self.run_id}.go").exists():
                time.sleep(0.05)
            print("after the wait", "x" * 200_000)  # more than a pipe holds
            note(self.run_id, "paid")
            return Variable.get("receipt") if self.run_id.startswith("asks") else None

    def on_kill(self):
        note(self.run_id, "on_kill")


for dag_id, retries in (("once", 0), ("twice", 1)):
    with DAG(dag_id, is_paused_upon_creation=False):
        Pay(
            task_id="pay",
            retries=retries,
            retry_delay=0,
            on_success_callback=on_success,
            on_failure_callback=lambda context: note(context["run_id"], "on_failure"),
        )
