"""The deadlines of runs."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text

from verdag.core.model.deadlines import DeadlineState
from verdag.engine.store.tables.columns import Key, MaskedProse, Moment, Prose, Word, metadata, run_key

deadline = Table(
    "deadline",
    metadata,
    run_key(primary_key=True),
    Column("position", Integer, primary_key=True),
    # The run may move on to another version. This one is kept, for the alert's callback.
    Column("version_key", Key, ForeignKey("dag_version.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("standalone", Boolean, nullable=False),
    Column("name", Prose),  # these two repeat the alert, for lists to be ordered by
    Column("callback_type", Text, nullable=False),
    Column("state", Word(DeadlineState), nullable=False),
    Column("reference_time", Moment),
    Column("deadline_time", Moment),
    Column("succeeded_at", Moment),
    Column("detail", MaskedProse),
    Column("callback_key", Key, ForeignKey("callback.key", ondelete="SET NULL"), index=True),
    Column("due_at", Moment),  # when it is to be resolved or missed; NULL once it is settled
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index(None, "standalone", "due_at"),
)
