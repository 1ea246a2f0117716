"""Lets a server show what it has set aside."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("owner", sa.Column("set_aside", sa.Text()))
