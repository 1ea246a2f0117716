"""That a person has seen a false green."""

from sqlalchemy import Column, Table

from verdag.engine.store.tables.columns import Key, Moment, Prose, metadata, run_key

# It holds while `verdict_key` is the run's latest verdict. The event log has the earlier ones.
acknowledgement = Table(
    "acknowledgement",
    metadata,
    run_key(primary_key=True),
    Column("verdict_key", Key, nullable=False),
    Column("user", Prose),
    Column("note", Prose, nullable=False),
    Column("created_at", Moment, nullable=False),
)
