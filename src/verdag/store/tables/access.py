"""Who may log in, and what each person changed."""

from sqlalchemy import Column, Index, Integer, Table, Text

from verdag.store.tables.columns import Key, Moment, Prose, metadata

event_log = Table(
    "event_log",
    metadata,
    Column("key", Key, primary_key=True),
    Column("created_at", Moment, nullable=False),
    Column("event", Text, nullable=False),
    Column("user", Prose),
    Column("dag_id", Prose),
    Column("run_id", Prose),
    Column("task_id", Prose),
    Column("map_index", Integer),
    Column("try_number", Integer),
    Column("extra", Prose),
    Index(None, "dag_id", "created_at"),
)
