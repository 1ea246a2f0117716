"""A backfill: runs of a DAG for a range of past dates."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct

from verdag.core.model.states import RUN_ENDED, RunState


class Reprocess(StrEnum):
    """Which of the runs that already exist in the range are run again."""

    NONE = "none"
    FAILED = "failed"
    COMPLETED = "completed"

    def covers(self, state: RunState) -> bool:
        return state in {Reprocess.FAILED: {RunState.FAILED}, Reprocess.COMPLETED: RUN_ENDED}.get(self, ())


class Backfill(Struct, frozen=True, kw_only=True):
    """The fields up to `key` are the request."""

    dag_id: str
    from_date: datetime
    to_date: datetime
    conf: dict[str, Any] = {}
    reprocess_behavior: Reprocess = Reprocess.NONE
    run_backwards: bool = False
    on_latest_version: bool = True  # for the runs that are run again
    max_active_runs: int = 10
    triggering_user: str | None = None

    key: int = 0
    is_paused: bool = False
    created_at: datetime | None = None
    updated_at: datetime | None = None
    completed_at: datetime | None = None
