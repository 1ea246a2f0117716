"""Records which servers leave their triggers to triggerers."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("owner", sa.Column("uses_triggerers", sa.Boolean()))
