"""Tasks that note what they do in the folder `conf["folder"]`, and wait there for the file `go`."""

import os
import time
from datetime import timedelta
from pathlib import Path

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.time_delta import WaitSensor
from airflow.sdk import DAG, BaseOperator, Variable, task


def note(dag_run, line):
    with Path(dag_run.conf["folder"], "notes").open("a") as notes:
        print(line, file=notes)


def wait(dag_run):
    while not Path(dag_run.conf["folder"], "go").exists():
        time.sleep(0.1)


class Held(BaseOperator):
    def execute(self, context):
        self.run, self.number = context["dag_run"], context["ti"].try_number
        print(f"try {self.number} waits")
        note(self.run, f"began {self.number}")
        wait(self.run)
        note(self.run, f"ended {self.number}")
        return self.number

    def on_kill(self):
        time.sleep(1)
        note(self.run, f"stopped {self.number}")


with DAG("held"):

    @task
    def after(number, dag_run=None):
        note(dag_run, f"after {number}")

    after(Held(task_id="held", retries=1, retry_delay=timedelta(0)).output)

with DAG("quick"):

    @task
    def once(index, dag_run=None):
        note(dag_run, f"{dag_run.run_id} {index}")

    once.expand(index=[0, 1, 2])

with DAG("pushing"):

    @task(retries=1, retry_delay=timedelta(0))
    def push(ti=None):
        ti.xcom_push("rows", ti.try_number)
        assert ti.try_number == 2

    push()

with DAG("routed"):

    def call_back(context):
        note(context["dag_run"], f"called back with {Variable.get('greeting')}")

    @task(queue="gpu", on_success_callback=call_back)
    def on_gpu():
        print("variables:", sorted(name for name in os.environ if name.startswith("VERDAG_")))
        return os.environ["WORKER"]

    on_gpu()

with DAG("deferring"):
    WaitSensor(task_id="wait", time_to_wait=timedelta(seconds=1), deferrable=True, retries=0)

with DAG("branching"):

    @task
    def data():
        return [1, 2]

    @task.branch
    def choose(values):
        return "left" if values == [1, 2] else "right"

    @task
    def pause(dag_run=None):
        wait(dag_run)

    @task
    def read(values):
        print(values)

    values, paused = data(), pause()
    left, right = EmptyOperator(task_id="left"), EmptyOperator(task_id="right")
    choice = choose(values)
    choice >> [left, right]
    paused >> [left, right, read(values)]
