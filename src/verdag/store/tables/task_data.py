"""What tasks leave behind."""

from sqlalchemy import Boolean, Column, Table, Text

from verdag.store.tables.columns import Json, Moment, instance_key, metadata

xcom = Table(
    "xcom",
    metadata,
    *instance_key(),
    Column("key", Text, primary_key=True),
    Column("is_dag_result", Boolean, nullable=False, default=False),
    Column("created_at", Moment, nullable=False),
    Column("value", Text, nullable=False),  # JSON, as the SDK serialised it
)

rendered_fields = Table(
    "rendered_fields",
    metadata,
    *instance_key(),
    Column("fields", Json(), nullable=False),
)
