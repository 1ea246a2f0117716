"""Adds what tasks ask of people, and the answers."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "hitl_detail",
        sa.Column("run_key", _KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("try_number", sa.Integer(), nullable=False),
        sa.Column("token_sha256", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("body", sa.Text()),
        sa.Column("defaults", sa.Text()),
        sa.Column("multiple", sa.Boolean(), nullable=False),
        sa.Column("params", sa.Text(), nullable=False),
        sa.Column("assigned_users", sa.Text(), nullable=False),
        sa.Column("responded_at", sa.DateTime(timezone=True)),
        sa.Column("responded_by_id", sa.Text()),
        sa.Column("responded_by_name", sa.Text()),
        sa.Column("chosen_options", sa.Text()),
        sa.Column("params_input", sa.Text()),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_hitl_detail_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", "try_number", name="pk_hitl_detail"),
    )
    for table in ("task_instance", "task_try"):
        op.add_column(table, sa.Column("answers", sa.Text()))
