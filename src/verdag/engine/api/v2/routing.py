"""What all routes share: how a body is read, how a reply is written, and that no parameter is ignored."""

import codecs
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from verdag.core.model import limits
from verdag.core.model.documents import nests_too_deep
from verdag.core.model.errors import NotFound, Unsupported
from verdag.engine.api import airflow_files
from verdag.engine.store.queries.listing import Page

ANY = "~"  # in place of an id in a path
JSON = "application/json"
DAG = "/dags/{dag_id}"
RUN = f"{DAG}/dagRuns/{{dag_run_id}}"
TASK = f"{RUN}/taskInstances/{{task_id}}"

Document = dict[str, Any]
T = TypeVar("T")


def invalid(where: tuple[str | int, ...], message: str, kind: str = "value_error") -> HTTPException:
    return HTTPException(422, [{"type": kind, "loc": where, "msg": message}])


class _StrictRequest(Request):
    async def json(self) -> Any:
        """Unlike Python's own parser, this refuses what cannot be stored: NaN, and half of a surrogate pair."""
        try:
            value = msgspec.json.decode((await self.body()).removeprefix(codecs.BOM_UTF8))
            if not nests_too_deep(value):
                return value
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise invalid(("body",), f"The body is not valid JSON: {error}.", "json_invalid") from None
        except RecursionError:
            pass
        raise invalid(("body",), f"The body nests deeper than {limits.NESTING_DEPTH} levels.", "json_invalid")


class StrictRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, known = super().get_route_handler(), _parameters(self.dependant)

        async def strictly(request: Request) -> Response:
            if unknown := sorted(request.query_params.keys() - known):
                raise await run_in_threadpool(_refusal, request, unknown)
            return await handle(_StrictRequest(request.scope, request.receive))

        return strictly


def _parameters(of: Dependant) -> set[str]:
    """The names that may be in the query string. A dependency that reads it by itself lists its `parameters`."""
    own = {*getattr(of.call, "parameters", ()), *(field.alias for field in of.query_params)}
    return own.union(*map(_parameters, of.dependencies))


def _refusal(request: Request, unknown: list[str]) -> Exception:
    """A parameter that the installed Airflow has is not the client's mistake."""
    operation = airflow_files.operations_at(request.scope["path"]).get(request.method)
    if operation and (lacking := ", ".join(f"`{name}`" for name in unknown if name in operation.parameters)):
        return Unsupported(f"Verdag does not implement these parameters of `{operation.name}`: {lacking}.")
    message = "This operation has no such parameter."
    return RequestValidationError(
        [{"type": "extra_forbidden", "loc": ("query", name), "msg": message} for name in unknown]
    )


def new_router() -> APIRouter:
    return APIRouter(prefix="/api/v2", route_class=StrictRoute)


def reply(document: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status, media_type=JSON)


def no_content() -> Response:
    return Response(status_code=204)


def collection(name: str, entries: Iterable[Any], page: Page | None = None) -> Response:
    """Without a `page`, the entries are all that there is."""
    entries = list(entries)
    document = {name: entries, "total_entries": page.total if page else len(entries)}
    if page and page.total_limit:
        cursors = {"next_cursor": page.next_cursor, "previous_cursor": page.previous_cursor}
        document |= {"total_entries_limit": page.total_limit, **cursors}
    return reply(document)


def found(thing: T | None, what: str) -> T:
    if thing is None:
        raise NotFound(f"{what} was not found.")
    return thing


def named(**ids: str) -> dict[str, Any]:
    """Those of a path's ids that are not the wildcard."""
    return {name: value for name, value in ids.items() if value != ANY}


def prefers(request: Request, other: str) -> bool:
    """Whether the client wants the media type `other` rather than JSON."""
    for offer in (request.headers.get("accept") or JSON).split(","):
        if (kind := offer.partition(";")[0].strip().lower()) in (other, JSON, "*/*"):
            return kind == other
    raise HTTPException(406, f"This can be sent as {JSON} or as {other}.")
