"""What each server has set aside, as it shows that to health checks and metrics."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, select, update

from verdag.core.model.set_aside import Kind, Listed, Subject
from verdag.engine.store import custom_timetables
from verdag.engine.store.tables.runs import dag_run, owner
from verdag.engine.store.tables.schedules import backfill


def show(tx: Connection, owner_id: str, listed: Sequence[Listed]) -> None:
    tx.execute(update(owner).where(owner.c.id == owner_id).values(set_aside=tuple(listed) or None))


def shown(tx: Connection, now: datetime) -> set[Listed]:
    """Of the servers that hold their lease, and the schedules whose custom timetable fails."""
    query = select(owner.c.set_aside).where(owner.c.set_aside.is_not(None), owner.c.lease_until > now)
    stopped = {Listed(Kind.SCHEDULE, dag_id, "") for dag_id in custom_timetables.errors(tx)}
    return stopped | {each for listed in tx.scalars(query) for each in listed}


def describe(tx: Connection, subject: Subject) -> Listed:
    """It reads no column that could be what is wrong with the row."""
    kind, key = subject
    if kind == Kind.RUN:
        run = tx.execute(select(dag_run.c.dag_id, dag_run.c.run_id).where(dag_run.c.key == key)).first()
        return Listed(kind, *(run or ("", str(key))))
    if kind == Kind.BACKFILL:
        return Listed(kind, tx.scalar(select(backfill.c.dag_id).where(backfill.c.key == key)) or "", str(key))
    return Listed(kind, str(key), "")
