"""Queues what a run's listeners are told. Call these once the run and its instances are stored."""

import math
from collections.abc import Sequence
from copy import copy
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.core.model import limits
from verdag.core.model.evidence import Decision, Verdict
from verdag.core.model.instances import Instance
from verdag.core.model.listeners import (
    Hook,
    InstanceSnapshot,
    RunCall,
    RunListeners,
    RunSnapshot,
    TaskCall,
    timeout_of,
)
from verdag.core.model.runs import Run, RunType
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import RUN_ENDED, RunState, TaskState
from verdag.core.planner.graph import Graph
from verdag.engine.store import callbacks, listener_snapshots, listeners, runs
from verdag.engine.store.database import Store

_OF_RUN = {RunState.RUNNING: Hook.RUN_RUNNING, RunState.SUCCESS: Hook.RUN_SUCCESS, RunState.FAILED: Hook.RUN_FAILED}
_OF_TASK = {TaskState.SUCCESS: Hook.TASK_SUCCESS, TaskState.SKIPPED: Hook.TASK_SKIPPED}
# Listeners compare these with Airflow's, and OpenLineage passes them on.
_RUN_MARKED = "Dag Run's state was manually set to `{}`."
_TASK_MARKED_FAILED = "TaskInstance's state was manually set to `failed`."
_OF_A_TRY = [name for name in InstanceSnapshot.__struct_fields__ if name in Instance.__struct_fields__]


class EndedTry(NamedTuple):
    """One whose own process cannot tell the listeners."""

    instance: Instance  # as it was at that moment
    cause: str | None = None  # None for a person's mark

    @property
    def hook(self) -> Hook:
        return _OF_TASK.get(self.instance.state, Hook.TASK_FAILED)

    @property
    def error(self) -> str | None:
        return self.cause or _TASK_MARKED_FAILED if self.hook == Hook.TASK_FAILED else None


def tell_listeners(
    store: Store, tx: Connection, run: Run, now: datetime, *, tries: Sequence[EndedTry] = (), of_state: bool = False
) -> None:
    """Of these tries, and then, with `of_state`, that the run has started or ended."""
    hooks = listeners.hooks_for(tx, run)
    tries, of_state = [each for each in tries if each.hook in hooks], of_state and _OF_RUN[run.state] in hooks
    if not (tries or of_state):
        return
    weights = Graph(store.version(tx, run.version_key).spec).priority
    snapshot = _snapshot(tx, run, weights, None if of_state else limits.INSTANCES_WITH_A_TASK)
    calls: list[RunCall | TaskCall] = []
    for each in tries:
        if stored := listener_snapshots.instance_of(tx, run.key, *each.instance.key):
            then = replace(_weighed(stored, weights), **{name: getattr(each.instance, name) for name in _OF_A_TRY})
            calls.append(TaskCall(each.hook, then, each.error, is_mark=each.cause is None))
    if of_state:
        calls.append(RunCall(_OF_RUN[run.state], _message(run)))
    payload = RunListeners(snapshot=snapshot, calls=tuple(calls))
    order_key, timeout = f"listeners {run.uid}", timeout_of(payload)
    callbacks.add_callback(tx, payload, now, run=run, version_key=run.version_key, order_key=order_key, timeout=timeout)


def awaited_until(run: Run, spec: DagSpec) -> datetime:
    """When the run's tasks stop waiting for its listeners, which may use up no more than a tenth of its timeout."""
    seconds = min(limits.LISTENER_WAIT_SECONDS, (spec.dagrun_timeout or math.inf) / 10)
    return (run.start_date or run.run_after) + timedelta(seconds=seconds)


def _message(run: Run) -> str:
    if run.state == RunState.RUNNING:
        return "started"
    if run.marked_by:
        return _RUN_MARKED.format(run.state)
    return "success" if run.state == RunState.SUCCESS else "timed_out" if run.timed_out else "task_failure"


def _snapshot(tx: Connection, run: Run, weights: dict[str, int], most: int | None) -> RunSnapshot:
    instances = listener_snapshots.instances_of(tx, run.key, most and most + 1)
    verdicts = runs.verdicts(tx, run.key) if run.state in RUN_ENDED else []
    return RunSnapshot(
        run=copy(run),
        versions=tuple(listener_snapshots.versions_of(tx, run)),
        instances=None if most and len(instances) > most else tuple(_weighed(each, weights) for each in instances),
        consumed=tuple(listener_snapshots.consumed_by(tx, run.key)) if run.run_type == RunType.ASSET_TRIGGERED else (),
        deadlines=tuple(listener_snapshots.deadlines_of(tx, run)),
        verdict=Verdict(Decision(verdicts[-1].decision), verdicts[-1].reasons) if verdicts else None,
    )


def _weighed(instance: InstanceSnapshot, weights: dict[str, int]) -> InstanceSnapshot:
    if instance.priority_weight is not None:  # by a strategy or a policy
        return instance
    return replace(instance, priority_weight=weights.get(instance.task_id))
