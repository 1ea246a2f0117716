"""The pages that Airflow's UI shows in our tabs."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from verdag.engine.api.deps import StoreDep
from verdag.engine.api.v2.routing import RUN, TASK
from verdag.engine.api.verdicts import judged_run, tries_of
from verdag.engine.stored_run import StoredRun

router = APIRouter(prefix="/verdag/pages")


@router.get(f"{RUN}/verdict")
def verdict_page(dag_id: str, dag_run_id: str, store: StoreDep) -> Response:
    seen, history = judged_run(store, dag_id, dag_run_id)
    return _run_page(seen, history=history)


@router.get(f"{TASK}/why")
def why_page(dag_id: str, dag_run_id: str, task_id: str, store: StoreDep, map_index: str = "") -> Response:
    # For a task that is not mapped, the UI leaves its placeholder where the index would be.
    index = int(map_index) if map_index.isdecimal() and len(map_index) < 10 else -1
    seen, _ = judged_run(store, dag_id, dag_run_id)
    exists = any(each.key == (task_id, index) for each in seen.instances)  # not so for a mapped task as a whole
    tries = tries_of(store, dag_id, dag_run_id, task_id, index) if exists else []
    return _run_page(seen, focus=(task_id, index), tries=tries)


def _run_page(seen: StoredRun, **more: Any) -> Response:
    from verdag.reports.html import run_page

    spec = seen.version.spec
    return HTMLResponse(run_page(spec, seen.run, seen.instances, seen.verdict(), around=seen.around, **more))
