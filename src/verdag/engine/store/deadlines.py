"""The deadlines of runs. Whoever changes one holds the lock on its run."""

from datetime import datetime
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, Select, false, func, insert, select, update

from verdag.core.model.deadline_alerts import DeadlineAlert
from verdag.core.model.deadlines import Deadline, DeadlineState
from verdag.core.model.runs import Run
from verdag.core.model.states import RunState
from verdag.engine.store.tables.deadlines import deadline
from verdag.engine.store.tables.runs import dag_run

SERVED = deadline.c.standalone == false()
_DEADLINES = select(*(deadline.c[name] for name in Deadline.__struct_fields__))


def standalone(run_key: int) -> ColumnElement[bool]:
    return deadline.c.run_key == run_key


def add(tx: Connection, run: Run, new: Deadline, alert: DeadlineAlert, now: datetime) -> None:
    fixed = {"standalone": run.standalone, "name": alert.name, "callback_type": alert.callback_type, "created_at": now}
    tx.execute(insert(deadline), _row(new, now) | fixed)


def save(tx: Connection, changed: Deadline, now: datetime) -> None:
    this = deadline.c.run_key == changed.run_key, deadline.c.position == changed.position
    tx.execute(update(deadline).where(*this).values(_row(changed, now)))


def of_run(tx: Connection, run_key: int) -> list[Deadline]:
    return _read(tx, _DEADLINES.where(deadline.c.run_key == run_key).order_by(deadline.c.position))


def next_due(which: ColumnElement[bool]) -> Select[Any]:
    """When there is next something to do."""
    return select(func.min(deadline.c.due_at)).where(which)


def next_miss(tx: Connection, which: ColumnElement[bool]) -> datetime | None:
    pending = deadline.c.due_at.is_not(None) & (deadline.c.state == DeadlineState.PENDING)
    time: datetime | None = tx.scalar(next_due(which & pending))
    return time


def runs_past_deadline(tx: Connection, which: ColumnElement[bool], now: datetime, limit: int) -> list[int]:
    """Locks them, and passes over those that someone else has locked."""
    late = select(deadline.c.run_key).where(which, deadline.c.state == DeadlineState.PENDING, deadline.c.due_at <= now)
    query = select(dag_run.c.key).where(dag_run.c.key.in_(late)).order_by(dag_run.c.key).limit(limit)
    return list(tx.scalars(query.with_for_update(key_share=True, skip_locked=True)))


def next_unresolved(tx: Connection, which: ColumnElement[bool]) -> list[Deadline]:
    """The oldest of each alert."""
    alert = deadline.c.version_key, deadline.c.position
    waiting = which & deadline.c.due_at.is_not(None) & (deadline.c.state == DeadlineState.UNRESOLVED)
    oldest = tx.execute(select(func.min(deadline.c.run_key), deadline.c.position).where(waiting).group_by(*alert))
    return [each for run_key, position in oldest.all() for each in of_run(tx, run_key) if each.position == position]


def latest_durations(tx: Connection, run: Run, count: int) -> list[float]:
    """In seconds, of the DAG's successful runs with the latest logical dates. Those without a date come first."""
    runs = dag_run.c
    query = select(runs.start_date, runs.end_date).where(
        runs.dag_id == run.dag_id,
        runs.standalone == run.standalone,
        runs.state == RunState.SUCCESS,
        runs.start_date.is_not(None),
        runs.end_date.is_not(None),
    )
    rows = tx.execute(query.order_by(runs.logical_date.desc().nulls_first(), runs.key.desc()).limit(count))
    return [(end - start).total_seconds() for start, end in rows]


def _row(each: Deadline, now: datetime) -> dict[str, Any]:
    due_at = {DeadlineState.UNRESOLVED: now, DeadlineState.PENDING: each.deadline_time}.get(each.state)
    return {**asdict(each), "due_at": due_at, "updated_at": now}


def _read(tx: Connection, query: Select[Any]) -> list[Deadline]:
    return [Deadline(**row._asdict()) for row in tx.execute(query)]
