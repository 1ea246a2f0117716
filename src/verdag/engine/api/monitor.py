"""Health and version, which anyone may read."""

from datetime import UTC, datetime

from fastapi import APIRouter, Response

from verdag import __version__
from verdag.core.model.errors import StoreUnavailable
from verdag.engine.api.airflow_files import airflow_version
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.v2.routing import reply
from verdag.engine.store import set_aside
from verdag.engine.store.queries.health import scheduler_lease

router = APIRouter(prefix="/api/v2")


@router.get("/monitor/health")
def get_health(store: StoreDep) -> Response:
    """Always 200, as in Airflow. One process does the work of all three of its components."""
    now = datetime.now(UTC)
    try:
        with store.read() as tx:
            renewed_at, until = scheduler_lease(tx)
            troubled = len(set_aside.shown(tx, now))
        database = "healthy"
    except StoreUnavailable:
        renewed_at, until, troubled, database = None, None, 0, "unhealthy"
    status = "healthy" if until and until > now else "unhealthy"
    in_detail = "healthy" if status == "healthy" else "down"
    parts: dict[str, dict[str, object]] = {
        name: {"status": status, "detailed_status": in_detail, f"latest_{name}_heartbeat": renewed_at}
        for name in ("scheduler", "triggerer", "dag_processor")
    }
    # Its `status` stays, since a probe that restarted the server for one run would harm the others.
    parts["scheduler"] |= {"set_aside": troubled, "detailed_status": "degraded" if troubled else in_detail}
    return reply({"metadatabase": {"status": database}, **parts})


@router.get("/version")
async def get_version() -> Response:
    """Clients choose their requests by `version`, so it is that of the API which we speak."""
    return reply({"version": airflow_version(), "git_version": f"verdag {__version__}"})
