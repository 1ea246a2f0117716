"""Variables, Connections and pools."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

from verdag.store.tables.columns import Prose, metadata

variable = Table(
    "variable",
    metadata,
    Column("key", Text, primary_key=True),
    Column("encrypted_value", Text, nullable=False),
    Column("description", Prose),
)

connection = Table(
    "connection",
    metadata,
    Column("conn_id", Text, primary_key=True),
    Column("conn_type", Text, nullable=False),
    Column("description", Prose),
    Column("host", Text),
    Column("login", Text),
    Column("schema", Text),
    Column("port", Integer),
    Column("encrypted_password", Text),
    Column("encrypted_extra", Text),
)

pool = Table(
    "pool",
    metadata,
    Column("name", Text, primary_key=True),
    Column("slots", Integer, nullable=False),  # -1 for no limit
    Column("description", Prose),
    Column("include_deferred", Boolean, nullable=False, default=False),
)
