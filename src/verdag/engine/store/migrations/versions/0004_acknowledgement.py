"""Adds the acknowledgements of false greens, and the indexes that list them."""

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
    false_green = sa.text("state = 'success' AND decision != 'ACCEPT'")
    op.drop_index("ix_dag_run_false_green", "dag_run")
    for name, columns in {
        "ix_dag_run_false_green": ["state", "end_date"],
        "ix_dag_run_false_green_of_dag": ["state", "dag_id", "run_id", "end_date", "decision", "standalone"],
    }.items():
        op.create_index(name, "dag_run", columns, sqlite_where=false_green, postgresql_where=false_green)
