"""Adds the deadlines of runs."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "deadline",
        sa.Column("run_key", _KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("version_key", _KEY, nullable=False),
        sa.Column("standalone", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("callback_type", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reference_time", _MOMENT),
        sa.Column("deadline_time", _MOMENT),
        sa.Column("succeeded_at", _MOMENT),
        sa.Column("detail", sa.Text()),
        sa.Column("callback_key", _KEY),
        sa.Column("due_at", _MOMENT),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("updated_at", _MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_deadline_run_key", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["version_key"], ["dag_version.key"], name="fk_deadline_version_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["callback_key"], ["callback.key"], name="fk_deadline_callback_key", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("run_key", "position", name="pk_deadline"),
    )
    op.create_index("ix_deadline_version_key", "deadline", ["version_key"])
    op.create_index("ix_deadline_callback_key", "deadline", ["callback_key"])
    op.create_index("ix_deadline_standalone_due_at", "deadline", ["standalone", "due_at"])
