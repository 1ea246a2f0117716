"""Adds the version that ran each instance, the tasks that were cleared without it, and when a run was marked."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# For each instance that a clear left alone, the version that its run had then. A try that was archived after the
# instance began says so. Failing that, an instance that is older than its run's version had the version before.
_LEFT_ALONE = """
SELECT i.run_key, i.task_id, i.map_index, r.version_key AS now_on, COALESCE(
    NULLIF((SELECT t.version_key FROM task_try t WHERE t.run_key = r.key AND t.updated_at > i.start_date
     ORDER BY t.updated_at LIMIT 1), r.version_key),
    (SELECT e.key FROM dag_version e WHERE e.dag_id = r.dag_id AND e.number IS NOT NULL AND e.created_at <= i.start_date
     AND i.start_date < v.created_at ORDER BY e.created_at DESC LIMIT 1)
) AS ran_on
FROM dag_run r JOIN dag_version v ON v.key = r.version_key JOIN task_instance i ON i.run_key = r.key
WHERE r.clear_number > 0 AND i.start_date IS NOT NULL
"""
_RECORD = """
UPDATE task_instance SET version_key = :ran_on, ran_on = :revisions
WHERE run_key = :run_key AND task_id = :task_id AND map_index = :map_index
"""


def upgrade() -> None:
    op.add_column("dag_run", sa.Column("marked_at", sa.DateTime(timezone=True)))
    op.add_column("task_instance", sa.Column("version_key", sa.BigInteger().with_variant(sa.Integer(), "sqlite")))
    op.add_column("task_instance", sa.Column("ran_on", sa.Text()))
    op.add_column("task_instance", sa.Column("outdated_by", sa.Text()))
    tx = op.get_bind()
    moved = [row._asdict() for row in tx.execute(sa.text(_LEFT_ALONE)) if row.ran_on not in (None, row.now_on)]
    revisions = {key: _revisions(tx, key) for key in {row["ran_on"] for row in moved}}
    if moved:
        tx.execute(sa.text(_RECORD), [{**row, "revisions": revisions[row["ran_on"]]} for row in moved])


def _revisions(tx: sa.Connection, key: int) -> str:
    known: dict[str, Any] = {}
    for row in tx.execute(sa.text("SELECT graph_revision, spec FROM dag_version WHERE key = :key"), {"key": key}):
        source = json.loads(row.spec).get("about", {}).get("source_sha256")
        known = {"graph_revision": row.graph_revision, "source_sha256": source}
    return json.dumps([known])
