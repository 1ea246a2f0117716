"""Stores a person's changes to a run in the way that its owner expects.

The run's revision rises, so the owner reads it again, stops the attempts whose token is gone, and plans.
"""

from typing import Any

from msgspec.structs import replace

from verdag import gate
from verdag.control.acts import Act
from verdag.control.consequences import act_on_verdict
from verdag.model.changes import Changes
from verdag.model.errors import Conflict
from verdag.model.runs import Run
from verdag.model.states import RUN_ENDED, RunState
from verdag.store import instances, runs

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


def revise(act: Act, run: Run, changes: Changes | None = None, **values: Any) -> None:
    """`run` is held, and is brought up to date. If it is left ended, no scheduler will judge it, so this does."""
    for name, value in values.items():
        setattr(run, name, value)
    if changes:
        if not instances.save_changes(act.tx, run.key, changes.changed.values(), act.now):
            raise Conflict(f"The run `{run.run_id}` changed meanwhile.", "Try again.")
        spec = act.store.version(act.tx, run.version_key).spec
        instances.add_instances(act.tx, run.key, spec, list(changes.added.values()), act.now)
    runs.change_run(act.tx, run.key, act.now, **values)
    run.revision += 1
    if run.state in RUN_ENDED:
        _judge_again(act, run)


def _judge_again(act: Act, run: Run) -> None:
    version = act.store.version(act.tx, run.version_key)
    rows = instances.read_instances(act.tx, run.key)
    verdict = gate.verdict_of(version.spec, version.contract, replace(run, decision=None), rows)
    runs.add_verdict(act.tx, run.key, run.state, verdict.decision, verdict.reasons, act.now)
    run.decision = str(verdict.decision)
    act_on_verdict(act.tx, run, version, verdict, act.now)
