"""What Verdag has none of. Airflow's UI asks for these on its main pages, and any filter of nothing gives nothing."""

from fastapi import APIRouter, Response

from verdag.core.model.errors import Unsupported
from verdag.engine.api.v2.routing import DAG, collection

router = APIRouter(prefix="/api/v2")


@router.get("/dagWarnings")
async def list_dag_warnings() -> Response:
    return collection("dag_warnings", [])


@router.get("/connections/enqueue-test")
async def get_connection_test() -> Response:
    """Without this route, the last word of its path would be taken for a Connection's id."""
    raise Unsupported("Verdag does not implement the operation `get_connection_test`.")


@router.get(f"{DAG}/dagVersions/diff")
async def get_dag_version_diff() -> Response:
    """Without this route, the last word of its path would be taken for a version's number."""
    raise Unsupported("Verdag does not implement the operation `get_dag_version_diff`.")
