"""Tells Airflow's UI of our pages, as the external views of one plugin."""

from typing import Annotated
from urllib.parse import quote

from fastapi import Query, Response

from verdag import __version__
from verdag.api.v2.routing import collection, new_router
from verdag.store.queries.listing import Page

router = new_router()

_DAG = "/verdag/pages/dags/{DAG_ID}"
_RUN = f"{_DAG}/dagRuns/{{RUN_ID}}"
_WHY = f"{_RUN}/taskInstances/{{TASK_ID}}/why?map_index={{MAP_INDEX}}"
_SHIELD = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#7b8798" stroke-width="2"'
    ' stroke-linecap="round" stroke-linejoin="round"><path d="M12 2 4 5v7c0 5 4 8 8 10 4-2 8-5 8-10V5z"/>'
    '<path d="M12 7v6m0 3.500v.1"/></svg>'
)
_VIEWS = [
    {"name": name, "url_route": route, "destination": destination, "href": href, "icon": _SHIELD}
    for name, route, destination, href in (
        ("Verdict", "verdict", "dag_run", f"{_RUN}/verdict"),
        ("Why", "why", "task_instance", _WHY),
        ("Proof", "proof", "dag", f"{_DAG}/proof"),
        ("False greens", "false-greens", "nav", "/verdag/pages/falseGreens"),
    )
]
_UNUSED = (
    *("macros", "flask_blueprints", "fastapi_apps", "fastapi_root_middlewares", "react_apps", "appbuilder_views"),
    *("appbuilder_menu_items", "global_operator_extra_links", "operator_extra_links", "listeners", "timetables"),
)
_PLUGINS = [
    {"name": "verdag", "source": f"verdag {__version__}", "external_views": _VIEWS, **dict.fromkeys(_UNUSED, ())}
]

Count = Annotated[int, Query(ge=0)]


@router.get("/plugins")
async def get_plugins(limit: Count = 50, offset: Count = 0) -> Response:
    return collection("plugins", _PLUGINS[offset : offset + limit], Page([], len(_PLUGINS)))


@router.get("/plugins/importErrors")
async def import_errors() -> Response:
    return collection("import_errors", [])
