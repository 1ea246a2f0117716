"""Shortens the keys of XComs and of task state that PostgreSQL's index may not hold, and keeps each whole beside it."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    tx = op.get_bind()
    tables = [sa.table(name, sa.column("key"), sa.column("whole_key")) for name in ("xcom", "task_state")]
    # Before the tables are locked, since this reads every row.
    long = [
        tx.scalars(sa.select(each.c.key).where(sa.func.length(each.c.key) > 400).distinct()).all() for each in tables
    ]
    for table, keys in zip(tables, long, strict=True):
        op.add_column(table.name, sa.Column("whole_key", sa.Text()))
        for key in keys:
            if len(key.encode()) > 1_600:
                short = f"{key[:380]}#{hashlib.sha256(key.encode()).hexdigest()}"
                tx.execute(sa.update(table).where(table.c.key == key).values(key=short, whole_key=key))
