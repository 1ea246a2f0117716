"""When each DAG's custom timetable is to be asked, and why it gave no answer."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, false, func, literal, select, update

from verdag.engine.store.tables.dags import dag

_SERVED = dag.c.is_stale == false()
_NO_ERROR = {"timetable_error": None, "timetable_failed_at": None}
FAILING = dag.c.timetable_ask_at.is_not(None) & dag.c.timetable_error.is_not(None) & _SERVED
_AWAITED = dag.c.timetable_answered_at.is_(None) & dag.c.timetable_error.is_(None)


def await_answer(tx: Connection, dag_id: str, now: datetime) -> None:
    """Until it comes, the schedule makes no run."""
    _set(tx, dag_id, timetable_ask_at=now, timetable_answered_at=None)


def answered(tx: Connection, dag_id: str, now: datetime, ask_at: datetime) -> None:
    _set(tx, dag_id, timetable_ask_at=ask_at, timetable_answered_at=now, **_NO_ERROR)


def stop_asking(tx: Connection, dag_id: str) -> None:
    _set(tx, dag_id, timetable_ask_at=None, timetable_answered_at=None, **_NO_ERROR)


def failed(tx: Connection, dag_id: str, error: str, now: datetime, ask_at: datetime) -> None:
    since = func.coalesce(dag.c.timetable_failed_at, literal(now, dag.c.timetable_failed_at.type))
    _set(
        tx,
        dag_id,
        timetable_ask_at=ask_at,
        timetable_answered_at=None,
        timetable_error=error,
        timetable_failed_at=since,
    )


def to_ask(tx: Connection, now: datetime, limit: int, but: Collection[str], *, awaited: bool) -> list[str]:
    """Those whose schedule waits for the answer, or else those that are only asked again. The most overdue first."""
    query = select(dag.c.dag_id).where(
        dag.c.timetable_ask_at <= now, _SERVED, _AWAITED if awaited else ~_AWAITED, dag.c.dag_id.not_in(but)
    )
    return list(tx.scalars(query.order_by(dag.c.timetable_ask_at).limit(limit)))


def next_ask_at(tx: Connection, but: Collection[str]) -> datetime | None:
    query = select(func.min(dag.c.timetable_ask_at)).where(_SERVED, dag.c.dag_id.not_in(but))
    earliest: datetime | None = tx.scalar(query)
    return earliest


def errors(tx: Connection) -> dict[str, str]:
    """By DAG."""
    query = select(dag.c.dag_id, dag.c.timetable_error).where(FAILING)
    return {row.dag_id: row.timetable_error for row in tx.execute(query.order_by(dag.c.dag_id))}


def _set(tx: Connection, dag_id: str, **values: object) -> None:
    tx.execute(update(dag).where(dag.c.dag_id == dag_id).values(values))
