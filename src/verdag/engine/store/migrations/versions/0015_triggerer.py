"""Adds the triggerers, with their triggers and watchers."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _to_triggerer(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["triggerer"], ["triggerer.id"], name=f"fk_{table}_triggerer", ondelete="SET NULL")


def upgrade() -> None:
    op.create_table(
        "triggerer",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("hostname", sa.Text(), nullable=False),
        sa.Column("queues", sa.Text()),
        sa.Column("heard_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_triggerer"),
    )
    op.create_table(
        "trigger_claim",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("triggerer", sa.Text()),
        sa.Column("run_key", _KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("is_over", sa.Boolean(), nullable=False),
        _to_triggerer("trigger_claim"),
        sa.PrimaryKeyConstraint("token", name="pk_trigger_claim"),
    )
    op.create_index("ix_trigger_claim_triggerer", "trigger_claim", ["triggerer"])
    op.create_index("ix_trigger_claim_run_key_task_id_map_index", "trigger_claim", ["run_key", "task_id", "map_index"])
    op.create_table(
        "watcher_offer",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("triggerer", sa.Text()),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("stop_for_good", sa.Boolean()),
        sa.Column("failure", sa.Text()),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("log", sa.LargeBinary(), nullable=False),
        _to_triggerer("watcher_offer"),
        sa.PrimaryKeyConstraint("token", name="pk_watcher_offer"),
    )
    op.create_index("ix_watcher_offer_triggerer", "watcher_offer", ["triggerer"])
