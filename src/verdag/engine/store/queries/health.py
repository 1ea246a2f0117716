"""Whether a scheduler is at work."""

from datetime import datetime

from sqlalchemy import Connection, func, select

from verdag.engine.store.tables.runs import owner


def scheduler_lease(tx: Connection) -> tuple[datetime | None, datetime | None]:
    """When a server last renewed its lease, and until when the longest one runs."""
    query = select(func.max(owner.c.renewed_at), func.max(owner.c.lease_until)).where(owner.c.serves)
    renewed_at, until = tx.execute(query).one()
    return renewed_at, until
