"""The pages that Airflow's UI shows in our tabs."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from verdag.api.deps import StoreDep
from verdag.api.pages import page
from verdag.api.v2.routing import RUN, TASK
from verdag.api.verdicts import AskedFalseGreens, false_greens, judged_run
from verdag.model.instances import InstanceKey
from verdag.reports.stored_run import StoredRun

router = APIRouter(prefix="/verdag/pages")


@router.get(f"{RUN}/verdict")
def verdict_page(dag_id: str, dag_run_id: str, store: StoreDep) -> Response:
    return _run_page(judged_run(store, dag_id, dag_run_id)[0])


@router.get(f"{TASK}/why")
def why_page(dag_id: str, dag_run_id: str, task_id: str, store: StoreDep, map_index: str = "") -> Response:
    # For a task that is not mapped, the UI leaves its placeholder where the index would be.
    index = int(map_index) if map_index.isdecimal() and len(map_index) < 10 else -1
    return _run_page(judged_run(store, dag_id, dag_run_id)[0], (task_id, index))


@router.get("/falseGreens")
def false_greens_page(store: StoreDep, ask: AskedFalseGreens) -> Response:
    runs, listed = false_greens(store, ask)
    return page("false_greens.html", runs=runs, total=listed.total)


def _run_page(seen: StoredRun, focus: InstanceKey | None = None) -> Response:
    from verdag.reports.html import run_page

    return HTMLResponse(run_page(seen.version.spec, seen.run, seen.instances, seen.verdict(), focus))
