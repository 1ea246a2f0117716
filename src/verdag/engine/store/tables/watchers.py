"""Asset watchers, and the servers that run them."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from verdag.engine.store.tables.columns import Key, MaskedProse, Moment, Prose, metadata

# The watchers that the latest version of each DAG defines. The rows of one trigger share its state.
asset_watcher = Table(
    "asset_watcher",
    metadata,
    Column("dag_id", Text, ForeignKey("dag.dag_id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),  # among the watchers of its spec
    Column("asset_key", Key, ForeignKey("asset.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("name", Prose, nullable=False),
    Column("trigger", Text, nullable=False, index=True),  # a hash of its class and arguments
    Column("created_at", Moment, nullable=False),
    Column("last_event", Text),  # so that a request which is repeated stores no second event
    Column("failure", MaskedProse),
    Column("failed_at", Moment),
)

# Which server runs a trigger, or the triggers of a shared stream. It holds for as long as that server's lease.
watcher_claim = Table(
    "watcher_claim",
    metadata,
    Column("job", Text, primary_key=True),
    Column("owner", Text, nullable=False),
)
