"""The runs that each task instance has triggered or reset."""

from sqlalchemy import ColumnElement, Connection, exists, select

from verdag.engine.store.dialects import upsert
from verdag.engine.store.tables.task_data import triggered_run
from verdag.engine.store.task_data import Place

_SAVE = upsert(triggered_run)


def record(tx: Connection, by: Place, dag_id: str, asked_run_id: str, run_id: str, request_sha256: str) -> None:
    row = {"dag_id": dag_id, "asked_run_id": asked_run_id, "run_id": run_id, "request_sha256": request_sha256}
    tx.execute(_SAVE, by._asdict() | row)


def was_done(tx: Connection, by: Place, request_sha256: str) -> bool:
    return bool(tx.scalar(select(exists().where(*_of(by), triggered_run.c.request_sha256 == request_sha256))))


def real_run_ids(tx: Connection, by: Place, dag_id: str | None = None) -> dict[str, str]:
    """For each id that the instance asked for and did not get, that of the run which it reset."""
    row = triggered_run.c
    query = select(row.asked_run_id, row.run_id).where(*_of(by), row.asked_run_id != row.run_id)
    found = tx.execute(query.where(row.dag_id == dag_id) if dag_id else query)
    return {each.asked_run_id: each.run_id for each in found}


def _of(place: Place) -> list[ColumnElement[bool]]:
    return [triggered_run.c[name] == value for name, value in place._asdict().items()]
