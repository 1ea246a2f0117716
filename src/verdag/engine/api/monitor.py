"""Health and version, which anyone may read."""

from datetime import UTC, datetime

from fastapi import APIRouter, Response

from verdag import __version__
from verdag.core.model.errors import StoreUnavailable
from verdag.engine.api.airflow_files import airflow_version
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.v2.routing import reply
from verdag.engine.store.queries.health import scheduler_lease

router = APIRouter(prefix="/api/v2")


@router.get("/monitor/health")
def get_health(store: StoreDep) -> Response:
    """Always 200, as in Airflow. One process does the work of all three of its components."""
    try:
        with store.read() as tx:
            renewed_at, until = scheduler_lease(tx)
        database = "healthy"
    except StoreUnavailable:
        renewed_at, until, database = None, None, "unhealthy"
    status = "healthy" if until and until > datetime.now(UTC) else "unhealthy"
    in_detail = "healthy" if status == "healthy" else "down"
    parts = {
        name: {"status": status, "detailed_status": in_detail, f"latest_{name}_heartbeat": renewed_at}
        for name in ("scheduler", "triggerer", "dag_processor")
    }
    return reply({"metadatabase": {"status": database}, **parts})


@router.get("/version")
async def get_version() -> Response:
    """Clients choose their requests by `version`, so it is that of the API which we speak."""
    return reply({"version": airflow_version(), "git_version": f"verdag {__version__}"})
