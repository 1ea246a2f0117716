"""`verdag check` on a folder of ordinary DAG files, against importing each in a new interpreter.

Prints the seconds and their ratio as JSON, and exits with 1 unless the ratio is under a tenth.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 0.1
SOURCE = """
from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup, task

defaults = dict(owner="data", retries=2, retry_delay=timedelta(minutes=1))

with DAG("pipeline_{index}", schedule="{minute} 3 * * *", start_date=datetime(2025, 1, 1), default_args=defaults):

    @task
    def list_tables():
        return ["orders", "customers"]

    @task
    def load(table):
        return len(table)

    @task.branch
    def route(sizes):
        return "reports" if sum(sizes) else "nothing_new"

    with TaskGroup("reports") as reports:
        for region in ("north", "south", "east", "west"):
            BashOperator(task_id=region, bash_command="echo {{{{ ds }}}}")

    done = EmptyOperator(task_id="done", trigger_rule="none_failed_min_one_success")
    route(load.expand(table=list_tables())) >> [reports, EmptyOperator(task_id="nothing_new")] >> done
"""


def timed(command, environ):
    began = time.perf_counter()
    output = subprocess.run(command, env=environ, stdout=subprocess.PIPE, check=True).stdout
    return output, time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--sample", type=int, default=10, help="import this many one by one, and scale up")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dags = Path(folder, "dags")
        dags.mkdir()
        files = [dags / f"pipeline_{index}.py" for index in range(options.files)]
        for index, file in enumerate(files):
            file.write_text(SOURCE.format(index=index, minute=index % 60))
        homes = {"VERDAG_HOME": f"{folder}/verdag", "AIRFLOW_HOME": f"{folder}/airflow"}
        environ = os.environ | homes | {"AIRFLOW__CORE__LOAD_EXAMPLES": "False"}

        # Half before and half after, so that a change in the machine's load falls on both sides.
        sample = files[: options.sample]
        imports = [timed([sys.executable, file], environ) for file in sample[::2]]
        output, wall = timed([sys.executable, "-m", "verdag", "check", dags, "--json"], environ)
        imports += [timed([sys.executable, file], environ) for file in sample[1::2]]

    assert sum(dag["can_run"] for dag in json.loads(output)["dags"]) == options.files
    one_by_one = sum(seconds for _, seconds in imports) / len(imports) * options.files
    figures = {"check_s": wall, "one_by_one_s": one_by_one, "ratio": wall / one_by_one}
    print(json.dumps({"files": options.files} | {name: round(value, 3) for name, value in figures.items()}))
    return int(figures["ratio"] >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
