"""What a weight strategy and the mutation hook made of each try."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    for table in ("task_instance", "task_try"):
        op.add_column(table, sa.Column("mutation", sa.Text()))
