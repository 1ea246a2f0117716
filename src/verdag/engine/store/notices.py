"""What the webhook has yet to be told."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from verdag.engine.store.tables.schedules import notice


class Notice(NamedTuple):
    key: int
    body: dict[str, Any]
    failures: int


def add_notice(tx: Connection, body: dict[str, Any], now: datetime) -> None:
    tx.execute(insert(notice).values(body=body, due_at=now, created_at=now))


def expire(tx: Connection, before: datetime) -> int:
    return tx.execute(delete(notice).where(notice.c.created_at < before)).rowcount


def claim(tx: Connection, now: datetime, until: datetime) -> Notice | None:
    """The notice that has been due longest. No other server sends it before `until`."""
    query = select(*(notice.c[name] for name in Notice._fields)).where(notice.c.due_at <= now)
    row = tx.execute(query.order_by(notice.c.due_at, notice.c.key).limit(1).with_for_update(skip_locked=True)).first()
    if row is None:
        return None
    tx.execute(update(notice).where(notice.c.key == row.key).values(due_at=until))
    return Notice(*row)


def put_off(tx: Connection, key: int, until: datetime) -> None:
    tx.execute(update(notice).where(notice.c.key == key).values(due_at=until, failures=notice.c.failures + 1))


def remove(tx: Connection, key: int) -> None:
    tx.execute(delete(notice).where(notice.c.key == key))
