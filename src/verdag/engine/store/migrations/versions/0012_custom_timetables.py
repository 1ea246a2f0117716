"""Keeps the answers of custom timetables, whose runs have dates and ids of their own."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("dag", sa.Column("next_run_id", sa.Text()))
    op.add_column("dag", sa.Column("last_logical_date", MOMENT))
    op.add_column("dag", sa.Column("last_run_after", MOMENT))
    op.add_column("dag", sa.Column("timetable_ask_at", MOMENT))
    op.add_column("dag", sa.Column("timetable_answered_at", MOMENT))
    op.add_column("dag", sa.Column("timetable_error", sa.Text()))
    op.add_column("dag", sa.Column("timetable_failed_at", MOMENT))
    op.create_index("ix_dag_timetable_ask_at", "dag", ["timetable_ask_at"])
    op.add_column("backfill_slot", sa.Column("logical_date", MOMENT))
    op.add_column("backfill_slot", sa.Column("run_after", MOMENT))
    op.add_column("backfill_slot", sa.Column("run_id", sa.Text()))
