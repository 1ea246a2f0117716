"""The runs that are green and were not accepted."""

from typing import Annotated

from fastapi import APIRouter, Response

from verdag.engine.api.deps import StoreDep
from verdag.engine.api.pages import page
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import Document, StrictRoute, collection
from verdag.engine.store.database import Store
from verdag.engine.store.queries.listing import ListParams, Page
from verdag.engine.store.queries.overview import FALSE_GREENS
from verdag.engine.store.runs import as_run, verdicts

router = APIRouter(prefix="/verdag", route_class=StrictRoute)

AskedFalseGreens = Annotated[ListParams, asking(FALSE_GREENS)]


def false_greens(store: Store, ask: ListParams) -> tuple[list[Document], Page]:
    with store.read() as tx:
        page = FALSE_GREENS.page(tx, ask)
        found = [
            {
                **{name: getattr(run, name) for name in ("dag_id", "run_id", "end_date", "decision")},
                "reasons": [reason for latest in verdicts(tx, run.key)[-1:] for reason in latest.reasons],
            }
            for run in map(as_run, page.rows)
        ]
    return found, page


@router.get("/v1/falseGreens")
def get_false_greens(store: StoreDep, ask: AskedFalseGreens) -> Response:
    return collection("dag_runs", *false_greens(store, ask))


@router.get("/pages/falseGreens")
def false_greens_page(store: StoreDep, ask: AskedFalseGreens) -> Response:
    runs, listed = false_greens(store, ask)
    return page("false_greens.html", runs=runs, total=listed.total)
