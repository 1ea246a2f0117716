"""Turns the answers of a DAG's custom timetable into runs. A server asks outside any transaction."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import Connection

from verdag.core import timetables
from verdag.core.model.errors import Conflict
from verdag.core.model.questions import TimetableRuns
from verdag.core.model.runs import Run, RunType
from verdag.core.model.schedule import CustomSlot
from verdag.core.model.spec import DagSpec
from verdag.core.timetables import custom
from verdag.engine.dagruns import RunRequest, create_run
from verdag.engine.store import custom_timetables, dags
from verdag.engine.store.dags import StoredDag
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

OVERDUE = timedelta(seconds=10)  # without catchup, an older answer for a run this late may have been overtaken
PAUSED_INTERVALS = 120  # an hour, by default


def question_for(dag: StoredDag, spec: DagSpec) -> TimetableRuns:
    return custom.runs_question(spec, timetables.window_of(spec), dag.last_custom_slot, run_type=RunType.SCHEDULED)


def store_answer(store: Store, tx: Connection, asked: StoredDag, coming: CustomSlot | None, now: datetime) -> None:
    """An answer is dropped if the DAG has changed since it was `asked`."""
    if dags.find_dag(tx, asked.dag_id, lock=True) != asked:
        return
    if not _keeps_its_plan(tx, asked, store.version(tx, asked.version_key).spec, coming, now):
        dags.plan(tx, asked.dag_id, coming)
    seconds = store.settings.recompile_interval * (PAUSED_INTERVALS if asked.is_paused else 1)
    custom_timetables.answered(tx, asked.dag_id, now, ask_at=now + timedelta(seconds=seconds))
    if asked.timetable_error:
        log.info("The timetable of %s answers again.", asked.dag_id)


def store_failure(store: Store, tx: Connection, asked: StoredDag, error: str, now: datetime) -> bool:
    """Whether that is news."""
    dag = dags.find_dag(tx, asked.dag_id, lock=True)
    if dag == asked:
        dags.plan(tx, asked.dag_id, None)
        again = now + timedelta(seconds=store.settings.recompile_interval)
    elif dag and dag.version_key != asked.version_key and dag.timetable_ask_at and not dag.timetable_answered_at:
        again = dag.timetable_ask_at  # still shown, since a file may give new versions faster than a timetable hangs
    else:
        return False
    custom_timetables.failed(tx, asked.dag_id, error, now, ask_at=again)
    return error != dag.timetable_error


def create_scheduled_run(store: Store, tx: Connection, dag: StoredDag, spec: DagSpec, now: datetime) -> Run | None:
    """Makes the run that is due, and has the timetable asked for the next. The DAG must be locked."""
    slot, answered_at = dag.next_slot, dag.timetable_answered_at
    if not (slot and answered_at) or slot.run_after > now:  # another server came first
        return None
    custom_timetables.await_answer(tx, dag.dag_id, now)
    if not spec.catchup and max(slot.run_after, answered_at) < now - OVERDUE:
        return None
    dags.move_schedule(tx, dag.dag_id, slot, None)
    wanted = RunRequest(run_type=RunType.SCHEDULED, triggered_by="timetable").at(slot)
    try:
        return create_run(store, tx, spec, dag.version_key, wanted, now)
    except Conflict:
        message = "%s gets no scheduled run for the interval from %s to %s, since another run has its logical date."
        log.warning(message, dag.dag_id, slot.start, slot.end)
        return None


def _keeps_its_plan(tx: Connection, dag: StoredDag, spec: DagSpec, coming: CustomSlot | None, now: datetime) -> bool:
    """A timetable that goes by the clock looks past a run once that is due, and the run must not be lost to that."""
    if not (dag.next_slot and dag.next_slot.run_after <= now and dags.may_start(tx, dag.dag_id, now)):
        return False
    if spec.catchup:
        return bool(dag.timetable_answered_at)  # or else its code has changed
    return not (coming and coming.run_after <= now)
