"""Ends a run, judges it and tells of it, whether its scheduler or a person ends it."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from verdag import gate
from verdag.core.model.instances import Instance
from verdag.core.model.runs import Run
from verdag.core.model.states import RUN_ENDED, RunState
from verdag.engine.dagruns import deadlines
from verdag.engine.dagruns.after_verdict import act_on_verdict
from verdag.engine.store import runs
from verdag.engine.store.database import Store
from verdag.engine.store.instances import read_instances


def end_run(
    store: Store,
    tx: Connection,
    run: Run,
    state: RunState,
    now: datetime,
    *,
    marked_by: str | None = None,
    instances: Sequence[Instance] | None = None,
    notify: bool = True,
) -> None:
    """Store its instances first. `marked_by` is the person who ends it, and `instances` saves reading them."""
    runs.end(tx, run, state, marked_by, now)
    if state == RunState.SUCCESS and not marked_by:
        deadlines.run_succeeded(store, tx, run, now)
    _judge(store, tx, run, read_instances(tx, run.key) if instances is None else instances, now, notify)


def judge_again(store: Store, tx: Connection, run: Run, now: datetime) -> None:
    """After a change to a run's instances. A run that has not ended is judged when it does."""
    if run.state in RUN_ENDED:
        _judge(store, tx, run, read_instances(tx, run.key), now, notify=True)


def _judge(store: Store, tx: Connection, run: Run, instances: Sequence[Instance], now: datetime, notify: bool) -> None:
    version = store.version(tx, run.version_key)
    verdict = gate.verdict_of(version.spec, version.contract, run, instances, version.code.bundle)
    runs.add_verdict(tx, run, verdict, now)
    act_on_verdict(tx, run, version, verdict, now, notify=notify)
