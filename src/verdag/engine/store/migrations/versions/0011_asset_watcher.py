"""Adds asset watchers, the servers' claims on them, and the watcher that made an asset event."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("asset_event", sa.Column("watcher", sa.Text()))
    op.create_table(
        "asset_watcher",
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("asset_key", _KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_event", sa.Text()),
        sa.Column("failure", sa.Text()),
        sa.Column("failed_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_asset_watcher_dag_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["asset_key"], ["asset.key"], name="fk_asset_watcher_asset_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("dag_id", "position", name="pk_asset_watcher"),
    )
    op.create_index("ix_asset_watcher_asset_key", "asset_watcher", ["asset_key"])
    op.create_index("ix_asset_watcher_trigger", "asset_watcher", ["trigger"])
    op.create_table(
        "watcher_claim",
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("job", name="pk_watcher_claim"),
    )
