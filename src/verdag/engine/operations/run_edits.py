"""Stores a person's changes to a run in the way that its owner expects.

The run's revision rises, so the owner reads it again, stops the attempts whose token is gone, and plans.
"""

from typing import Any

from msgspec.structs import replace

from verdag import gate
from verdag.core.model.changes import Changes
from verdag.core.model.errors import Conflict
from verdag.core.model.runs import Run
from verdag.core.model.states import RUN_ENDED, RunState
from verdag.engine.operations.after_verdict import act_on_verdict
from verdag.engine.operations.operation import Operation
from verdag.engine.store import instances, runs

REOPENED: dict[str, Any] = {
    "state": RunState.QUEUED,
    "owner": None,
    "start_date": None,
    "end_date": None,
    "decision": None,
    "marked_by": None,
    "timed_out": False,
}
# What an instance holds only while it has not ended.
STOPPED: dict[str, Any] = {"token": None, "due_at": None, "deferral": None, "resumption": None}


def revise(op: Operation, run: Run, changes: Changes | None = None, **values: Any) -> None:
    """`run` is held, and is brought up to date. If it is left ended, no scheduler will judge it, so this does."""
    for name, value in values.items():
        setattr(run, name, value)
    if changes:
        if not instances.save_changes(op.tx, run.key, changes.changed.values(), op.now):
            raise Conflict(f"The run `{run.run_id}` changed meanwhile.", "Try again.")
        spec = op.store.version(op.tx, run.version_key).spec
        instances.add_instances(op.tx, run.key, spec, list(changes.added.values()), op.now)
    runs.change_run(op.tx, run.key, op.now, **values)
    run.revision += 1
    if run.state in RUN_ENDED:
        _judge_again(op, run)


def _judge_again(op: Operation, run: Run) -> None:
    version = op.store.version(op.tx, run.version_key)
    rows = instances.read_instances(op.tx, run.key)
    verdict = gate.verdict_of(version.spec, version.contract, replace(run, decision=None), rows)
    runs.add_verdict(op.tx, run.key, run.state, verdict.decision, verdict.reasons, op.now)
    run.decision = str(verdict.decision)
    act_on_verdict(op.tx, run, version, verdict, op.now)
