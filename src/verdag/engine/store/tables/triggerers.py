"""The triggerers, and the triggers and watchers that each of them runs."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from verdag.engine.store.tables.columns import Json, Key, Moment, Prose, metadata

triggerer = Table(
    "triggerer",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hostname", Prose, nullable=False),
    Column("queues", Json(frozenset[str])),  # NULL for all
    Column("heard_at", Moment, nullable=False),
)


def _claimant() -> Column[str]:
    """NULL while it waits for one."""
    return Column("triggerer", Text, ForeignKey("triggerer.id", ondelete="SET NULL"), index=True)


# A row outlasts its token, and even its run, until the trigger has stopped.
trigger_claim = Table(
    "trigger_claim",
    metadata,
    Column("token", Text, primary_key=True),
    _claimant(),
    Column("run_key", Key, nullable=False),
    Column("task_id", Text, nullable=False),
    Column("map_index", Integer, nullable=False),
    Column("is_over", Boolean, nullable=False),  # the trigger has fired or stopped
    Index(None, "run_key", "task_id", "map_index"),
)

# What a server wants to have run. It decides when a watcher starts and stops, as it does for one that it runs itself.
watcher_offer = Table(
    "watcher_offer",
    metadata,
    Column("token", Text, primary_key=True),
    _claimant(),
    Column("owner", Text, nullable=False),
    Column("stop_for_good", Boolean),  # NULL while it is to run
    Column("failure", Prose),
    Column("job", Text, nullable=False),  # JSON
    Column("log", LargeBinary, nullable=False),  # until its server has taken it
)
