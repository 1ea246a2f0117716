"""Are the list of false greens and the UI's warnings fast on a long history?

The requests go to a database with 100,000 runs, in this process. Run it from the repository's root:
python -m benchmarks.false_greens [--postgres] [--one-in N]
"""

import argparse
import contextlib
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import insert, literal, select, update

from benchmarks.api_scale import fill
from tests.support.api import client_for
from tests.support.postgres import Postgres
from verdag.engine.store.database import Store
from verdag.engine.store.tables.acknowledgements import acknowledgement
from verdag.engine.store.tables.runs import dag_run, verdict
from verdag.settings import load_settings

RUNS, DAGS = 100_000, 100
DAYS = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=day) for day in range(RUNS // DAGS)]
RUN_IDS = [f"scheduled__{day.isoformat()}" for day in DAYS]
LIST = "/verdag/v1/falseGreens"
SHOWN_DAGS = [f"filler_{number}" for number in range(50)]
SHOWN_RUNS = [[dag_id, run_id] for dag_id in SHOWN_DAGS for run_id in RUN_IDS[-14:]]
MARKS = {"dag_ids": SHOWN_DAGS, "dag_runs": SHOWN_RUNS, "since": DAYS[-7].isoformat()}
REQUESTS = {
    "a run's warning": {"url": LIST, "params": {"dag_id": "filler_0", "run_id": RUN_IDS[0]}},
    "the home page's alert": {"url": LIST, "params": {"acknowledged": False, "end_date_gte": DAYS[-7], "limit": 3}},
    "the marks for 50 DAGs": {"method": "POST", "url": "/verdag/ui/marks", "json": MARKS},
    "a page of runs": {"url": LIST, "params": {"limit": 25}},
    "a search that finds nothing": {"url": LIST, "params": {"search": "absent"}},
    "by DAG": {"url": f"{LIST}/groups", "params": {"limit": 25}},
    "by cause": {"url": f"{LIST}/groups", "params": {"limit": 25, "group_by": "cause"}},
}


def judge(store, one_in):
    """Every run gets a verdict, and half of the false greens are acknowledged."""
    with store.write() as tx:
        tx.execute(update(dag_run).where(dag_run.c.key % one_in == 0).values(decision="REPAIR"))
        rows = [
            {"run_key": key, "run_state": "success", "decision": decision, "created_at": DAYS[0]}
            | {"reasons": [f"`t{key % 7}` failed: it raised OSError: row {key}.", "The run is green. " * 10]}
            for key, decision in tx.execute(select(dag_run.c.key, dag_run.c.decision))
        ]
        tx.execute(insert(verdict), rows)
        seen = select(verdict.c.run_key, verdict.c.key, literal("Seen."), verdict.c.created_at)
        seen = seen.where(verdict.c.run_key % (2 * one_in) == 0)
        tx.execute(insert(acknowledgement).from_select(["run_key", "verdict_key", "note", "created_at"], seen))
        if not store.is_sqlite:  # as autovacuum would have by now
            tx.exec_driver_sql("ANALYZE")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-in", type=int, default=11, help="how many runs there are for each false green")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    # With SQLite all the work is in this process, and CPU time does not suffer from a busy machine.
    clock = time.perf_counter if options.postgres else time.process_time
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(Postgres(durable=False)).new_database() if options.postgres else None
        store = stack.enter_context(Store.open(load_settings({}, home=home, database_url=url)))
        fill(store, DAGS, len(DAYS))
        judge(store, options.one_in)
        client = stack.enter_context(client_for(store))

        def milliseconds(request):
            began = clock()
            client.request(**{"method": "GET", **request}).raise_for_status()
            return (clock() - began) * 1000

        for name, request in REQUESTS.items():
            milliseconds(request)
            print(f"{name:30} {statistics.median(milliseconds(request) for _ in range(3)):7.0f} ms", flush=True)


if __name__ == "__main__":
    main()
