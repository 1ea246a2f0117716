"""Adds the values that a custom XCom backend has yet to purge."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "xcom_to_purge",
        sa.Column("run_key", _KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("key_sha256", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_xcom_to_purge_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", "key_sha256", name="pk_xcom_to_purge"),
    )
