"""Each task writes its process id to a journal, and `held` goes on until the test lets it end."""

import fcntl
import os
import time
from datetime import UTC, datetime
from pathlib import Path

from airflow.sdk import DAG, task

FOLDER = Path(os.environ["JOURNAL"])


def note(run_id, name):
    with (FOLDER / run_id).open("a") as journal:
        print(name, os.getpid(), file=journal)


@task
def step(ti=None):
    note(ti.run_id, ti.task_id)


@task
def held(run_id=None):
    with (FOLDER / f"{run_id}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails beside an earlier attempt that still runs
        note(run_id, "held")
        while not (FOLDER / f"{run_id}.go").exists():
            time.sleep(0.05)
    return "a result to store"


with DAG("chain", is_paused_upon_creation=False):
    step.override(task_id="first")() >> held() >> step.override(task_id="last")()

START, END = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 30, tzinfo=UTC)
with DAG("month", schedule="@daily", start_date=START, end_date=END, catchup=True, max_active_runs=2):
    step.override(task_id="first")() >> step.override(task_id="last")()
