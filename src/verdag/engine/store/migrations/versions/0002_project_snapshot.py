"""Adds the snapshot that workers are sent, and when and with which environment variables each file was imported."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "project_snapshot",
        sa.Column("key", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_project_snapshot"),
    )
    op.add_column("dag_file", sa.Column("variables", sa.Text()))
    op.add_column("dag_file", sa.Column("compiled_at", sa.DateTime(timezone=True)))
