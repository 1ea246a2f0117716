"""The operations that Verdag lacks, and whose paths would be taken for those of others."""

from fastapi import APIRouter, Response

from verdag.core.model.errors import Unsupported
from verdag.engine.api.v2.routing import DAG

router = APIRouter(prefix="/api/v2")


@router.get("/connections/enqueue-test")
async def get_connection_test() -> Response:
    """Without this route, the last word of its path would be taken for a Connection's id."""
    raise Unsupported("Verdag does not implement the operation `get_connection_test`.")


@router.get(f"{DAG}/dagVersions/diff")
async def get_dag_version_diff() -> Response:
    """Without this route, the last word of its path would be taken for a version's number."""
    raise Unsupported("Verdag does not implement the operation `get_dag_version_diff`.")
