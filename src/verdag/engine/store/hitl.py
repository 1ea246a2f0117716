"""The requests that tasks make of people, and their answers. To write one, hold the lock of its run."""

import hashlib
from datetime import datetime
from typing import Any, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, Row, select, update

from verdag.core.model.hitl import Answer, Person, Request
from verdag.core.model.instances import Instance
from verdag.engine.store.dialects import upsert
from verdag.engine.store.tables.hitl import hitl_detail

_SAVE = upsert(hitl_detail)
_UNANSWERED = dict.fromkeys(("responded_at", "responded_by_id", "responded_by_name", "chosen_options", "params_input"))


class Try(NamedTuple):
    run_key: int
    task_id: str
    map_index: int
    try_number: int


class Detail(NamedTuple):
    request: Request
    created_at: datetime
    answer: Answer | None
    token_sha256: str

    def was_asked_by(self, token: str | None) -> bool:
        return token is not None and _digest(token) == self.token_sha256


def latest_try(run_key: int, instance: Instance) -> Try:
    return Try(run_key, instance.task_id, instance.map_index, instance.try_number)


def as_detail(row: Row[Any]) -> Detail:
    """From a row that has the table's columns."""
    request = Request(**{name: getattr(row, name) for name in Request.__struct_fields__})
    answer = row.responded_at and Answer(
        subject=request.subject,
        chosen_options=row.chosen_options,
        params_input=row.params_input,
        responded_by=None if row.responded_by_id is None else Person(row.responded_by_id, row.responded_by_name),
        responded_at=row.responded_at,
    )
    return Detail(request, row.created_at, answer, row.token_sha256)


def find_detail(tx: Connection, of: Try) -> Detail | None:
    row = tx.execute(select(hitl_detail).filter_by(**of._asdict())).first()
    return as_detail(row) if row else None


def save_request(tx: Connection, of: Try, request: Request, token: str, now: datetime) -> None:
    """It replaces the try's earlier request, with the answer to that."""
    tx.execute(
        _SAVE, of._asdict() | asdict(request) | _UNANSWERED | {"token_sha256": _digest(token), "created_at": now}
    )


def save_answer(tx: Connection, of: Try, answer: Answer) -> None:
    person = answer.responded_by
    values = {name: getattr(answer, name) for name in ("responded_at", "chosen_options", "params_input")}
    values |= {"responded_by_id": person and person.id, "responded_by_name": person and person.name}
    tx.execute(update(hitl_detail).filter_by(**of._asdict()).values(values))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
