"""Pausing, deleting and compiling DAGs, and a person's favorites."""

import base64
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Response

from verdag.core.model.errors import Conflict, NotFound
from verdag.engine import operations
from verdag.engine.api.deps import StoreDep, UserDep
from verdag.engine.api.v2.bodies import Body, UpdateMask
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import DAG, collection, new_router, no_content, reply
from verdag.engine.api.v2.views import Views
from verdag.engine.store import event_log
from verdag.engine.store.dag_files import ask_to_compile
from verdag.engine.store.queries import dags
from verdag.engine.store.queries.dags import DAGS
from verdag.engine.store.queries.listing import ListParams

router = new_router()


class DagPatch(Body):
    is_paused: bool


@router.patch(DAG)
def patch_dag(store: StoreDep, user: UserDep, dag_id: str, body: DagPatch, update_mask: UpdateMask = None) -> Response:
    body.changes(update_mask)  # checks the mask
    with operations.begin(store, user.name) as op:
        operations.set_paused(op, dag_id, body.is_paused)
        return reply(Views(store, op.tx).dag(dags.dag_row(op.tx, dag_id)))


@router.patch("/dags")
def patch_dags(
    store: StoreDep,
    user: UserDep,
    body: DagPatch,
    ask: Annotated[ListParams, asking(DAGS)],
    update_mask: UpdateMask = None,
) -> Response:
    """As in Airflow, all that match are changed, whatever the page, and none matches without a pattern for the id."""
    body.changes(update_mask)
    if not ask.filters.keys() & {"dag_id_pattern", "dag_id_prefix_pattern"}:
        return collection("dags", [])
    with operations.begin(store, user.name) as op:
        page = DAGS.page(op.tx, ask)
        for row in DAGS.all(op.tx, *DAGS.conditions(ask)):
            operations.set_paused(op, row.dag_id, body.is_paused)
        views = Views(store, op.tx)
        return collection("dags", (views.dag(dags.dag_row(op.tx, row.dag_id)) for row in page.rows), page)


@router.delete(DAG)
def delete_dag(store: StoreDep, user: UserDep, dag_id: str) -> Response:
    with operations.begin(store, user.name) as op:
        operations.delete_dag(op, dag_id)
    return no_content()


@router.put("/parseDagFile/{file_token}")
def reparse_dag_file(store: StoreDep, user: UserDep, file_token: str) -> Response:
    """The token is a file's name in base64. It is only ever compared with the names that are stored."""
    try:
        file = base64.urlsafe_b64decode(file_token).decode()
    except ValueError:
        file = ""
    with store.write(wake=True) as tx:
        if "\0" in file or not ask_to_compile(tx, file):
            raise NotFound("No DAG file has that token.", "Send the `file_token` of a DAG.")
        event_log.record(tx, datetime.now(UTC), "reparse_dag_file", user.name, extra={"file": file})
    return reply(None, 201)


@router.post(f"{DAG}/favorite")
def favorite_dag(store: StoreDep, user: UserDep, dag_id: str) -> Response:
    with store.write() as tx:
        dags.dag_row(tx, dag_id)
        if dags.set_favorite(tx, dag_id, user.name, True):
            event_log.record(tx, datetime.now(UTC), "favorite_dag", user.name, dag_id=dag_id)
    return no_content()


@router.post(f"{DAG}/unfavorite")
def unfavorite_dag(store: StoreDep, user: UserDep, dag_id: str) -> Response:
    with store.write() as tx:
        dags.dag_row(tx, dag_id)
        if not dags.set_favorite(tx, dag_id, user.name, False):
            raise Conflict(f"`{dag_id}` is not one of your favorites.")
        event_log.record(tx, datetime.now(UTC), "unfavorite_dag", user.name, dag_id=dag_id)
    return no_content()
