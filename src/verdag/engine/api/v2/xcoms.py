"""XComs, and the extra links that tasks leave in them."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from fastapi import Query, Response
from sqlalchemy import Connection, Row

from verdag.core.model.errors import Conflict, NotFound
from verdag.engine.api.deps import StoreDep, UserDep
from verdag.engine.api.v2.bodies import Body, NoRegion
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import TASK, Document, collection, found, named, new_router, no_content, reply
from verdag.engine.api.v2.views import Views, reading
from verdag.engine.store import event_log, xcoms
from verdag.engine.store.queries.filters import Integer, Term
from verdag.engine.store.queries.instances import XCOMS, instance_row, xcom_text
from verdag.engine.store.queries.listing import ListParams

router = new_router()

ENTRIES = f"{TASK}/xcomEntries"
ENTRY = f"{ENTRIES}/{{xcom_key:path}}"
MapIndex = Annotated[int, Query(ge=-1, lt=2**31)]


class XComPatch(Body):
    value: Any
    map_index: Integer = -1
    region_id: NoRegion = None
    region_index: NoRegion = None


class NewEntry(XComPatch):
    key: Term


@router.get(ENTRIES)
def get_xcom_entries(
    store: StoreDep, dag_id: str, dag_run_id: str, task_id: str, ask: Annotated[ListParams, asking(XCOMS)]
) -> Response:
    with reading(store) as views:
        page = XCOMS.page(views.tx, ask, **named(dag_id=dag_id, run_id=dag_run_id, task_id=task_id))
        return collection("xcom_entries", (_entry(views, row) for row in page.rows), page)


@router.get(ENTRY)
def get_xcom_entry(
    store: StoreDep,
    dag_id: str,
    dag_run_id: str,
    task_id: str,
    xcom_key: str,
    map_index: MapIndex = -1,
    deserialize: bool = False,
    stringify: bool = False,
) -> Response:
    with reading(store) as views:
        row = _row(views.tx, dag_id, dag_run_id, task_id, map_index, xcom_key)
        text = xcom_text(views.tx, row)
        value: Any = msgspec.Raw(text)
        if deserialize or stringify:
            value = json.loads(text, object_hook=_readable if deserialize else None)
        return reply(_entry(views, row) | {"value": str(value) if stringify and value is not None else value})


@router.post(ENTRIES)
def create_xcom_entry(
    store: StoreDep, user: UserDep, dag_id: str, dag_run_id: str, task_id: str, body: NewEntry
) -> Response:
    with store.write() as tx:
        instance = instance_row(tx, dag_id, dag_run_id, task_id, body.map_index)
        if XCOMS.first(tx, run_key=instance.run_key, task_id=task_id, map_index=body.map_index, key=body.key):
            raise Conflict(f"The XCom `{body.key}` of `{task_id}` already exists.", "Change it with PATCH.")
        _record(tx, "create_xcom_entry", user.name, instance, body.key)
        return reply(_set(Views(store, tx), instance, body.key, body.value), 201)


@router.patch(ENTRY)
def update_xcom_entry(
    store: StoreDep, user: UserDep, dag_id: str, dag_run_id: str, task_id: str, xcom_key: str, body: XComPatch
) -> Response:
    with store.write() as tx:
        row = _row(tx, dag_id, dag_run_id, task_id, body.map_index, xcom_key)
        _record(tx, "update_xcom_entry", user.name, row, xcom_key)
        return reply(_set(Views(store, tx), row, xcom_key, body.value, is_dag_result=row.is_dag_result))


@router.delete(ENTRY)
def delete_xcom_entry(
    store: StoreDep, user: UserDep, dag_id: str, dag_run_id: str, task_id: str, xcom_key: str, map_index: MapIndex = -1
) -> Response:
    with store.write() as tx:
        row = _row(tx, dag_id, dag_run_id, task_id, map_index, xcom_key)
        xcoms.delete_xcom(tx, xcoms.Series(row.run_key, task_id, xcom_key), map_index)
        _record(tx, "delete_xcom_entry", user.name, row, xcom_key)
    return no_content()


@router.get(f"{TASK}/links")
def get_extra_links(
    store: StoreDep,
    dag_id: str,
    dag_run_id: str,
    task_id: str,
    map_index: Integer = -1,
    try_number: Integer | None = None,
) -> Response:
    with reading(store) as views:
        row = instance_row(views.tx, dag_id, dag_run_id, task_id, map_index)
        if try_number is not None and not 0 <= try_number <= row.try_number:
            raise NotFound(f"`{task_id}` has no try {try_number}.", f"Its latest is {row.try_number}.")
        links = {}
        for name, key in sorted(views.outline(row.version_key).spec.about_task(task_id).extra_links.items()):
            url = xcoms.get_xcom(views.tx, xcoms.Series(row.run_key, task_id, key), map_index)
            # Only the latest try's XComs are kept.
            links[name] = url if url and isinstance(url, str) and try_number in (None, row.try_number) else None
        return reply({"extra_links": links, "total_entries": len(links)})


def _row(tx: Connection, dag_id: str, run_id: str, task_id: str, map_index: int, key: str) -> Row[Any]:
    row = XCOMS.first(tx, dag_id=dag_id, run_id=run_id, task_id=task_id, map_index=map_index, key=key)
    return found(row, f"The XCom `{key}` of `{task_id}`")


def _entry(views: Views, row: Row[Any]) -> Document:
    as_stored = ("key", "dag_id", "run_id", "task_id", "map_index", "logical_date", "run_after")
    return {
        **{name: getattr(row, name) for name in as_stored},
        "timestamp": row.created_at,
        "dag_display_name": views.display_name(row.dag_id),
        "task_display_name": views.outline(row.version_key).display_name(row.task_id),
    }


def _set(views: Views, of: Row[Any], key: str, value: Any, *, is_dag_result: bool = False) -> Document:
    series = xcoms.Series(of.run_key, of.task_id, key)
    xcoms.set_xcom(views.tx, series, of.map_index, value, datetime.now(UTC), is_dag_result=is_dag_result)
    return _entry(views, _row(views.tx, of.dag_id, of.run_id, of.task_id, of.map_index, key)) | {"value": value}


def _record(tx: Connection, event: str, user: str, of: Row[Any], key: str) -> None:
    about = {"dag_id": of.dag_id, "run_id": of.run_id, "task_id": of.task_id, "map_index": of.map_index}
    event_log.record(tx, datetime.now(UTC), event, user, extra={"key": key}, **about)


def _readable(value: dict[str, Any]) -> Any:
    """An object that the SDK serialised, as text. No class is ever loaded here."""
    if not {"__classname__", "__version__"} <= value.keys():
        return value
    name, data = value["__classname__"], value.get("__data__")
    if isinstance(data, dict):
        data = ", ".join(f"{key}={inner!r}" for key, inner in data.items())
    elif isinstance(data, list):
        data = ",".join(map(str, data))
    return f"({data})" if str(name).startswith("builtins.") else f"{name}@version={value['__version__']}({data})"
