"""Keeps runs going, and holds what their tasks wrote down against the database."""

import threading
import time
import uuid
from collections import Counter
from contextlib import suppress

import httpx

from benchmarks.driving import logged_in
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.reasons import Why
from verdag.engine.store import instances, runs

RUNS_AT_ONCE = {"witness": 3, "payment": 3}
KILLED = {Why.PROCESS_DIED, Why.NO_HEARTBEAT, Why.INTERRUPTED, Why.EVICTED}


class Load(threading.Thread):
    """It remembers each run that was acknowledged, and each task that was seen to succeed."""

    def __init__(self, server, store, ledger, rng):
        super().__init__(daemon=True)
        self.client, self.store, self.ledger, self.rng = logged_in(server.url, server.password), store, ledger, rng
        self.client.timeout = 10
        self.runs, self.going = {}, set()
        self.starts_when_finished = {}
        self.triggering = True

    def run(self):
        while self.triggering or self.going:
            with suppress(httpx.TransportError, StoreUnavailable):
                for run_id in list(self.going):
                    self.observe(run_id)
                going = Counter(self.runs[run_id][0] for run_id in self.going)
                for dag_id, wanted in RUNS_AT_ONCE.items():
                    if self.triggering and going[dag_id] < wanted:
                        self.trigger(dag_id)
            time.sleep(0.3)

    def trigger(self, dag_id):
        side = self.rng.choice(["left", "right"])
        breaks = self.rng.choice([None, None, None, side]) if dag_id == "witness" else None
        conf = {"ledger": str(self.ledger), "side": side, "breaks": breaks, "seconds": self.rng.randint(5, 20)}
        run_id = uuid.uuid4().hex
        body = {"dag_run_id": run_id, "logical_date": None, "conf": conf}
        if self.client.post(f"/dags/{dag_id}/dagRuns", json=body).is_success:
            self.runs[run_id] = dag_id, conf
            self.going.add(run_id)

    def read(self, run_id):
        with self.store.read() as tx:
            run = runs.find_run(tx, self.runs[run_id][0], run_id)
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

    def written(self):
        return sum(path.stat().st_size for path in self.ledger.iterdir())

    def failed_tries(self, run_id):
        """Those that did not fail on purpose."""
        run, rows = self.read(run_id)
        with self.store.read() as tx:
            tries = [each for row in rows for each in (*instances.read_tries(tx, run.key, *row.key), row)]
        return [each for each in tries if each.state == "failed" and "on purpose" not in (each.reason.detail or "")]

    def errors(self, *, kills_tasks):
        """What went wrong. Unless some fault `kills_tasks`, no task may lose a try."""
        for (run_id, label), starts in self.starts_when_finished.items():
            if self.notes(run_id)["start", label] != starts:
                yield f"{run_id}: {label} ran again after it had finished"
        for run_id in self.runs:
            yield from (f"{run_id}: {error}" for error in self._errors_of(run_id, kills_tasks))

    def _errors_of(self, run_id, kills_tasks):
        (dag_id, conf), (run, rows), notes = self.runs[run_id], self.read(run_id), self.notes(run_id)
        if run is None or not run.decision:
            yield f"it {'hangs' if run else 'is lost'}: {[(row.label, row.state.value) for row in rows]}"
            return
        retries = 3 if dag_id == "witness" else 0
        for row in rows:
            if (starts := notes["start", row.label]) > min(row.try_number, retries + 1):
                yield f"{row.label}, which has {retries} retries, began {starts} times in {row.try_number} tries"
        lost = self.failed_tries(run_id)
        for each in lost:
            if not kills_tasks or each.reason.why not in KILLED:
                yield f"{each.label} lost try {each.try_number}: {each.reason} {each.error or ''}"
        needed = ["keys", "shard[0]", "shard[1]", "shard[2]", "choose", conf["side"], "publish", "cleanup"]
        if run.decision == "ACCEPT":
            if not all(notes["end", label] for label in (needed if dag_id == "witness" else ["pay", "receipt"])):
                yield "it was accepted without all its work"
        elif not conf["breaks"] and not any(each.try_number > retries for each in lost):
            yield f"it is healthy and got {run.decision}, though no task lost every try"
        if notes["start", "right" if conf["side"] == "left" else "left"]:
            yield "the side that was not chosen ran"
