"""The queue of callbacks: user code that is called once, outside any attempt.

    queued ──▶ claimed ──▶ running ──▶ success
       ▲──────────┘ └─────────┴──────▶ failed

An agent prepares a process for a claimed callback, and calls it only when `running` is stored. So one that is lost
before that is queued again, and one that is lost afterwards has failed.
"""

from enum import StrEnum
from typing import Annotated, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from verdag.core.model import limits
from verdag.core.model.attempts import Assignment, Callback
from verdag.core.model.deadlines import DeadlineCallback
from verdag.core.model.listeners import ProjectListeners, RunListeners
from verdag.core.model.runs import Code

NEWS_REQUEST = "CallbackNews"
CALLBACK_SECONDS = 600.0
CALLBACKS_AT_ONCE = 8  # for each server or worker
LISTENERS_AT_ONCE = 4  # of those, so that listeners which hang hold up no alert

Payload = Callback | DeadlineCallback | RunListeners | ProjectListeners
"""Each kind has its case in `verdag.runtime.task.callback_kinds`."""

KINDS = frozenset(str(each.__struct_config__.tag) for each in get_args(Payload))


class CallbackState(StrEnum):
    QUEUED = "queued"
    CLAIMED = "claimed"
    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"


class CallbackJob(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that an agent needs to call one callback."""

    token: str  # new for each claim
    payload: Payload
    code: Code  # with an empty `file` if the callback has only the project
    timeout: float = CALLBACK_SECONDS
    heartbeat: float = 5.0  # the seconds between two pieces of news, at most
    log_limit: int | None = None  # in place of that of its kind

    @property
    def assignment(self) -> Assignment | None:
        return assignment_of(self.payload)


class CallbackEnd(Struct, frozen=True, omit_defaults=True):
    failure: str | None = None
    never_began: bool = False  # and another process may do better, so it is queued again


class CallbackNews(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """From the agent that has the claim. Any news is a heartbeat, and may be sent twice."""

    token: str
    begins_on: Annotated[str, Meta(max_length=253)] | None = None  # the host, when it asks whether it may begin
    log: Annotated[bytes, Meta(max_length=2 * limits.CALLBACK_LOG_BYTES)] = b""
    log_offset: int = 0
    end: CallbackEnd | None = None


def assignment_of(payload: Payload) -> Assignment | None:
    assignment: Assignment | None = getattr(payload, "assignment", None)
    return assignment


def with_code(payload: Payload, code: Code) -> Payload:
    """For a machine that has the code in this place."""
    assignment = assignment_of(payload)
    return replace(payload, assignment=replace(assignment, code=code)) if assignment else payload
