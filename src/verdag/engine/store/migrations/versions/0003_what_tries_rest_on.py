"""Adds the version that ran each instance, the tasks that were cleared without it, and when a run was marked."""

import functools
import json
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# Only a clear moves a run, and only to a later version.
_MAY_HAVE_MOVED = """
SELECT r.key, r.dag_id, r.version_key, v.created_at FROM dag_run r JOIN dag_version v ON v.key = r.version_key
WHERE r.clear_number > 0 AND v.number > 1
"""
_ARCHIVED = "SELECT updated_at, version_key FROM task_try WHERE run_key = :key ORDER BY updated_at"
_VERSIONS = "SELECT created_at, key FROM dag_version WHERE dag_id = :dag_id AND number IS NOT NULL ORDER BY created_at"
_BEGUN = "SELECT task_id, map_index, start_date FROM task_instance WHERE run_key = :key AND start_date IS NOT NULL"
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
    revisions = functools.cache(lambda key: _revisions(tx, key))
    versions = functools.cache(lambda dag_id: tx.execute(sa.text(_VERSIONS), {"dag_id": dag_id}).all())
    for run in tx.execute(sa.text(_MAY_HAVE_MOVED)).all():
        archived, moved = tx.execute(sa.text(_ARCHIVED), {"key": run.key}).all(), []
        for row in tx.execute(sa.text(_BEGUN), {"key": run.key}).all():
            if key := _earlier_version(run, row.start_date, archived, versions(run.dag_id)):
                moved.append({**row._asdict(), "run_key": run.key, "ran_on": key, "revisions": revisions(key)})
        if moved:
            tx.execute(sa.text(_RECORD), moved)


def _earlier_version(run: Any, began: Any, archived: Sequence[Any], versions: Sequence[Any]) -> int | None:
    """The next try to be archived has the version that the run had when an instance began.

    Failing that, an instance that is older than its run's version had the one that was the latest then.
    """
    place = bisect_right(archived, began, key=itemgetter(0))
    if place < len(archived) and archived[place].version_key != run.version_key:
        return int(archived[place].version_key)
    count = bisect_right(versions, began, key=itemgetter(0))
    return int(versions[count - 1].key) if count and began < run.created_at else None


def _revisions(tx: sa.Connection, key: int) -> str:
    known: dict[str, Any] = {}
    for row in tx.execute(sa.text("SELECT graph_revision, spec FROM dag_version WHERE key = :key"), {"key": key}):
        source = json.loads(row.spec).get("about", {}).get("source_sha256")
        known = {"graph_revision": row.graph_revision, "source_sha256": source}
    return json.dumps([known])
