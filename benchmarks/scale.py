"""Does a server slow down as its database grows, and what does it cost while idle?

Two real servers run side by side on SQLite: one with a single DAG, and one with many scheduled DAGs, a file
for each, and a long history. Triggers go to each in turn, and the time is from just before the trigger to the
first line of its task. Run it from the repository's root: python -m benchmarks.scale
"""

import argparse
import statistics
import tempfile
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from sqlalchemy import func, insert, select, update

from tests.support.server import Server
from verdag.core.model.reasons import Reason, Why
from verdag.engine import operations
from verdag.engine.store.tables.dags import dag, dag_file
from verdag.engine.store.tables.runs import dag_run, task_instance

TASKS = 10
PROBE = """
import time
from pathlib import Path
from airflow.sdk import DAG, task

with DAG("probe", is_paused_upon_creation=False):
    @task
    def first(dag_run=None):
        began = time.time()
        Path(dag_run.conf["path"]).write_text(str(began))

    first()
"""
FILLER = """
from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain

with DAG("{name}", schedule="@daily", start_date=datetime(2100, 1, 1), is_paused_upon_creation=False):
    chain(*[BashOperator(task_id=f"t{{number}}", bash_command="true") for number in range({tasks})])
"""


def server_in(folder, fillers):
    (folder / "dags").mkdir(parents=True)
    (folder / "dags/probe.py").write_text(PROBE)
    for name in (f"filler_{number}" for number in range(fillers)):
        (folder / f"dags/{name}.py").write_text(FILLER.format(name=name, tasks=TASKS))
    return Server(folder / "dags", home=folder / "home")


def count(store, table):
    with store.read() as tx:
        return tx.scalar(select(func.count()).select_from(table))


def add_history(store, runs_each):
    with store.read() as tx:
        fillers = tx.execute(select(dag.c.dag_id, dag.c.version_key).where(dag.c.dag_id != "probe")).all()
    for day in range(runs_each):
        when = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=day)
        times = {"start_date": when, "end_date": when, "updated_at": when, "state": "success"}
        run = {"run_id": f"scheduled__{when.isoformat()}", "logical_date": when, "run_after": when, "conf": {}}
        run |= {"run_type": "scheduled", "triggered_by": "timetable", "state_policy": "leaves", "decision": "ACCEPT"}
        run |= {"standalone": False, "timed_out": False, "clear_number": 0, "revision": 1}
        instance = {"map_index": -1, "try_number": 1, "max_tries": 0, "reason": Reason(Why.SUCCEEDED)}
        instance |= {"pool": "default_pool", "pool_slots": 1, "queue": "default"}
        with store.write(durable=False) as tx:
            rows = [{**run, **times, "uid": uuid.uuid4().hex, **filler._asdict()} for filler in fillers]
            keys = tx.scalars(insert(dag_run).returning(dag_run.c.key), rows).all()
            rows = [{**instance, **times, "run_key": key, "task_id": f"t{n}"} for key in keys for n in range(TASKS)]
            tx.execute(insert(task_instance), rows)


def trigger_to_task(server, store, path):
    asked = time.time()
    with operations.begin(store, "benchmark") as op:
        operations.trigger(op, "probe", operations.RunRequest(conf={"path": str(path)}))
    began = float(server.wait_for(lambda: path.exists() and path.read_text()))
    server.wait_for_runs("probe")
    return began - asked


def family(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(server):
    return sum(sum(process.cpu_times()[:4]) for process in family(server))


def memory(server):
    return f"{sum(process.memory_full_info().pss for process in family(server)) / 1e6:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dags", type=int, default=1_000)
    parser.add_argument("--instances", type=int, default=1_000_000)
    parser.add_argument("--triggers", type=int, default=40)
    parser.add_argument("--idle", type=float, default=240, help="seconds")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        server_in(Path(scratch, "empty"), 0) as empty,
        server_in(Path(scratch, "full"), options.dags) as full,
        empty.store() as empty_store,
        full.store() as full_store,
    ):
        empty.wait_for_dags("probe")
        while count(full_store, dag) <= options.dags:
            assert full.process.poll() is None, full.log
            time.sleep(1)
        print(f"Taking in the folder cost {cpu_seconds(full):.0f} s of CPU")
        add_history(full_store, options.instances // (options.dags * TASKS))
        print(f"{count(full_store, dag):,} DAGs, {count(full_store, task_instance):,} task instances")

        servers = {"empty": (empty, empty_store), "full": (full, full_store)}
        delays = {name: [] for name in servers}
        for turn in range(options.triggers + 1):
            for name, (server, store) in servers.items():
                delays[name].append(trigger_to_task(server, store, Path(scratch, f"{name}-{turn}")) * 1000)
        medians = {}
        for name, (cold, *warm) in delays.items():
            low, medians[name], high = statistics.quantiles(warm)
            print(f"Trigger to task, {name}: {medians[name]:.1f} ms ({low:.1f} to {high:.1f}); the first {cold:.0f} ms")
        print(f"Ratio: {medians['full'] / medians['empty']:.2f}")

        with full_store.write() as tx:  # so that the rota of imports is under way, as it is after the first hour
            tx.execute(update(dag_file).values(compiled_at=datetime(2020, 1, 1, tzinfo=UTC)))
        before = {name: cpu_seconds(server) for name, (server, _) in servers.items()}
        time.sleep(options.idle)
        for name, (server, _) in servers.items():
            share = (cpu_seconds(server) - before[name]) / options.idle
            print(f"Idle, {name}: {share:.2%} of a core, {memory(server)} (PSS) in {len(family(server))} processes")


if __name__ == "__main__":
    main()
