"""The deadlines of runs, the alerts that DAGs define, and the logs of their callbacks."""

import uuid
from collections import Counter
from typing import Annotated, Any, Literal

import msgspec
from fastapi import Query, Request, Response
from sqlalchemy import Row

from verdag.core.model import limits
from verdag.core.model.callbacks import CallbackState
from verdag.core.model.deadline_alerts import (
    AverageRuntime,
    CustomReference,
    FixedDatetime,
    LogicalDate,
    QueuedAt,
    Reference,
)
from verdag.core.model.deadlines import DeadlineState, deadline_uuid
from verdag.core.model.errors import InvalidInput
from verdag.core.model.versions import Version
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.ui.routing import ui_router
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.logs import NDJSON
from verdag.engine.api.v2.routing import ANY, DAG, RUN, Document, collection, found, named, prefers, reply
from verdag.engine.store import callbacks
from verdag.engine.store.queries import dags
from verdag.engine.store.queries.deadlines import CALENDAR, DEADLINES
from verdag.engine.store.queries.filters import Integer
from verdag.engine.store.queries.listing import ListParams, Page
from verdag.engine.store.queries.runs import run_row

router = ui_router()

_REFERENCE_TYPES = {
    LogicalDate: "DagRunLogicalDateDeadline",
    QueuedAt: "DagRunQueuedAtDeadline",
    FixedDatetime: "FixedDatetimeDeadline",
    AverageRuntime: "AverageRuntimeDeadline",
}
AlertOrder = Literal["id", "-id", "created_at", "-created_at", "name", "-name"]


@router.get(f"{RUN}/deadlines")
def get_deadlines(
    dag_id: str, dag_run_id: str, store: StoreDep, ask: Annotated[ListParams, asking(DEADLINES)]
) -> Response:
    if dag_id == ANY and dag_run_id != ANY:
        raise InvalidInput("A run id names a run only within its DAG.", "Give the DAG's id too.")
    with store.read() as tx:
        if dag_run_id != ANY:
            run_row(tx, dag_id, dag_run_id)
        page = DEADLINES.page(tx, ask, **named(dag_id=dag_id, run_id=dag_run_id))
        return collection("deadlines", (_deadline(row, store.version(tx, row.version_key)) for row in page.rows), page)


@router.get(f"{DAG}/deadlineAlerts")
def get_dag_deadline_alerts(
    dag_id: str,
    store: StoreDep,
    order_by: Annotated[list[AlertOrder], Query(default_factory=list)],
    version_number: Integer | None = None,
    limit: Annotated[int, Query(ge=0)] = 50,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    with store.read() as tx:
        latest = dags.dag_row(tx, dag_id).version_key
        key = latest if version_number is None else dags.version_row(tx, dag_id, version_number).key
        version = store.version(tx, key)
    alerts = [
        {
            "id": _alert_id(version, position),
            "name": alert.name,
            "reference_type": _reference_type(alert.reference),
            "interval": alert.interval,
            "created_at": version.created_at,
        }
        for position, alert in enumerate(version.spec.deadlines)
    ]
    for term in reversed(order_by):
        alerts.sort(key=lambda each: str(each[term.lstrip("-")] or ""), reverse=term.startswith("-"))
    return collection("deadline_alerts", alerts[offset:][: min(limit, limits.PAGE_SIZE)], Page([], len(alerts)))


@router.get("/calendar/{dag_id}/deadlines")
def get_calendar_deadlines(
    dag_id: str,
    store: StoreDep,
    ask: Annotated[ListParams, asking(CALENDAR)],
    granularity: Literal["hourly", "daily"] = "daily",
) -> Response:
    with store.read() as tx:
        rows = CALENDAR.all(tx, *CALENDAR.conditions(ask), dag_id=dag_id)
    start: dict[str, Any] = {"minute": 0, "second": 0, "microsecond": 0} | (
        {"hour": 0} if granularity == "daily" else {}
    )
    counts = Counter((row.deadline_time.replace(**start), row.state == DeadlineState.MISSED) for row in rows)
    entries = ({"date": at, "missed": missed, "count": count} for (at, missed), count in sorted(counts.items()))
    return collection("deadlines", entries)


@router.get(f"{RUN}/callbacks/{{callback_id}}/logs")
def get_callback_logs(
    request: Request, dag_id: str, dag_run_id: str, callback_id: uuid.UUID, store: StoreDep
) -> Response:
    as_lines = prefers(request, NDJSON)
    with store.read() as tx:
        rows = DEADLINES.all(tx, dag_id=dag_id, run_id=dag_run_id)
        row = found(next((each for each in rows if _id(each) == callback_id), None), f"The callback {callback_id}")
        log = callbacks.read_log(tx, row.callback_key) if row.callback_key else b""
    if as_lines:
        return Response(log, media_type=NDJSON)
    return reply({"content": list(map(msgspec.Raw, log.splitlines())), "continuation_token": None})


def _deadline(row: Row[Any], version: Version) -> Document:
    alert = version.spec.deadlines[row.position]
    state = CallbackState.QUEUED if row.callback_state == CallbackState.CLAIMED else row.callback_state
    return {
        "id": _id(row),
        "deadline_time": row.deadline_time,
        "missed": row.state == DeadlineState.MISSED,
        "created_at": row.created_at,
        "dag_id": row.dag_id,
        "dag_run_id": row.run_id,
        "alert_id": _alert_id(version, row.position),
        "alert_name": alert.name,
        # Since Airflow 3.4.
        "callback_id": _id(row),
        "callback_type": "triggerer" if alert.callback_type == "async" else "executor",
        "callback_state": state or "scheduled",
        "callback_path": alert.callback,
    }


def _id(row: Row[Any]) -> uuid.UUID:
    return deadline_uuid(row.uid, row.position)


def _alert_id(version: Version, position: int) -> uuid.UUID:
    return deadline_uuid(version.uid, position)


def _reference_type(reference: Reference) -> str:
    return reference.name if isinstance(reference, CustomReference) else _REFERENCE_TYPES[type(reference)]
