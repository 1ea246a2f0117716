"""What every handler is given, and the forms of its replies."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection

from verdag.core.model.attempts import Assignment
from verdag.core.model.errors import Conflict, NotFound, Unsupported
from verdag.core.model.ports import Message
from verdag.core.model.reasons import Why
from verdag.core.model.runs import Run
from verdag.core.model.states import HOLDS_SLOT, TaskState
from verdag.engine.secret_key import Cipher
from verdag.engine.store import other_runs, task_data
from verdag.engine.store.database import Store
from verdag.engine.store.task_data import Place
from verdag.engine.taskapi.sequences import Sequences

OK: Message = {"type": "OKResponse", "ok": True}


class Superseded(Conflict):
    """The attempt no longer speaks for its task instance."""

    def __init__(self) -> None:
        super().__init__("This attempt was cleared, marked or replaced, so what it writes is not kept.")


class Call(NamedTuple):
    """One request's circumstances."""

    store: Store
    assignment: Assignment | None  # None while a file is being imported
    now: datetime
    cipher: Cipher
    sequences: Sequences

    @property
    def attempt(self) -> Assignment:
        if self.assignment is None:
            raise Unsupported("Only a task can ask for this, not a file that is being imported.", "Move it into one.")
        return self.assignment

    @property
    def run(self) -> Run | None:
        return self.assignment.run if self.assignment else None

    @property
    def place(self) -> Place:
        return Place(self.attempt.run.key, self.attempt.task_id, self.attempt.map_index)

    def find_run(self, tx: Connection, dag_id: str, run_id: str) -> Run | None:
        """The task's own run comes as it was when the attempt began, without a query."""
        if (own := self.run) and (own.dag_id, own.run_id) == (dag_id, run_id):
            return own
        return other_runs.first_run(tx, other_runs.seen_from(own, dag_id, [run_id]))

    def guard(self, tx: Connection) -> None:
        """Lets the live attempt write, and one that has ended: its callbacks and links come after its report."""
        standing = task_data.standing(tx, self.place)
        if standing and standing.token == self.attempt.token:
            return
        if (
            standing is None
            or max(standing.try_number, 1) != max(self.attempt.try_number, 1)
            or standing.state in HOLDS_SLOT | {TaskState.NONE}
            or (standing.reason and standing.reason.is_mark)
        ):
            raise Superseded

    def guard_shared(self, tx: Connection) -> None:
        """For data of no one instance. Imports and callbacks may write it, but not a try that a clear cut off."""
        if self.assignment:
            reason = task_data.archived_reason(tx, self.place, self.assignment.try_number)
            if reason and reason.why == Why.CLEARED:
                raise Superseded


Handler = Callable[[Call, Message], Message | None]


def error(kind: str, **detail: Any) -> Message:
    """`kind` is one of the SDK's `ErrorType`s."""
    return {"type": "ErrorResponse", "error": kind, "detail": detail}


def no_such_run(request: Message) -> NotFound:
    return NotFound(f"`{request['dag_id']}` has no run `{request['run_id']}`.")


def needs_server(what: str) -> Unsupported:
    return Unsupported(f"{what} needs a server, and `verdag run` runs one DAG alone.", "Use `verdag serve`.")


def moment(value: Any) -> datetime | None:
    """A time is an object in msgpack and text in JSON."""
    parsed: datetime | None = msgspec.convert(value, datetime | None)
    return parsed


def written(value: datetime | None) -> str | None:
    return value.isoformat() if value else None
