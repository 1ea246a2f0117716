"""What Verdag has none of. Airflow's UI asks for these on its main pages, and any filter of nothing gives nothing."""

from fastapi import APIRouter, Response

from verdag.api.fallbacks import lacking
from verdag.api.v2.routing import RUN, TASK, collection

router = APIRouter(prefix="/api/v2")


@router.get("/dagWarnings")
async def list_dag_warnings() -> Response:
    return collection("dag_warnings", [])


@router.get(f"{RUN}/hitlDetails")
async def get_hitl_details() -> Response:
    return collection("hitl_details", [])


# Other routes would take the last word of these for an id.
for path in ("/connections/enqueue-test", f"{TASK}/state-store"):
    router.get(path)(lacking)
