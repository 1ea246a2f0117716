"""What tasks leave behind."""

from sqlalchemy import Boolean, Column, Table, Text

from verdag.engine.store.tables.columns import IndexedKey, Json, MaskedJson, Moment, Prose, instance_key, metadata

xcom = Table(
    "xcom",
    metadata,
    *instance_key(),
    Column("key", IndexedKey, primary_key=True),
    Column("is_dag_result", Boolean, nullable=False, default=False),
    Column("created_at", Moment, nullable=False),
    Column("value", Text, nullable=False),  # JSON, as the SDK serialised it
    Column("whole_key", Prose),
)

# A copy of each XCom whose custom backend purges. It outlasts a retry and a clear, until the next attempt purges it.
xcom_to_purge = Table(
    "xcom_to_purge",
    metadata,
    *instance_key(),
    Column("key_sha256", Text, primary_key=True),
    Column("key", Json(str), nullable=False),  # exactly as the backend knows it
    Column("value", Text, nullable=False),  # JSON
)

rendered_fields = Table(
    "rendered_fields",
    metadata,
    *instance_key(),
    Column("fields", MaskedJson(), nullable=False),
)

# What a task keeps for its own later tries. Unlike its XComs, this outlasts a retry and a clear.
task_state = Table(
    "task_state",
    metadata,
    *instance_key(),
    Column("key", IndexedKey, primary_key=True),
    Column("updated_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("value", Text, nullable=False),  # JSON
    Column("whole_key", Prose),
)

# The runs that a task has triggered or reset, so that a request which is sent again changes nothing.
triggered_run = Table(
    "triggered_run",
    metadata,
    *instance_key(),
    Column("dag_id", Text, primary_key=True),
    Column("asked_run_id", Text, primary_key=True),
    Column("run_id", Text, nullable=False),  # another, if the run was found by its logical date
    Column("request_sha256", Text, nullable=False),  # of the latest request, with its attempt's token
)
