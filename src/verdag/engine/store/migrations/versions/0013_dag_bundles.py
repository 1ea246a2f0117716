"""Adds DAG bundles. All that is stored so far belongs to the bundle `dags-folder`."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def _bundle(name: str = "bundle") -> sa.Column[str]:
    return sa.Column(name, sa.Text(), nullable=False, server_default="dags-folder")


def upgrade() -> None:
    op.create_table(
        "dag_bundle",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_active", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("config_digest", sa.Text(), nullable=False),
        sa.Column("configured_by", sa.Text()),
        sa.Column("folder", sa.Text()),
        sa.Column("fetched", sa.Text()),
        sa.Column("refreshed_at", sa.DateTime(timezone=True)),
        sa.Column("refresh_asked", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_dag_bundle"),
    )
    op.add_column("dag", _bundle())
    op.add_column("dag_version", _bundle("bundle_name"))
    op.add_column("dag_version", sa.Column("bundle_version", sa.Text()))
    op.add_column("dag_version", sa.Column("bundle_url", sa.Text()))
    for table in ("dag_file", "import_error", "project_snapshot"):
        op.add_column(table, _bundle())
    with op.batch_alter_table("dag_file") as files:
        files.drop_constraint("pk_dag_file", type_="primary")
        files.create_primary_key("pk_dag_file", ["file", "bundle"])
    with op.batch_alter_table("import_error") as errors:
        errors.drop_constraint("uq_import_error_file", type_="unique")
        errors.create_unique_constraint("uq_import_error_file_bundle", ["file", "bundle"])
    with op.batch_alter_table("project_snapshot") as snapshots:
        snapshots.drop_constraint("pk_project_snapshot", type_="primary")
        snapshots.drop_column("key")
        snapshots.create_primary_key("pk_project_snapshot", ["bundle"])
