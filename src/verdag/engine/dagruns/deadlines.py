"""What becomes of a run's deadlines when it is created, succeeds, is cleared or is late. The run must be locked."""

import logging
import statistics
import uuid
from datetime import datetime, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.core.model.dates import utc_text
from verdag.core.model.deadline_alerts import AverageRuntime, DeadlineAlert, FixedDatetime, LogicalDate, QueuedAt
from verdag.core.model.deadlines import Deadline, DeadlineCallback, DeadlineState, deadline_uuid
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.versions import Version
from verdag.engine.store import callbacks, deadlines, event_log
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

_OPEN = (DeadlineState.UNRESOLVED, DeadlineState.PENDING)
_AS_STORED = (
    *("logical_date", "queued_at", "start_date", "end_date", "data_interval_start", "data_interval_end", "run_after"),
    *("run_type", "state", "triggered_by", "conf", "note"),
)


def alert_of(store: Store, tx: Connection, deadline: Deadline) -> DeadlineAlert:
    return store.version(tx, deadline.version_key).spec.deadlines[deadline.position]


def of_run(store: Store, tx: Connection, run: Run) -> list[Deadline]:
    """Without a query for most runs. A clear may have moved one from a version that had alerts."""
    return (
        deadlines.of_run(tx, run.key) if run.clear_number or store.version(tx, run.version_key).spec.deadlines else []
    )


def run_created(tx: Connection, run: Run, spec: DagSpec, now: datetime) -> None:
    for position, alert in enumerate(spec.deadlines):
        new = Deadline(run_key=run.key, position=position, version_key=run.version_key, state=DeadlineState.UNRESOLVED)
        deadlines.add(tx, run, _begun(tx, new, alert, run, now), alert, now)


def run_succeeded(store: Store, tx: Connection, run: Run, now: datetime) -> None:
    for each in of_run(store, tx, run):
        if each.state in _OPEN and not each.succeeded_at:
            deadlines.save(tx, _met_if_in_time(replace(each, succeeded_at=run.end_date)), now)


def run_cleared(store: Store, tx: Connection, run: Run, now: datetime) -> None:
    """As in Airflow, only an open deadline that counts from `queued_at` starts again."""
    for each in deadlines.of_run(tx, run.key):
        if each.state in _OPEN and not each.succeeded_at:
            alert = alert_of(store, tx, each)
            if isinstance(alert.reference, QueuedAt):
                deadlines.save(tx, _begun(tx, replace(each, state=DeadlineState.UNRESOLVED), alert, run, now), now)


def resolve(tx: Connection, deadline: Deadline, custom: datetime | None, interval: float, now: datetime) -> None:
    """With what user code has said."""
    if reference := deadline.reference_time or custom:
        deadlines.save(tx, _with_time(deadline, reference, interval), now)
    else:
        deadlines.save(tx, replace(deadline, state=DeadlineState.UNSET, detail="Its reference gave no time."), now)


def give_up(tx: Connection, run: Run, deadline: Deadline, failure: str, now: datetime) -> None:
    """The run goes on without it. One that had a time before a clear keeps that."""
    state = DeadlineState.PENDING if deadline.deadline_time else DeadlineState.FAILED
    deadlines.save(tx, _met_if_in_time(replace(deadline, state=state, detail=failure)), now)
    log.error("A deadline of %s %s could not be worked out. %s", run.dag_id, run.run_id, failure)
    _record(tx, "deadline_failed", run, now, failure=failure)


def miss_those_due(store: Store, tx: Connection, run: Run, now: datetime) -> None:
    for each in deadlines.of_run(tx, run.key):
        if each.state == DeadlineState.PENDING and each.deadline_time and each.deadline_time <= now:
            alert = alert_of(store, tx, each)
            payload = DeadlineCallback(
                dag_id=run.dag_id,
                position=each.position,
                alert=alert,
                deadline_id=str(deadline_uuid(run.uid, each.position)),
                deadline_time=each.deadline_time,
                dag_run=_as_in_the_api(run, store.version(tx, run.version_key)),
            )
            key = callbacks.add_callback(tx, payload, now, run=run, version_key=each.version_key)
            deadlines.save(tx, replace(each, state=DeadlineState.MISSED, callback_key=key), now)
            log.info("%s %s missed its deadline of %s.", run.dag_id, run.run_id, utc_text(each.deadline_time))
            _record(tx, "deadline_missed", run, now, alert=alert.name, deadline_time=utc_text(each.deadline_time))


def _begun(tx: Connection, deadline: Deadline, alert: DeadlineAlert, run: Run, now: datetime) -> Deadline:
    """As far as it can be worked out without user code."""
    time = None
    match alert.reference:
        case LogicalDate():
            if not (time := run.logical_date):
                return replace(deadline, state=DeadlineState.UNSET, detail="The run has no logical date.")
        case QueuedAt():
            time = run.queued_at
        case FixedDatetime(at):
            time = at
        case AverageRuntime(max_runs, min_runs):
            if len(durations := deadlines.latest_durations(tx, run, max_runs)) < min_runs:
                detail = f"Its average needs {min_runs} successful runs, and had {len(durations)}."
                return replace(deadline, state=DeadlineState.UNSET, detail=detail)
            time = now + timedelta(seconds=statistics.fmean(durations))
    deadline = replace(deadline, reference_time=time)
    return _with_time(deadline, time, alert.interval or 0) if time and not alert.needs_user_code else deadline


def _with_time(deadline: Deadline, reference: datetime, interval: float) -> Deadline:
    try:
        time = reference + timedelta(seconds=interval)
    except OverflowError:
        return replace(deadline, state=DeadlineState.FAILED, detail="Its time lies outside the years 1 to 9999.")
    return _met_if_in_time(replace(deadline, state=DeadlineState.PENDING, deadline_time=time, detail=None))


def _met_if_in_time(deadline: Deadline) -> Deadline:
    ended, time = deadline.succeeded_at, deadline.deadline_time
    is_met = deadline.state == DeadlineState.PENDING and ended and time and ended <= time
    return replace(deadline, state=DeadlineState.MET) if is_met else deadline


def _record(tx: Connection, event: str, run: Run, now: datetime, **extra: Any) -> None:
    event_log.record(tx, now, event, "scheduler", dag_id=run.dag_id, run_id=run.run_id, extra=extra)


def _as_in_the_api(run: Run, version: Version) -> dict[str, Any]:
    """The callback's `context["dag_run"]`."""
    names = {"dag_id": run.dag_id, "dag_display_name": version.spec.about.display_name or run.dag_id}
    bundle = version.code.bundle
    its_version = {
        "id": uuid.UUID(version.uid),
        "version_number": version.number,
        **names,
        "created_at": version.created_at,
        "bundle_name": version.code.bundle_name,
        "bundle_version": version.bundle_version,
        "bundle_url": bundle and bundle.url,
    }
    document: dict[str, Any] = msgspec.to_builtins(
        {
            "dag_run_id": run.run_id,
            **names,
            **{name: getattr(run, name) for name in _AS_STORED},
            "duration": (run.end_date - run.start_date).total_seconds() if run.start_date and run.end_date else None,
            "last_scheduling_decision": run.end_date or run.start_date,
            "triggering_user_name": run.triggering_user,
            "dag_versions": [its_version],
            "bundle_version": version.bundle_version,
            "partition_key": None,
            "partition_date": None,
        }
    )
    return document
