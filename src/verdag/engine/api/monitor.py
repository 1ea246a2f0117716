"""Health and version, which anyone may read."""

from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Response

from verdag import __version__
from verdag.core.model.errors import StoreUnavailable
from verdag.engine.api.airflow_files import airflow_version
from verdag.engine.api.deps import StoreDep
from verdag.engine.api.v2.routing import reply
from verdag.engine.store import set_aside, triggerers
from verdag.engine.store.queries.dag_bundles import count_failing
from verdag.engine.store.queries.health import scheduler_lease

router = APIRouter(prefix="/api/v2")


@router.get("/monitor/health")
def get_health(store: StoreDep) -> Response:
    """Always 200, as in Airflow. A server does the work of all three of its components, unless it has triggerers."""
    now, on_workers = datetime.now(UTC), store.settings.triggers_and_callbacks == "workers"
    heard_at = None
    try:
        with store.read() as tx:
            renewed_at, until = scheduler_lease(tx)
            troubled, unfetched = len(set_aside.shown(tx, now)), count_failing(tx)
            if on_workers:
                heard_at = max((each.heard_at for each in triggerers.read_triggerers(tx)), default=None)
        database = "healthy"
    except StoreUnavailable:
        renewed_at, until, troubled, unfetched, database = None, None, 0, 0, "unhealthy"
    status = "healthy" if until and until > now else "unhealthy"
    in_detail = "healthy" if status == "healthy" else "down"
    parts: dict[str, dict[str, object]] = {
        name: {"status": status, "detailed_status": in_detail, f"latest_{name}_heartbeat": renewed_at}
        for name in ("scheduler", "triggerer", "dag_processor")
    }
    if on_workers:
        is_heard = heard_at and now - heard_at < timedelta(seconds=store.settings.heartbeat_timeout)
        words = ("healthy", "healthy") if is_heard else ("unhealthy", "down")
        parts["triggerer"] = {"status": words[0], "detailed_status": words[1], "latest_triggerer_heartbeat": heard_at}
    # Its `status` stays, since a probe that restarted the server for one run would harm the others.
    parts["scheduler"] |= {"set_aside": troubled, "detailed_status": "degraded" if troubled else in_detail}
    if unfetched and status == "healthy":
        parts["dag_processor"]["detailed_status"] = "degraded"
    return reply({"metadatabase": {"status": database}, **parts})


@router.get("/version")
async def get_version() -> Response:
    """Clients choose their requests by `version`, so it is that of the API which we speak."""
    return reply({"version": airflow_version(), "git_version": f"verdag {__version__}"})
