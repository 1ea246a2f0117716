"""Creates a run, whoever asks: a person, a task, the schedule, a backfill, asset events or `verdag run`."""

import logging
from datetime import datetime
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.core import timetables
from verdag.core.model.errors import Conflict, InvalidInput, VerdagError
from verdag.core.model.params import check_conf
from verdag.core.model.runs import Run, RunType, check_note, check_run_id
from verdag.core.model.schedule import AnySlot, CustomSlot
from verdag.core.model.spec import DagSpec
from verdag.core.timetables import custom
from verdag.engine.dagruns import deadlines
from verdag.engine.store import runs
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

# Nobody is there to hear a refusal of these. Their conf is empty, or was checked with its backfill.
_AUTOMATIC = (RunType.SCHEDULED, RunType.BACKFILL, RunType.ASSET_TRIGGERED)


class RunRequest(Struct, frozen=True, kw_only=True):
    run_id: str | None = None
    conf: dict[str, Any] = {}
    logical_date: datetime | None = None
    data_interval: tuple[datetime, datetime] | None = None  # the timetable's if not given
    inferred_interval: tuple[datetime, datetime] | None = None  # the timetable's, which a custom one must be asked for
    run_after: datetime | None = None  # now if not given
    note: str | None = None
    run_type: RunType = RunType.MANUAL
    triggered_by: str = "cli"
    user: str | None = None
    backfill_id: int | None = None
    standalone: bool = False  # for `verdag run`

    def at(self, slot: AnySlot) -> Self:
        interval, run_id = (slot.start, slot.end), slot.run_id if isinstance(slot, CustomSlot) else self.run_id
        return replace(
            self, run_id=run_id, logical_date=slot.logical_date, data_interval=interval, run_after=slot.run_after
        )


def create_run(store: Store, tx: Connection, spec: DagSpec, version_key: int, wanted: RunRequest, now: datetime) -> Run:
    """Queues a run. Raises `Conflict` if its id or logical date is taken, after which the transaction can go on."""
    if wanted.run_type not in _AUTOMATIC:
        _check(spec, wanted)
    run_after = wanted.run_after or now
    start, end = _interval(spec, wanted, run_after)
    run = Run(
        dag_id=spec.dag_id,
        run_id=wanted.run_id
        or timetables.run_id(wanted.run_type, run_after, dated=wanted.run_type != RunType.ASSET_TRIGGERED),
        version_key=version_key,
        standalone=wanted.standalone,
        run_type=wanted.run_type,
        state_policy=store.settings.run_state,
        conf=wanted.conf,
        logical_date=wanted.logical_date,
        data_interval_start=start,
        data_interval_end=end,
        run_after=run_after,
        triggered_by=wanted.triggered_by,
        triggering_user=wanted.user,
        backfill_id=wanted.backfill_id,
        note=wanted.note or None,
    )
    created = _insert(tx, run, spec, wanted, now)
    deadlines.run_created(tx, created, spec, now)
    return created


def _insert(tx: Connection, run: Run, spec: DagSpec, wanted: RunRequest, now: datetime) -> Run:
    try:
        return runs.insert_run(tx, run, spec, now)
    except Conflict:
        namesake = runs.find_run(tx, run.dag_id, run.run_id)
        if (
            wanted.run_type not in _AUTOMATIC
            or namesake is None
            or (namesake.run_type in _AUTOMATIC and not wanted.run_id)
        ):
            raise
    # A task may pass its own run's id to the DAG that it triggers, and a custom timetable may give two dates one id.
    # That must not cost this DAG a date.
    other_id = timetables.run_id(wanted.run_type, run.run_after, dated=False)
    created = runs.insert_run(tx, replace(run, run_id=other_id), spec, now)
    log.warning("%s has a run %s that is not for this date, so this one is %s.", run.dag_id, run.run_id, other_id)
    return created


def _check(spec: DagSpec, wanted: RunRequest) -> None:
    if not (wanted.standalone or spec.allows(wanted.run_type)):
        allowed = ", ".join(spec.allowed_run_types or ())
        raise InvalidInput(f"`{spec.dag_id}` allows no {wanted.run_type} runs.", f"Its allowed_run_types: {allowed}.")
    if wanted.run_id is not None:
        check_run_id(wanted.run_id, wanted.run_type)
    if wanted.logical_date and wanted.data_interval and wanted.data_interval[0] > wanted.data_interval[1]:
        raise InvalidInput("The data interval ends before it starts.", "Swap its dates.")
    check_note(wanted.note)
    check_conf(spec, wanted.conf)


def _interval(spec: DagSpec, wanted: RunRequest, run_after: datetime) -> tuple[datetime | None, datetime | None]:
    if wanted.logical_date is None:
        return None, None
    if known := wanted.data_interval or wanted.inferred_interval:
        return known
    if custom.is_custom(spec):
        raise VerdagError(f"`{spec.dag_id}` has just been given a custom timetable.", "Try again.")
    # As in Airflow, a run that a task triggers covers the time at which it is to start.
    by_task = wanted.run_type == RunType.OPERATOR_TRIGGERED
    return timetables.manual_interval(spec, run_after if by_task else wanted.logical_date)
