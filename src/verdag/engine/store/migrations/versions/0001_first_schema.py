"""The first schema. A migration that has been released is never edited."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_account"),
    )
    op.create_table(
        "asset",
        sa.Column("key", KEY, nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("uri", sa.Text(), nullable=False),
        sa.Column("group", sa.Text(), nullable=False),
        sa.Column("extra", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_asset"),
        sa.UniqueConstraint("identity", name="uq_asset_identity"),
    )
    op.create_index("ix_asset_name", "asset", ["name"], postgresql_using="hash")
    op.create_index("ix_asset_uri", "asset", ["uri"], postgresql_using="hash")
    op.create_table(
        "asset_alias",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_asset_alias"),
        sa.UniqueConstraint("name", name="uq_asset_alias_name"),
    )
    op.create_table(
        "asset_state",
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("standalone", sa.Boolean(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text()),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("identity", "standalone", "key", name="pk_asset_state"),
    )
    op.create_table(
        "code_blob",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("deflated", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_code_blob"),
    )
    op.create_table(
        "code_snapshot",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("stored_at", MOMENT, nullable=False),
        sa.Column("manifest", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_code_snapshot"),
    )
    op.create_table(
        "connection",
        sa.Column("conn_id", sa.Text(), nullable=False),
        sa.Column("conn_type", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("host", sa.Text()),
        sa.Column("login", sa.Text()),
        sa.Column("schema", sa.Text()),
        sa.Column("port", sa.Integer()),
        sa.Column("encrypted_password", sa.Text()),
        sa.Column("encrypted_extra", sa.Text()),
        sa.PrimaryKeyConstraint("conn_id", name="pk_connection"),
    )
    op.create_table(
        "dag_file",
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("inputs", sa.Text(), nullable=False),
        sa.Column("dag_ids", sa.Text(), nullable=False),
        sa.Column("reads_outside", sa.Boolean(), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.Column("compiled_from", sa.Text(), nullable=False),
        sa.Column("published_from", sa.Text()),
        sa.Column("compiled", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("file", name="pk_dag_file"),
    )
    op.create_index("ix_dag_file_compiled_from", "dag_file", ["compiled_from"])
    op.create_table(
        "dag_version",
        sa.Column("key", KEY, nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer()),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("spec_hash", sa.Text(), nullable=False),
        sa.Column("graph_revision", sa.Text(), nullable=False),
        sa.Column("source_sha256", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("contract", sa.Text()),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_dag_version"),
        sa.UniqueConstraint("dag_id", "number", name="uq_dag_version_dag_id_number"),
        sa.UniqueConstraint("uid", name="uq_dag_version_uid"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_dag_version_dag_id_fingerprint", "dag_version", ["dag_id", "fingerprint"])
    op.create_table(
        "event_log",
        sa.Column("key", KEY, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("user", sa.Text()),
        sa.Column("dag_id", sa.Text()),
        sa.Column("run_id", sa.Text()),
        sa.Column("task_id", sa.Text()),
        sa.Column("map_index", sa.Integer()),
        sa.Column("try_number", sa.Integer()),
        sa.Column("extra", sa.Text()),
        sa.PrimaryKeyConstraint("key", name="pk_event_log"),
    )
    op.create_index("ix_event_log_dag_id_created_at", "event_log", ["dag_id", "created_at"])
    op.create_table(
        "import_error",
        sa.Column("key", KEY, nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_import_error"),
        sa.UniqueConstraint("file", name="uq_import_error_file"),
    )
    op.create_table(
        "notice",
        sa.Column("key", KEY, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("due_at", MOMENT, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_notice"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_notice_due_at", "notice", ["due_at"])
    op.create_table(
        "owner",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("serves", sa.Boolean(), nullable=False),
        sa.Column("hostname", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("renewed_at", MOMENT, nullable=False),
        sa.Column("lease_until", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_owner"),
    )
    op.create_table(
        "pool",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("include_deferred", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_pool"),
    )
    op.create_table(
        "revoked_token",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("expires_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_revoked_token"),
    )
    op.create_table(
        "variable",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("encrypted_value", sa.Text()),
        sa.Column("description", sa.Text()),
        sa.PrimaryKeyConstraint("key", name="pk_variable"),
    )
    op.create_table(
        "alias_asset",
        sa.Column("alias_key", KEY, nullable=False),
        sa.Column("asset_key", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["alias_key"], ["asset_alias.key"], name="fk_alias_asset_alias_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["asset_key"], ["asset.key"], name="fk_alias_asset_asset_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("alias_key", "asset_key", name="pk_alias_asset"),
    )
    op.create_index("ix_alias_asset_asset_key", "alias_asset", ["asset_key"])
    op.create_table(
        "asset_event",
        sa.Column("key", KEY, nullable=False),
        sa.Column("asset_key", KEY, nullable=False),
        sa.Column("extra", sa.Text(), nullable=False),
        sa.Column("source_dag_id", sa.Text()),
        sa.Column("source_run_id", sa.Text()),
        sa.Column("source_task_id", sa.Text()),
        sa.Column("source_map_index", sa.Integer(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["asset_key"], ["asset.key"], name="fk_asset_event_asset_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_asset_event"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_asset_event_asset_key_created_at", "asset_event", ["asset_key", "created_at"])
    op.create_index("ix_asset_event_source_dag_id_source_run_id", "asset_event", ["source_dag_id", "source_run_id"])
    op.create_table(
        "dag",
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("version_key", KEY, nullable=False),
        sa.Column("is_paused", sa.Boolean(), nullable=False),
        sa.Column("is_stale", sa.Boolean(), nullable=False),
        sa.Column("file", sa.Text()),
        sa.Column("display_name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("owners", sa.Text(), nullable=False),
        sa.Column("timetable_summary", sa.Text()),
        sa.Column("timetable_description", sa.Text()),
        sa.Column("max_active_runs", sa.Integer(), nullable=False),
        sa.Column("has_asset_schedule", sa.Boolean(), nullable=False),
        sa.Column("asset_condition", sa.Text()),
        sa.Column("parsed_at", MOMENT, nullable=False),
        sa.Column("parse_seconds", sa.Float()),
        sa.Column("next_logical_date", MOMENT),
        sa.Column("next_interval_start", MOMENT),
        sa.Column("next_interval_end", MOMENT),
        sa.Column("next_run_after", MOMENT),
        sa.Column("schedule_hash", sa.Text()),
        sa.Column("last_interval_start", MOMENT),
        sa.Column("last_interval_end", MOMENT),
        sa.ForeignKeyConstraint(["version_key"], ["dag_version.key"], name="fk_dag_version_key"),
        sa.PrimaryKeyConstraint("dag_id", name="pk_dag"),
    )
    op.create_index("ix_dag_file", "dag", ["file"])
    op.create_index("ix_dag_is_paused_is_stale_next_run_after", "dag", ["is_paused", "is_stale", "next_run_after"])
    op.create_table(
        "dag_run",
        sa.Column("key", KEY, nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("version_key", KEY, nullable=False),
        sa.Column("standalone", sa.Boolean(), nullable=False),
        sa.Column("run_type", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("state_policy", sa.Text(), nullable=False),
        sa.Column("logical_date", MOMENT),
        sa.Column("data_interval_start", MOMENT),
        sa.Column("data_interval_end", MOMENT),
        sa.Column("run_after", MOMENT, nullable=False),
        sa.Column("queued_at", MOMENT),
        sa.Column("start_date", MOMENT),
        sa.Column("end_date", MOMENT),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("triggered_by", sa.Text(), nullable=False),
        sa.Column("triggering_user", sa.Text()),
        sa.Column("backfill_id", KEY),
        sa.Column("clear_number", sa.Integer(), nullable=False),
        sa.Column("marked_by", sa.Text()),
        sa.Column("timed_out", sa.Boolean(), nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("owner", sa.Text()),
        sa.Column("revision", KEY, nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("conf", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["version_key"], ["dag_version.key"], name="fk_dag_run_version_key"),
        sa.PrimaryKeyConstraint("key", name="pk_dag_run"),
        sa.UniqueConstraint("dag_id", "run_id", name="uq_dag_run_dag_id_run_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_dag_run_backfill_id", "dag_run", ["backfill_id"])
    op.create_index("ix_dag_run_dag_id_run_after", "dag_run", ["dag_id", "run_after"])
    op.create_index(
        "ix_dag_run_false_green",
        "dag_run",
        ["end_date"],
        sqlite_where=sa.text("state = 'success' AND decision != 'ACCEPT'"),
        postgresql_where=sa.text("state = 'success' AND decision != 'ACCEPT'"),
    )
    op.create_index("ix_dag_run_state_dag_id_run_after", "dag_run", ["state", "dag_id", "run_after"])
    op.create_index("ix_dag_run_version_key", "dag_run", ["version_key"])
    op.create_index(
        "uq_dag_run_logical_date",
        "dag_run",
        ["dag_id", "logical_date"],
        unique=True,
        sqlite_where=sa.text("standalone = false"),
        postgresql_where=sa.text("standalone = false"),
    )
    op.create_table(
        "alias_event",
        sa.Column("alias_key", KEY, nullable=False),
        sa.Column("event_key", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["alias_key"], ["asset_alias.key"], name="fk_alias_event_alias_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["event_key"], ["asset_event.key"], name="fk_alias_event_event_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("alias_key", "event_key", name="pk_alias_event"),
    )
    op.create_index("ix_alias_event_event_key", "alias_event", ["event_key"])
    op.create_table(
        "asset_reference",
        sa.Column("key", KEY, nullable=False),
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Text()),
        sa.Column("is_alias", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("uri", sa.Text()),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_asset_reference_dag_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_asset_reference"),
    )
    op.create_index("ix_asset_reference_dag_id", "asset_reference", ["dag_id"])
    op.create_index("ix_asset_reference_name", "asset_reference", ["name"], postgresql_using="hash")
    op.create_index("ix_asset_reference_uri", "asset_reference", ["uri"], postgresql_using="hash")
    op.create_table(
        "backfill",
        sa.Column("key", KEY, nullable=False),
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("from_date", MOMENT, nullable=False),
        sa.Column("to_date", MOMENT, nullable=False),
        sa.Column("conf", sa.Text(), nullable=False),
        sa.Column("is_paused", sa.Boolean(), nullable=False),
        sa.Column("reprocess_behavior", sa.Text(), nullable=False),
        sa.Column("run_backwards", sa.Boolean(), nullable=False),
        sa.Column("on_latest_version", sa.Boolean(), nullable=False),
        sa.Column("max_active_runs", sa.Integer(), nullable=False),
        sa.Column("triggering_user", sa.Text()),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("completed_at", MOMENT),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_backfill_dag_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_backfill"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_backfill_completed_at", "backfill", ["completed_at"])
    op.create_index("ix_backfill_dag_id", "backfill", ["dag_id"])
    op.create_table(
        "busy_agent",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("heard_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_busy_agent_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token", name="pk_busy_agent"),
    )
    op.create_index("ix_busy_agent_run_key_task_id_map_index", "busy_agent", ["run_key", "task_id", "map_index"])
    op.create_table(
        "consumed_event",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("event_key", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["event_key"], ["asset_event.key"], name="fk_consumed_event_event_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_consumed_event_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "event_key", name="pk_consumed_event"),
    )
    op.create_index("ix_consumed_event_event_key", "consumed_event", ["event_key"])
    op.create_table(
        "dag_tag",
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_dag_tag_dag_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("dag_id", "name", name="pk_dag_tag"),
    )
    op.create_table(
        "favorite",
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_favorite_dag_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user", "dag_id", name="pk_favorite"),
    )
    op.create_table(
        "held_update",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("try_number", sa.Integer(), nullable=False),
        sa.Column("updates", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_held_update_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", name="pk_held_update"),
    )
    op.create_table(
        "inbox",
        sa.Column("key", KEY, nullable=False),
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_inbox_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_inbox"),
    )
    op.create_index("ix_inbox_run_key", "inbox", ["run_key"])
    op.create_table(
        "log_piece",
        sa.Column("log", sa.Text(), nullable=False),
        sa.Column("stop", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("piece_id", sa.Text(), nullable=False),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_log_piece_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("log", "stop", name="pk_log_piece"),
        sa.UniqueConstraint("piece_id", name="uq_log_piece_piece_id"),
    )
    op.create_index("ix_log_piece_run_key", "log_piece", ["run_key"])
    op.create_table(
        "queued_event",
        sa.Column("dag_id", sa.Text(), nullable=False),
        sa.Column("event_key", KEY, nullable=False),
        sa.Column("asset_key", KEY, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("weighed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_queued_event_dag_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["event_key"], ["asset_event.key"], name="fk_queued_event_event_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dag_id", "event_key", name="pk_queued_event"),
    )
    op.create_index("ix_queued_event_event_key", "queued_event", ["event_key"])
    op.create_index("ix_queued_event_weighed_dag_id", "queued_event", ["weighed", "dag_id"])
    op.create_table(
        "rendered_fields",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("fields", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_rendered_fields_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", name="pk_rendered_fields"),
    )
    op.create_table(
        "task_instance",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("try_number", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("max_tries", sa.Integer(), nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("scheduled_at", MOMENT),
        sa.Column("queued_at", MOMENT),
        sa.Column("start_date", MOMENT),
        sa.Column("end_date", MOMENT),
        sa.Column("duration", sa.Float()),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("hostname", sa.Text()),
        sa.Column("pid", sa.Integer()),
        sa.Column("rendered_map_index", sa.Text()),
        sa.Column("token", sa.Text()),
        sa.Column("map_length", sa.Integer()),
        sa.Column("has_result", sa.Boolean(), nullable=False),
        sa.Column("due_at", MOMENT),
        sa.Column("reschedules", sa.Integer(), nullable=False),
        sa.Column("first_poke_at", MOMENT),
        sa.Column("placements", sa.Integer(), nullable=False),
        sa.Column("deferral", sa.Text()),
        sa.Column("resumption", sa.Text()),
        sa.Column("pool", sa.Text(), nullable=False),
        sa.Column("pool_slots", sa.Integer(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("operator", sa.Text()),
        sa.Column("operator_class", sa.Text()),
        sa.Column("display_name", sa.Text()),
        sa.Column("claimed_by", sa.Text()),
        sa.Column("heartbeat_at", MOMENT),
        sa.Column("note", sa.Text()),
        sa.CheckConstraint(
            "(token IS NOT NULL) = (state = 'queued' OR state = 'running' OR state = 'deferred')",
            name=op.f("ck_task_instance_token_while_live"),
        ),
        sa.CheckConstraint("state = 'none' OR reason IS NOT NULL", name=op.f("ck_task_instance_state_has_reason")),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_task_instance_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", name="pk_task_instance"),
    )
    op.create_index(
        "uq_task_instance_token",
        "task_instance",
        ["token"],
        unique=True,
        sqlite_where=sa.text("token IS NOT NULL"),
        postgresql_where=sa.text("token IS NOT NULL"),
    )
    op.create_table(
        "task_state",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("expires_at", MOMENT),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_task_state_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", "key", name="pk_task_state"),
    )
    op.create_table(
        "task_try",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("try_number", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("max_tries", sa.Integer(), nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("scheduled_at", MOMENT),
        sa.Column("queued_at", MOMENT),
        sa.Column("start_date", MOMENT),
        sa.Column("end_date", MOMENT),
        sa.Column("duration", sa.Float()),
        sa.Column("updated_at", MOMENT, nullable=False),
        sa.Column("hostname", sa.Text()),
        sa.Column("pid", sa.Integer()),
        sa.Column("rendered_map_index", sa.Text()),
        sa.Column("version_key", KEY, nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_task_try_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", "try_number", name="pk_task_try"),
    )
    op.create_table(
        "verdict",
        sa.Column("key", KEY, nullable=False),
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("run_state", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("reasons", sa.Text(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_verdict_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_verdict"),
    )
    op.create_index("ix_verdict_run_key", "verdict", ["run_key"])
    op.create_table(
        "xcom",
        sa.Column("run_key", KEY, nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("map_index", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("is_dag_result", sa.Boolean(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_key"], ["dag_run.key"], name="fk_xcom_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", "task_id", "map_index", "key", name="pk_xcom"),
    )
    op.create_table(
        "backfill_slot",
        sa.Column("backfill_key", KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("interval_start", MOMENT, nullable=False),
        sa.Column("interval_end", MOMENT, nullable=False),
        sa.ForeignKeyConstraint(
            ["backfill_key"], ["backfill.key"], name="fk_backfill_slot_backfill_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("backfill_key", "position", name="pk_backfill_slot"),
    )
    op.execute("INSERT INTO pool VALUES ('default_pool', 128, 'Default pool', false)")
