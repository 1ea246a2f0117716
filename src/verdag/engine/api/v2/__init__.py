"""Airflow's public REST API. An operation of its spec that has no route here is answered with 501, by name."""

from fastapi import APIRouter

from verdag.engine.api.v2 import (
    absent,
    assets,
    backfills,
    configuration,
    dag_bundles,
    dag_changes,
    dags,
    history,
    hitl,
    instance_changes,
    instances,
    logs,
    run_changes,
    runs,
    state_stores,
    xcoms,
)

router = APIRouter()
# A path with a fixed word comes before one that would take that word for an id.
_READING = (absent, dags, runs, logs, xcoms, state_stores, hitl, instances, assets, backfills, configuration, history)
for part in (*_READING, dag_bundles, dag_changes, run_changes, instance_changes):
    router.routes.extend(part.router.routes)
