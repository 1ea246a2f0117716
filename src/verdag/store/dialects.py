"""The few places where SQLite and PostgreSQL need different SQL."""

import zlib
from typing import Any

from sqlalchemy import Connection, Table, func, select


def insert_into(tx: Connection, table: Table) -> Any:
    """An insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if tx.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def take_turn(tx: Connection, name: str) -> None:
    """Until this transaction ends, others that name the same thing wait. SQLite's writers always take turns."""
    if tx.dialect.name != "sqlite":
        tx.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"verdag {name}".encode()))))
