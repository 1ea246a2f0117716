"""Airflow's public REST API. An operation of its spec that has no route here is answered with 501, by name."""

from fastapi import APIRouter

from verdag.api.v2 import absent, assets, configuration, dags, history, instances, logs, runs, xcoms

router = APIRouter()
# A path with a fixed word comes before one that would take that word for an id.
for part in (absent, dags, runs, logs, xcoms, instances, assets, configuration, history):
    router.routes.extend(part.router.routes)
