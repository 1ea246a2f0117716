"""Drives a real server through its database, which costs no process."""

import shutil

from tests.support.cli import CONFORMANCE
from tests.support.recordings import expected_runs
from verdag.engine import operations
from verdag.engine.operations.clearing import Clear, clear
from verdag.engine.operations.triggering import RunRequest, trigger
from verdag.engine.store import instances, runs
from verdag.engine.store.dags import find_dag
from verdag.engine.store.logs import log_lines

# A busy machine must not be taken for a dead one.
PATIENT = {"VERDAG_LEASE": "60", "VERDAG_IMPORT_TIMEOUT": "300", "VERDAG_RECOMPILE_INTERVAL": "3600"}
RECORDED = {
    dag_id: {**case, "file": CONFORMANCE / case["file"]}
    for dag_id, case in expected_runs().items()
    if not case["file"].startswith("lab/")
}


def recorded_folder(folder, dag_ids):
    for dag_id in dag_ids:
        shutil.copy(RECORDED[dag_id]["file"], folder)
    return folder


class Driver:
    def __init__(self, server, store):
        self.server, self.store = server, store

    def trigger(self, dag_id, **conf):
        def is_known():
            with self.store.read() as tx:
                return find_dag(tx, dag_id)

        self.server.wait_for(is_known, f"the DAG {dag_id}")
        with operations.begin(self.store, "someone") as op:
            operations.set_paused(op, dag_id, False)
            conf = {name: str(value) for name, value in conf.items()}
            return trigger(op, dag_id, RunRequest(conf=conf, logical_date=op.now))

    def clear(self, run):
        with operations.begin(self.store, "someone") as op:
            clear(op, [run], Clear())

    def instances(self, run):
        with self.store.read() as tx:
            return {each.label: each for each in instances.read_instances(tx, run.key)}

    def states(self, run):
        return {label: each.state.value for label, each in self.instances(run).items()}

    def read(self, run):
        with self.store.read() as tx:
            return runs.read_run(tx, run.key)

    def ended(self, run, deadline=400):
        self.server.wait_for(lambda: self.read(run).decision, f"the end of {run.dag_id}", deadline)
        return self.read(run)

    def until(self, run, label, state, try_number=None):
        def reached():
            instance = self.instances(run)[label]
            return instance.state == state and try_number in (None, instance.try_number) and instance

        return self.server.wait_for(reached, f"{label} to be {state}")

    def log(self, run, task_id, try_number=1):
        return b"\n".join(log_lines(self.store, run.uid, task_id, -1, try_number)).decode()

    def assert_as_recorded(self, run):
        state, expected = self.ended(run).state, RECORDED[run.dag_id]
        reasons = {label: each.error or each.reason for label, each in self.instances(run).items()}
        assert (self.states(run), state) == (expected["tasks"], expected["run"]), reasons
