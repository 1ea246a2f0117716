"""Adds the queue of callbacks."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "callback",
        sa.Column("key", _KEY, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("run_key", _KEY),
        sa.Column("version_key", _KEY),
        sa.Column("standalone", sa.Boolean(), nullable=False),
        sa.Column("order_key", sa.Text()),
        sa.Column("queue", sa.Text()),
        sa.Column("timeout", sa.Float(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("token", sa.Text()),
        sa.Column("claimed_by", sa.Text()),
        sa.Column("placements", sa.Integer(), nullable=False),
        sa.Column("hostname", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("heartbeat_at", _MOMENT),
        sa.Column("start_date", _MOMENT),
        sa.Column("end_date", _MOMENT),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("log", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_callback_run_key", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["version_key"], ["dag_version.key"], name="fk_callback_version_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_callback"),
        sa.UniqueConstraint("token", name="uq_callback_token"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_callback_run_key", "callback", ["run_key"])
    op.create_index("ix_callback_version_key", "callback", ["version_key"])
    op.create_index("ix_callback_state_order_key_key", "callback", ["state", "order_key", "key"])
