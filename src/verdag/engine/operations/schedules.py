"""Turns a DAG's schedule into runs, and pauses it."""

import contextlib
import hashlib
import logging
from datetime import datetime

import msgspec
from sqlalchemy import Connection

from verdag.core import timetables
from verdag.core.model.errors import Conflict, Unsupported
from verdag.core.model.runs import Run, RunType
from verdag.core.model.schedule import Continuous, CustomSlot, Slot
from verdag.core.model.spec import DagSpec
from verdag.core.model.states import RunState
from verdag.core.timetables import custom
from verdag.engine.dagruns import RunRequest, create_run
from verdag.engine.operations import custom_schedules
from verdag.engine.store import custom_timetables, dags, event_log
from verdag.engine.store.dags import StoredDag
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


def schedule_hash(spec: DagSpec) -> str:
    facts = spec.schedule, timetables.window_of(spec), spec.allows(RunType.SCHEDULED)
    parameters = [spec.about.timetable] if custom.is_custom(spec) else []
    return hashlib.sha256(msgspec.json.encode([*facts, *parameters])).hexdigest()


def plan_next(tx: Connection, spec: DagSpec, last: Slot | None, now: datetime) -> None:
    if _is_asked(spec):
        dags.plan(tx, spec.dag_id, None)
        custom_timetables.await_answer(tx, spec.dag_id, now)
    else:
        coming = timetables.next_run(spec, last, now) if spec.allows(RunType.SCHEDULED) else None
        dags.move_schedule(tx, spec.dag_id, last, coming)


def follow_version(tx: Connection, spec: DagSpec, before: StoredDag | None, version_key: int, now: datetime) -> None:
    """An unchanged schedule keeps its next run, which may be due this very moment."""
    if before and before.timetable_ask_at and not _is_asked(spec):
        custom_timetables.stop_asking(tx, spec.dag_id)
    if not before or before.schedule_hash != schedule_hash(spec):
        plan_next(tx, spec, before.last_slot if before else None, now)
    elif before.version_key != version_key and _is_asked(spec):  # its code may have changed
        custom_timetables.await_answer(tx, spec.dag_id, now)


def _is_asked(spec: DagSpec) -> bool:
    return custom.is_custom(spec) and spec.allows(RunType.SCHEDULED)


def set_paused(store: Store, tx: Connection, dag_id: str, paused: bool, now: datetime) -> bool:
    """Whether that changed anything. The caller writes the event log, and wakes the scheduler."""
    dag = dags.get_dag(tx, dag_id, lock=True)
    if dag.is_paused == paused:
        return False
    dags.store_pause(tx, dag_id, paused)
    if not paused:
        with contextlib.suppress(Unsupported):  # left to a server that can read it
            plan_next(tx, store.version(tx, dag.version_key).spec, dag.last_slot, now)
    return True


def create_scheduled_run(store: Store, tx: Connection, dag: StoredDag, now: datetime) -> Run | None:
    """Makes the run that is due and moves the schedule on, in one transaction. The DAG must be locked."""
    spec = store.version(tx, dag.version_key).spec
    slot = dag.next_slot
    if dag.timetable_ask_at or isinstance(slot, CustomSlot):
        return custom_schedules.create_scheduled_run(store, tx, dag, spec, now)
    earliest = timetables.window_of(spec).earliest
    is_too_early = slot and earliest and slot.run_after < earliest  # an earlier release may have planned it
    if is_too_early or isinstance(spec.schedule, Continuous):  # whose interval reaches up to this moment
        slot = timetables.next_run(spec, dag.last_slot, now)
    elif slot and not spec.catchup:
        slot = _latest_due(spec, slot, dag.last_slot, now)
    if slot is None or slot.run_after > now:
        dags.move_schedule(tx, dag.dag_id, dag.last_slot, slot)
        return None
    plan_next(tx, spec, slot, now)
    wanted = RunRequest(run_type=RunType.SCHEDULED, triggered_by="timetable").at(slot)
    try:
        return create_run(store, tx, spec, dag.version_key, wanted, now)
    except Conflict:
        log.info("%s has a run for %s already, from a person or a backfill.", dag.dag_id, slot.logical_date)
        return None


def pause_if_failing(tx: Connection, spec: DagSpec, now: datetime) -> bool:
    """Applies `max_consecutive_failed_dag_runs`, and says whether it paused the DAG. Timeouts are passed over."""
    limit = spec.max_consecutive_failed_dag_runs
    if not limit or dags.latest_run_states(tx, spec.dag_id, limit).count(RunState.FAILED) < limit:
        return False
    if not (dag := dags.find_dag(tx, spec.dag_id)) or dag.is_paused:
        return False
    dags.store_pause(tx, spec.dag_id, True)
    event_log.record(tx, now, "paused", "scheduler", dag_id=spec.dag_id, extra={"consecutive_failed_runs": limit})
    return True


def _latest_due(spec: DagSpec, planned: Slot, last: Slot | None, now: datetime) -> Slot:
    """The planned run, unless later ones have fallen due too, as after downtime."""
    following = next(timetables.runs_after(spec, planned, now), None)
    latest = timetables.next_run(spec, last, now) if following and following.run_after <= now else None
    return latest if latest and latest.run_after <= now else planned
