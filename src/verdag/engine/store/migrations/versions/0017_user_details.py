"""Keeps the names and the address that Airflow's `users create` is given."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    for name in ("first_name", "last_name", "email"):
        op.add_column("account", sa.Column(name, sa.Text()))
