"""Variables, Connections and pools."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

from verdag.engine.store.tables.columns import Prose, metadata

variable = Table(
    "variable",
    metadata,
    Column("key", Prose, primary_key=True),
    Column("encrypted_value", Text),
    Column("description", Prose),
)

connection = Table(
    "connection",
    metadata,
    Column("conn_id", Prose, primary_key=True),
    Column("conn_type", Prose, nullable=False),
    Column("description", Prose),
    Column("host", Prose),
    Column("login", Prose),
    Column("schema", Prose),
    Column("port", Integer),
    Column("encrypted_password", Text),
    Column("encrypted_extra", Text),
)

pool = Table(
    "pool",
    metadata,
    Column("name", Prose, primary_key=True),
    Column("slots", Integer, nullable=False),  # -1 for no limit
    Column("description", Prose),
    Column("include_deferred", Boolean, nullable=False, default=False),
)
