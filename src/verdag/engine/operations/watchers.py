"""What comes of a watcher's trigger: asset events, and word of its failures."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from verdag.core.model import limits
from verdag.core.model.documents import nests_too_deep
from verdag.core.model.errors import LimitExceeded, NotFound
from verdag.core.model.params import check_for_tasks
from verdag.engine.store import asset_events, event_log, watchers


def post_event(tx: Connection, trigger: str, event_id: str, payload: Any, now: datetime) -> None:
    """One event for each asset that the trigger watches. The caller wakes the scheduler."""
    extra = {"from_trigger": True, "payload": payload}
    if nests_too_deep(extra):
        raise LimitExceeded(f"The trigger's event nests deeper than {limits.NESTING_DEPTH} levels.", "Flatten it.")
    check_for_tasks("The trigger's event", extra)
    if not (watched := watchers.watched_by(tx, trigger)):  # so that the trigger does not tell its source of success
        raise NotFound("The event was not stored, because an edit has just removed or replaced its trigger.")
    if watchers.note_event(tx, trigger, event_id):
        for asset, name in watched:
            asset_events.add_event(tx, asset, extra, now, watcher=name)


def note_health(tx: Connection, trigger: str, failure: str | None, now: datetime) -> None:
    """The event log gets the first failure of a series, and its end."""
    failure = failure and failure[: limits.ERROR_CHARS]
    for each in watchers.note_health(tx, trigger, failure, now):
        extra = {"watcher": each.name} | ({"failure": failure} if failure else {})
        event = "watcher_failed" if failure else "watcher_recovered"
        event_log.record(tx, now, event, "scheduler", dag_id=each.dag_id, extra=extra)
