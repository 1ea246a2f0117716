"""A run's deadlines: one for each alert of the version that the run was created with.

    unresolved ──▶ pending ──▶ met | missed
         └───────▶ unset | failed

Only a success at which the scheduler arrives meets a deadline. As in Airflow, a run that fails or is marked keeps it.
"""

import uuid
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar

from msgspec import Struct

from verdag.core.model.callback_kind import CallbackKind
from verdag.core.model.deadline_alerts import DeadlineAlert


class DeadlineState(StrEnum):
    UNRESOLVED = "unresolved"  # its time is still to be asked of user code
    PENDING = "pending"
    MET = "met"
    MISSED = "missed"  # and its callback is queued, in the same transaction
    UNSET = "unset"  # its reference has no time for this run
    FAILED = "failed"  # its time could not be worked out


class Deadline(Struct, frozen=True, kw_only=True):
    run_key: int
    position: int  # among the alerts of its version
    version_key: int
    state: DeadlineState
    reference_time: datetime | None = None  # of a built-in reference
    deadline_time: datetime | None = None
    succeeded_at: datetime | None = None  # of its run, if that was before it was settled
    detail: str | None = None  # why it is unset or failed
    callback_key: int | None = None


class DeadlineCallback(CallbackKind, frozen=True, kw_only=True, tag="deadline"):
    imports_dag: ClassVar[bool] = True

    dag_id: str
    position: int
    alert: DeadlineAlert
    deadline_id: str
    deadline_time: datetime
    dag_run: dict[str, Any]  # as Airflow's REST API shows it


def deadline_uuid(run_uid: str, position: int) -> uuid.UUID:
    return uuid.uuid5(uuid.UUID(run_uid), f"deadline {position}")
