"""What agents on other machines need."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, Table, Text

from verdag.engine.store.tables.columns import Moment, metadata, run_key

# Agents whose task may still be running. A row outlasts its token, so that a replacement can wait for it.
busy_agent = Table(
    "busy_agent",
    metadata,
    Column("token", Text, primary_key=True),
    run_key(),
    Column("task_id", Text, nullable=False),
    Column("map_index", Integer, nullable=False),
    Column("heard_at", Moment, nullable=False),
    Index(None, "run_key", "task_id", "map_index"),
)

# Logs that every server must be able to read.
log_piece = Table(
    "log_piece",
    metadata,
    Column("log", Text, primary_key=True),  # names the try
    Column("stop", BigInteger, primary_key=True, autoincrement=False),  # the log's size with this piece
    run_key(),
    Column("piece_id", Text, nullable=False, unique=True),  # so that one which is sent twice is kept once
    Column("lines", LargeBinary, nullable=False),
    Index(None, "run_key"),
)
