"""Backfills and assets."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from verdag.store.tables.columns import Json, Key, Moment, metadata, run_key

backfill = Table(
    "backfill",
    metadata,
    Column("key", Key, primary_key=True),
    Column("dag_id", Text, nullable=False, index=True),
    Column("from_date", Moment, nullable=False),
    Column("to_date", Moment, nullable=False),
    Column("conf", Json(), nullable=False),
    Column("is_paused", Boolean, nullable=False, default=False),
    Column("reprocess_behavior", Text, nullable=False),
    Column("run_backwards", Boolean, nullable=False, default=False),
    Column("max_active_runs", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("completed_at", Moment),
)

asset = Table(
    "asset",
    metadata,
    Column("key", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("uri", Text, nullable=False),
    Column("group", Text, nullable=False),
    Column("extra", Json(), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    UniqueConstraint("name", "uri"),
)

asset_event = Table(
    "asset_event",
    metadata,
    Column("key", Key, primary_key=True),
    Column("asset_key", Key, ForeignKey("asset.key", ondelete="CASCADE"), nullable=False),
    Column("extra", Json(), nullable=False),
    Column("aliases", Json(), nullable=False),
    Column("source_dag_id", Text),
    Column("source_run_id", Text),
    Column("source_task_id", Text),
    Column("source_map_index", Integer),
    Column("created_at", Moment, nullable=False),
    Index(None, "asset_key", "created_at"),
)

consumed_event = Table(
    "consumed_event",
    metadata,
    run_key(primary_key=True),
    Column("event_key", Key, ForeignKey("asset_event.key", ondelete="CASCADE"), primary_key=True),
)
