"""Backfills."""

from typing import Annotated, Any

from fastapi import Response
from pydantic import Field
from sqlalchemy import Connection

from verdag.api.deps import StoreDep, UserDep
from verdag.api.v2.asking import asking
from verdag.api.v2.bodies import Body, When
from verdag.api.v2.routing import collection, found, new_router, reply
from verdag.api.v2.views import Views, reading
from verdag.control import Act, acting, backfills, reruns_on_latest
from verdag.model.backfills import Backfill, Reprocess
from verdag.store.database import Store
from verdag.store.queries.assets import BACKFILLS
from verdag.store.queries.filters import RowKey, Term
from verdag.store.queries.listing import Ask

router = new_router()

ONE = "/backfills/{backfill_id}"


class NewBackfill(Body):
    dag_id: Term
    from_date: When
    to_date: When
    run_backwards: bool = False
    dag_run_conf: dict[str, Any] | None = None
    reprocess_behavior: Reprocess = Reprocess.NONE
    max_active_runs: int = Field(10, ge=1, lt=2**31)
    run_on_latest_version: bool | None = None

    def as_request(self, act: Act) -> Backfill:
        latest = reruns_on_latest(self.run_on_latest_version, Views(act.store, act.tx).latest(self.dag_id).spec)
        same = self.model_dump(exclude={"dag_run_conf", "run_on_latest_version"})
        return Backfill(conf=self.dag_run_conf or {}, on_latest_version=latest, triggering_user=act.user, **same)


@router.get("/backfills")
def list_backfills(store: StoreDep, dag_id: str, ask: Annotated[Ask, asking(BACKFILLS)]) -> Response:
    with reading(store) as views:
        page = BACKFILLS.page(views.tx, ask, dag_id=dag_id)
        return collection("backfills", map(views.backfill, page.rows), page)


@router.get(ONE)
def get_backfill(store: StoreDep, backfill_id: RowKey) -> Response:
    with store.read() as tx:
        return _shown(store, tx, backfill_id)


@router.post("/backfills")
def create_backfill(store: StoreDep, user: UserDep, body: NewBackfill) -> Response:
    # The dates are worked out first, so that no other writer waits for that.
    with acting(store, user.name, dry_run=True) as act:
        request = body.as_request(act)
        slots = backfills.slots_of(store, act.tx, request, act.now)
    with acting(store, user.name) as act:
        return _shown(store, act.tx, backfills.create_backfill(store, act.tx, request, act.now, slots).key)


@router.post("/backfills/dry_run")
def create_backfill_dry_run(store: StoreDep, user: UserDep, body: NewBackfill) -> Response:
    with acting(store, user.name, dry_run=True) as act:
        slots = backfills.dry_run(store, act.tx, body.as_request(act), act.now)
    no_partition = {"partition_key": None, "partition_date": None}
    return collection("backfills", ({"logical_date": slot.logical_date, **no_partition} for slot in slots))


@router.put(f"{ONE}/pause")
def pause_backfill(store: StoreDep, user: UserDep, backfill_id: RowKey) -> Response:
    with acting(store, user.name) as act:
        backfills.pause_backfill(act.tx, backfill_id, True, act.now, user.name)
        return _shown(store, act.tx, backfill_id)


@router.put(f"{ONE}/unpause")
def unpause_backfill(store: StoreDep, user: UserDep, backfill_id: RowKey) -> Response:
    with acting(store, user.name) as act:
        backfills.pause_backfill(act.tx, backfill_id, False, act.now, user.name)
        return _shown(store, act.tx, backfill_id)


@router.put(f"{ONE}/cancel")
def cancel_backfill(store: StoreDep, user: UserDep, backfill_id: RowKey) -> Response:
    with acting(store, user.name) as act:
        backfills.cancel_backfill(store, act.tx, backfill_id, act.now, user.name)
        return _shown(store, act.tx, backfill_id)


def _shown(store: Store, tx: Connection, key: int) -> Response:
    return reply(Views(store, tx).backfill(found(BACKFILLS.first(tx, key=key), f"The backfill {key}")))
