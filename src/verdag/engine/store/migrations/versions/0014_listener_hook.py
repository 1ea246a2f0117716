"""Adds the hooks that have listeners."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "listener_hook",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("hook", sa.Text(), nullable=False),
        sa.Column("run_key", _KEY),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_listener_hook_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source", "hook", name="pk_listener_hook"),
    )
    op.create_index("ix_listener_hook_run_key", "listener_hook", ["run_key"])
