"""Adds the runs that tasks have triggered, and the index of instances that are back from a deferral."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "triggered_run",
        sa.Column("run_key", _KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("asked_run_id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("request_sha256", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_triggered_run_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", "dag_id", "asked_run_id", name="pk_triggered_run"),
    )
    resuming = sa.text("resumption IS NOT NULL")
    op.create_index(
        "ix_task_instance_resuming", "task_instance", ["state"], sqlite_where=resuming, postgresql_where=resuming
    )
