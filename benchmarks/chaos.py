"""python -m benchmarks.chaos [KILLS] [SEED]: kill -9 under load, half with local tasks and half on Celery.

Only processes that this script started are killed. What the tasks wrote down is then held against the database.
"""

import random
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil

from benchmarks.driving import family, logged_in
from tests.support.celery import celery_server
from tests.support.postgres import Postgres
from tests.support.server import Server
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.reasons import Why
from verdag.engine.scheduler.outcomes import MOST_PLACEMENTS
from verdag.engine.store import instances, runs

DAGS = Path(__file__).parent / "dags"
RUNS_AT_ONCE = 6
SETTLING_SECONDS = 600
KILLED = {Why.PROCESS_DIED, Why.NO_HEARTBEAT, Why.INTERRUPTED, Why.NEVER_STARTED, Why.COULD_NOT_START}
QUICK = {"VERDAG_HEARTBEAT_TIMEOUT": "8", "VERDAG_QUEUED_TIMEOUT": "15", "VERDAG_PARALLELISM": "8"}


class Load(threading.Thread):
    """Keeps some runs going, and remembers each run that was acknowledged and each task that was seen to succeed."""

    def __init__(self, server, store, ledger, rng):
        super().__init__(daemon=True)
        self.client, self.store, self.ledger, self.rng = logged_in(server.url, server.password), store, ledger, rng
        self.client.timeout = 10
        self.confs, self.going = {}, set()
        self.starts_when_finished = {}
        self.triggering = True

    def run(self):
        while self.triggering or self.going:
            with suppress(httpx.TransportError, StoreUnavailable):
                if self.triggering and len(self.going) < RUNS_AT_ONCE:
                    self.trigger()
                for run_id in list(self.going):
                    self.observe(run_id)
            time.sleep(0.2)

    def trigger(self):
        side = self.rng.choice(["left", "right"])
        conf = {"ledger": str(self.ledger), "side": side, "breaks": self.rng.choice([None, None, None, side])}
        run_id = uuid.uuid4().hex
        body = {"dag_run_id": run_id, "logical_date": None, "conf": conf}
        if self.client.post("/dags/witness/dagRuns", json=body).is_success:
            self.confs[run_id] = conf
            self.going.add(run_id)

    def read(self, run_id):
        with self.store.read() as tx:
            run = runs.find_run(tx, "witness", run_id)
            return run, instances.read_instances(tx, run.key) if run else []

    def observe(self, run_id):
        run, rows = self.read(run_id)
        notes = self.notes(run_id)
        for row in rows:
            if row.state == "success":
                self.starts_when_finished.setdefault((run_id, row.label), notes["start", row.label])
        if run is None or run.decision:
            self.going.discard(run_id)

    def notes(self, run_id):
        path = self.ledger / run_id
        return Counter(tuple(line.split()) for line in path.read_text().splitlines()) if path.exists() else Counter()

    def out_of_tries(self, run_id):
        """The tasks whose every try was ended by a kill, with the reason of each try."""
        run, rows = self.read(run_id)
        for row in rows:
            if row.state == "failed":
                with self.store.read() as tx:
                    tries = [*instances.read_tries(tx, run.key, *row.key), row]
                reasons = {each.try_number: each.reason.why for each in tries}
                spent = row.try_number > row.max_tries or row.placements == MOST_PLACEMENTS
                if spent and KILLED.issuperset(reasons.values()):
                    yield f"{row.label} ({', '.join(reasons.values())})"

    def faults(self):
        for (run_id, label), starts in self.starts_when_finished.items():
            if self.notes(run_id)["start", label] != starts:
                yield f"{run_id}: {label} ran again after it had finished"
        for run_id, conf in self.confs.items():
            (run, rows), notes = self.read(run_id), self.notes(run_id)
            needed = ["keys", "shard[0]", "shard[1]", "shard[2]", "choose", conf["side"], "publish", "cleanup"]
            if run is None or not run.decision:
                yield f"{run_id} {'hangs' if run else 'is lost'}: {[(row.label, row.state.value) for row in rows]}"
            elif run.decision == "ACCEPT" and not all(notes["end", label] for label in needed):
                yield f"{run_id} was accepted without all its work"
            elif run.decision != "ACCEPT" and not conf["breaks"] and not any(self.out_of_tries(run_id)):
                failures = [(row.label, row.try_number, row.reason, row.error) for row in rows if row.state == "failed"]
                yield f"{run_id} is healthy and got {run.decision}, though no task lost every try to a kill: {failures}"
            if notes["start", "right" if conf["side"] == "left" else "left"]:
                yield f"{run_id}: the side that was not chosen ran"


def kill_below(server, seen, rng):
    """One of the processes under the server or a worker: the API, a runtime, a warm parent or a task."""
    tops = [each.process.pid for each in (server, *getattr(server, "workers", ()))]
    while True:
        seen[:] = dict.fromkeys(family(*tops, *(each.pid for each in seen if each.is_running())))  # orphans too
        if below := [member for member in seen if member.pid not in tops]:
            with suppress(psutil.NoSuchProcess):
                return rng.choice(below).kill()
        time.sleep(0.1)


def storm(on_celery, kills, rng):
    with ExitStack() as stack:
        home, ledger = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        postgres = stack.enter_context(Postgres())
        options = {"home": home, "env": {**QUICK, "VERDAG_DATABASE_URL": postgres.url()}}
        server = stack.enter_context(celery_server(DAGS, **options) if on_celery else Server(DAGS, **options))
        server.wait_for_dags("witness")
        server.cli("dags", "unpause", "witness")
        load = Load(server, stack.enter_context(server.store()), ledger, random.Random(rng.random()))
        load.start()
        ways = {"server": server.restart, "PostgreSQL": postgres.crash}
        ways["a process below"] = partial(kill_below, server, [], rng)
        if on_celery:
            ways["worker"] = lambda: rng.choice(server.workers).restart(wait=False)
        killed = Counter(rng.choice([*ways, "a process below"]) for _ in range(kills))
        for victim in rng.sample(list(killed.elements()), kills):
            written = sum(path.stat().st_size for path in ledger.iterdir())
            server.wait_for(lambda: sum(path.stat().st_size for path in ledger.iterdir()) > written, "work to go on")  # noqa: B023
            time.sleep(rng.uniform(0, 0.6))
            ways[victim]()
        load.triggering = False
        load.join(SETTLING_SECONDS)
        faults = list(load.faults())
        exhausted = [task for run_id in load.confs for task in load.out_of_tries(run_id)]
        decisions = Counter(
            (load.confs[run_id]["breaks"] is None, load.read(run_id)[0].decision) for run_id in load.confs
        )
    print(f"{'Celery' if on_celery else 'Local'}: killed {dict(killed)}.")
    print(f"  {len(load.confs)} runs, {len(load.starts_when_finished)} finished tasks, {len(faults)} faults.")
    for (healthy, decision), count in sorted(decisions.items(), key=str):
        print(f"  {count} {'healthy' if healthy else 'broken'} runs: {decision}")
    print(f"  Lost every try to a kill: {'; '.join(exhausted) or 'no task'}.")
    print(*faults, sep="\n", flush=True)
    return faults


def main(kills=200, seed=0):
    rng = random.Random(seed)
    return bool(storm(False, kills // 2, rng) + storm(True, kills // 2, rng))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
