"""Adds an index of the bundles that wait for a fetch, since a server looks for them at every wake-up."""

from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.create_index("ix_dag_bundle_refresh_asked", "dag_bundle", ["refresh_asked"])
