"""For `make chaos`: a branch, a mapped task and a cleanup leaf, whose tasks write down each start and end."""

import time
from datetime import timedelta
from pathlib import Path

from airflow.sdk import DAG, get_current_context, task


def work():
    context = get_current_context()
    ti, conf = context["ti"], context["dag_run"].conf
    label = ti.task_id + (f"[{ti.map_index}]" if ti.map_index >= 0 else "")

    def note(event):
        with Path(conf["ledger"], ti.run_id).open("a") as ledger:
            ledger.write(f"{event} {label}\n")

    note("start")
    time.sleep(0.1)
    if conf["breaks"] == ti.task_id:
        raise RuntimeError("fails on purpose")
    note("end")
    return conf


with DAG("witness", schedule=None, default_args={"retries": 3, "retry_delay": timedelta(seconds=0.2)}):

    @task
    def keys():
        work()
        return [1, 2, 3]

    @task
    def shard(key):
        work()
        return key

    @task.branch
    def choose(shards):
        assert list(shards) == [1, 2, 3]
        return work()["side"]

    @task
    def step():
        work()

    sides = [step.override(task_id=side)() for side in ("left", "right")]
    publish = step.override(task_id="publish", trigger_rule="none_failed_min_one_success")()
    choose(shard.expand(key=keys())) >> sides >> publish >> step.override(task_id="cleanup", trigger_rule="all_done")()
