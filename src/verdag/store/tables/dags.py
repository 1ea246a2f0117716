"""DAGs and their versions."""

from sqlalchemy import Boolean, Column, Float, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from verdag.model.runs import Code
from verdag.store.tables.columns import Json, Key, Moment, Prose, metadata

dag_version = Table(
    "dag_version",
    metadata,
    Column("key", Key, primary_key=True),
    Column("uid", Text, nullable=False, unique=True),
    Column("dag_id", Text, nullable=False),
    Column("number", Integer),  # NULL for a version that only `verdag run` has used
    Column("fingerprint", Text, nullable=False),  # of the spec with its `about`, the code and the contract
    Column("spec_hash", Text, nullable=False),
    Column("graph_revision", Text, nullable=False),
    Column("source_sha256", Text, nullable=False),
    Column("code", Json(Code), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("contract", Text),
    Column("spec", Text, nullable=False),
    Column("source", Prose, nullable=False),
    UniqueConstraint("dag_id", "number"),
    Index(None, "dag_id", "fingerprint"),
    sqlite_autoincrement=True,  # versions are cached by key, so a key is never used again
)

# The DAGs that a server knows. Beside the pause, this repeats what lists need from the latest version.
dag = Table(
    "dag",
    metadata,
    Column("dag_id", Text, primary_key=True),
    Column("version_key", Key, ForeignKey("dag_version.key"), nullable=False),
    Column("is_paused", Boolean, nullable=False),
    Column("is_stale", Boolean, nullable=False, default=False),  # its file is gone or broken
    Column("file", Text),  # relative to the DAG folder; NULL for a registered spec
    Column("display_name", Prose, nullable=False),
    Column("description", Prose),
    Column("owners", Prose, nullable=False),  # separated by ", "
    Column("timetable_summary", Text),
    Column("timetable_description", Text),
    Column("max_active_runs", Integer, nullable=False),
    Column("has_asset_schedule", Boolean, nullable=False, default=False),
    Column("parsed_at", Moment, nullable=False),
    Column("parse_seconds", Float),
    Column("next_logical_date", Moment),
    Column("next_interval_start", Moment),
    Column("next_interval_end", Moment),
    Column("next_run_after", Moment, index=True),
)

dag_tag = Table(
    "dag_tag",
    metadata,
    Column("dag_id", Text, ForeignKey("dag.dag_id", ondelete="CASCADE"), primary_key=True),
    Column("name", Prose, primary_key=True),
)

import_error = Table(
    "import_error",
    metadata,
    Column("key", Key, primary_key=True),
    Column("file", Text, nullable=False, unique=True),
    Column("message", Prose, nullable=False),
    Column("created_at", Moment, nullable=False),
)
