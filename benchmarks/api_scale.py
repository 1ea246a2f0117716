"""Do the REST API's lists slow down as history grows?

The same requests go to a small database and to one with a million task instances, in this process. Run it from the
repository's root: python -m benchmarks.api_scale [--postgres]
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.scale import TASKS, add_history, count
from tests.support.api import client_for
from tests.support.engine import Engine
from tests.support.postgres import Postgres
from tests.support.specs import dag, task
from verdag.engine.store.database import Store
from verdag.engine.store.tables.runs import task_instance
from verdag.settings import load_settings

RUN = "/dags/filler_0/dagRuns/scheduled__2020-01-01T00:00:00+00:00"
EVERY = "/dags/~/dagRuns/~/taskInstances"
REQUESTS = {
    "DAGs, by their last run": "/dags?order_by=last_run_start_date",
    "one DAG's runs": "/dags/filler_0/dagRuns?order_by=-run_after&limit=2",
    "one run": RUN,
    "one run's instances": f"{RUN}/taskInstances",
    "pools": "/pools",
    "all runs, newest first, by cursor": "/dags/~/dagRuns?order_by=-run_after&cursor=",
    "one DAG's instances, by cursor": "/dags/filler_0/dagRuns/~/taskInstances?order_by=-id&cursor=&limit=10",
    "all instances, by cursor": f"{EVERY}?order_by=-id&cursor=",
    "all instances, by offset": EVERY,
    "all running instances": f"{EVERY}?order_by=-id&cursor=&state=running",
    "all failed instances": f"{EVERY}?order_by=-id&cursor=&state=failed",
    "all instances, by start date": f"{EVERY}?order_by=-start_date&cursor=",
}


def fill(store, dags, runs_each):
    engine = Engine(store)
    for number in range(dags):
        engine.register(dag(*(task(f"t{n}") for n in range(TASKS)), dag_id=f"filler_{number}"))
    engine.lease.close()
    add_history(store, runs_each)
    if not store.is_sqlite:  # as autovacuum would have by now
        with store.write() as tx:
            tx.exec_driver_sql("ANALYZE")


def milliseconds(client, path, clock):
    def once():
        began = clock()
        client.get(f"/api/v2{path}").raise_for_status()
        return (clock() - began) * 1000

    once()
    return statistics.median(once() for _ in range(3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dags", type=int, default=1000)
    parser.add_argument("--instances", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    # With SQLite all the work is in this process, and CPU time does not suffer from a busy machine.
    clock = time.perf_counter if options.postgres else time.process_time
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres(durable=False)) if options.postgres else None
        clients = []
        for dags, runs_each in ((50, 2), (options.dags, options.instances // options.dags // TASKS)):
            settings = load_settings(
                {}, home=folder / str(len(clients)), database_url=postgres and postgres.new_database()
            )
            store = stack.enter_context(Store.open(settings))
            fill(store, dags, runs_each)
            clients.append(stack.enter_context(client_for(store)))
            print(f"{count(store, task_instance):,} instances in {dags:,} DAGs")
        for name, path in REQUESTS.items():
            small, large = (milliseconds(client, path, clock) for client in clients)
            print(f"{name:36} {small:7.1f} ms {large:7.1f} ms {large / small:6.1f}x", flush=True)


if __name__ == "__main__":
    main()
