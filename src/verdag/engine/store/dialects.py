"""Upserts and locks, for which SQLAlchemy has no one form that suits both SQLite and PostgreSQL."""

import zlib
from typing import Any

from sqlalchemy import Connection, Table, TextClause, bindparam, func, select, text


def insert_into(tx: Connection, table: Table) -> Any:
    """An insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if tx.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def upsert(table: Table) -> TextClause:
    """Replaces the row with the same primary key, and takes every column.

    Both databases read this SQL, and unlike SQLAlchemy's own upserts it is compiled once.
    """
    names = ", ".join(f'"{column.name}"' for column in table.c)
    values = ", ".join(f":{column.name}" for column in table.c)
    key = ", ".join(f'"{column.name}"' for column in table.primary_key)
    changes = ", ".join(f'"{column.name}" = excluded."{column.name}"' for column in table.c if not column.primary_key)
    statement = text(
        f'INSERT INTO "{table.name}" ({names}) VALUES ({values}) ON CONFLICT ({key}) DO UPDATE SET {changes}'
    )
    return statement.bindparams(*(bindparam(column.name, type_=column.type) for column in table.c))


def advisory_lock(tx: Connection, name: str) -> None:
    """Until this transaction ends, others that name the same thing wait. SQLite's writers always take turns."""
    if tx.dialect.name != "sqlite":
        tx.execute(select(func.pg_advisory_xact_lock(advisory_key(name))))


def advisory_key(name: str) -> int:
    return zlib.crc32(f"verdag {name}".encode())
