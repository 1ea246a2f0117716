"""An engine with a person at its controls, and tasks that ask things."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.engine import Engine
from verdag.core.model.states import RunState, TaskState
from verdag.engine import operations
from verdag.engine.store import instances, runs
from verdag.engine.taskapi import TaskApi


class Ops(Engine):
    def __init__(self, store, **options):
        super().__init__(store, **options)
        self.api = TaskApi(store, self.clock)

    def do(self, action, *arguments, dry_run=False):
        with operations.begin(self.store, "ada", self.clock(), dry_run=dry_run) as op:
            result = action(op, *arguments)
        self.settle()
        return result

    def clear(self, run, *named, upstream=False, downstream=False, dry_run=False, **options):
        tasks = operations.TaskSelection(named, upstream, downstream) if named else None
        return _labels(self.do(operations.clear, [run], operations.Clear(tasks=tasks, **options), dry_run=dry_run))

    def mark(self, run, name, state, dry_run=False, **options):
        tasks = operations.TaskSelection([name], **options)
        return _labels(self.do(operations.mark_tasks, [run], tasks, TaskState(state), dry_run=dry_run))

    def mark_run(self, run, state):
        return _labels(self.do(operations.mark_run, run, RunState(state)))

    def tries(self, run, task_id, map_index=-1):
        with self.store.read() as tx:
            return instances.read_tries(tx, run.key, task_id, map_index)

    def verdicts(self, run):
        with self.store.read() as tx:
            return [verdict.decision for verdict in runs.verdicts(tx, run.key)]

    def ask(self, assignment, kind, **fields):
        """A request is about the asker's own run unless it says otherwise."""
        if assignment and "XCom" in kind:
            own = {"dag_id": assignment.run.dag_id, "run_id": assignment.run.run_id, "task_id": assignment.task_id}
            fields = own | {"key": "return_value"} | fields
        return self.api.answer(assignment, {"type": kind, **fields})

    def push(self, assignment, value, **fields):
        return self.ask(assignment, "SetXCom", value=value, map_index=assignment.map_index, **fields)


@pytest.fixture
def ops(any_store):
    ops = Ops(any_store)
    yield ops
    ops.lease.close()


def in_airflow(script, data, home):
    """Runs a script with `data` in an interpreter of its own, where it may import Airflow, and gives its `result`."""
    out = home / "result.json"
    program = f"import json, sys\ndata = json.load(sys.stdin)\n{script}\njson.dump(result, open(sys.argv[1], 'w'))"
    environment = os.environ | {"AIRFLOW_HOME": str(home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
    done = subprocess.run(
        [sys.executable, "-c", program, out], input=json.dumps(data), env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(out.read_text())


def _labels(touched):
    return [each.instance.label for each in touched]
