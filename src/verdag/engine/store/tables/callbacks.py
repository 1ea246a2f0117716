"""The queue of callbacks."""

from sqlalchemy import Boolean, Column, Float, ForeignKey, Index, Integer, LargeBinary, Table, Text

from verdag.core.model.callbacks import CallbackState
from verdag.engine.store.tables.columns import Key, MaskedProse, Moment, Prose, Word, metadata

callback = Table(
    "callback",
    metadata,
    Column("key", Key, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("run_key", Key, ForeignKey("dag_run.key", ondelete="CASCADE"), index=True),
    Column("version_key", Key, ForeignKey("dag_version.key", ondelete="CASCADE"), index=True),
    Column("standalone", Boolean, nullable=False),
    Column("order_key", Text),  # a hash
    Column("queue", Prose),
    Column("timeout", Float, nullable=False),
    Column("state", Word(CallbackState), nullable=False),
    Column("token", Text, unique=True),  # while it is claimed or running
    Column("claimed_by", Prose),
    Column("placements", Integer, nullable=False),
    Column("hostname", Prose),
    Column("detail", MaskedProse),
    Column("created_at", Moment, nullable=False),
    Column("heartbeat_at", Moment),
    Column("start_date", Moment),
    Column("end_date", Moment),
    Column("payload", Text, nullable=False),  # JSON, perhaps of a kind that only a newer release knows
    Column("log", LargeBinary, nullable=False),
    Index(None, "state", "order_key", "key"),
    sqlite_autoincrement=True,  # the key gives the order
)
