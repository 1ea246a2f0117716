"""Which hooks have listeners, so that an event which nobody listens to starts no process."""

from sqlalchemy import Column, ForeignKey, Table, Text

from verdag.engine.store.tables.columns import Key, metadata

listener_hook = Table(
    "listener_hook",
    metadata,
    Column("source", Text, primary_key=True),  # a hash of the file whose import found the listener, or a run's uid
    Column("hook", Text, primary_key=True),
    Column("run_key", Key, ForeignKey("dag_run.key", ondelete="CASCADE"), index=True),  # only for `verdag run`
)
