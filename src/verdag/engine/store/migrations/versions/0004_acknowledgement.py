"""Adds the acknowledgements of false greens."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "acknowledgement",
        sa.Column("run_key", _KEY, nullable=False),
        sa.Column("verdict_key", _KEY, nullable=False),
        sa.Column("user", sa.Text()),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_acknowledgement_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", name="pk_acknowledgement"),
    )
