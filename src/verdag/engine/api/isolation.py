"""Which isolation a DAG's tasks get, and the line that caused it."""

from typing import Any

from fastapi import APIRouter, Response

from verdag.engine.agent.repeatable import explain, isolation_of
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.pages import page
from verdag.engine.api.v2.routing import DAG, reply
from verdag.engine.store import dag_files, dags
from verdag.engine.store.database import Store

router = APIRouter(prefix="/verdag")


@router.get(f"/v1{DAG}/isolation")
def get_isolation(dag_id: str, store: StoreDep) -> Response:
    return reply(_described(store, dag_id))


@router.get(f"/pages{DAG}/isolation")
def isolation_page(dag_id: str, store: StoreDep) -> Response:
    return page("isolation.html", **_described(store, dag_id))


def _described(store: Store, dag_id: str) -> dict[str, Any]:
    with store.read() as tx:
        dag = dags.get_dag(tx, dag_id)
        stored = dag_files.read_compiled(tx, dag.file, dag.bundle) if dag.file else None
    if not stored:
        unknown = "No server has imported this DAG. Its isolation is chosen when its first task starts."
        return {"dag_id": dag_id, "isolation": None, "explanation": unknown, "cause": None}
    chosen, cause = store.settings.isolation, stored[0].unrepeatable
    found = {"isolation": isolation_of(chosen, repeats=not cause), "explanation": explain(chosen, cause)}
    return {"dag_id": dag_id, **found, "cause": cause}
