"""The parts of Airflow's REST replies that evidence rests on, and how to page through a listing."""

from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from verdag.core.model.instances import InstanceKey
from verdag.core.model.revisions import Revision
from verdag.gate.sources.replies import Refused, Replies, Reply, Unreadable, decoded

T = TypeVar("T")
Moment = Annotated[datetime, Meta(tz=True)]

PAGE = 100  # Airflow cuts a higher `limit` to this without a word
NO_TIME = datetime.min.replace(tzinfo=UTC)
FOR_ITS_ENDING = "#ending"  # never sent
_SHOWN_OF_AN_ERROR = 300
_WITHHELD = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)


class DagVersion(Struct):
    version_number: int
    created_at: Moment | None = None


class DagRun(Struct, kw_only=True):
    dag_id: str
    dag_run_id: str
    state: str | None
    conf: dict[str, Any] | None = None
    dag_versions: list[DagVersion] = []
    run_type: str | None = None
    triggered_by: str | None = None
    triggering_user_name: str | None = None
    logical_date: Moment | None = None
    data_interval_start: Moment | None = None
    data_interval_end: Moment | None = None
    queued_at: Moment | None = None
    start_date: Moment | None = None
    end_date: Moment | None = None
    # Only Verdag's server has these.
    marked_by: str | UnsetType | None = UNSET
    marked_at: Moment | None = None


class TaskInstance(Struct, kw_only=True, gc=False):
    """Without its `id`, which changes on a retry or a clear."""

    dag_id: str | None = None
    dag_run_id: str | None = None
    task_id: str
    map_index: int = -1
    state: str | None
    try_number: int | None = None
    start_date: Moment | None = None
    end_date: Moment | None = None
    operator: str | None = None
    hostname: str | UnsetType | None = UNSET
    dag_version: DagVersion | None = None
    # Only Verdag's server has these.
    marked_by: str | UnsetType | None = UNSET
    marked_at: Moment | None = None
    ran_on: tuple[Revision, ...] | UnsetType | None = UNSET
    outdated_by: tuple[str, ...] | None = None
    timed_out: bool = False

    @property
    def key(self) -> InstanceKey:
        return self.task_id, self.map_index


class Task(Struct, kw_only=True):
    task_id: str
    trigger_rule: str | None = None
    downstream_task_ids: list[str] | None = None
    is_mapped: bool | None = None
    is_setup: bool | UnsetType = UNSET  # only Verdag's server says


class TaskList(Struct):
    tasks: list[Task]
    total_entries: int | None = None


class Tag(Struct):
    name: str


class Dag(Struct, kw_only=True):
    dag_id: str | None = None
    tags: list[Tag] = []
    latest_dag_version: DagVersion | None = None  # only among its details


class SourceDigest(Struct):
    """Kept in place of a DAG's source, where people do write passwords."""

    content_sha256: str | None  # None when Airflow withheld the source
    dag_id: str | UnsetType = UNSET
    version_number: int | UnsetType | None = UNSET


class LogDigest(Struct):
    """Kept in place of a log that was asked for with `FOR_ITS_ENDING`."""

    has_failure: bool


class Event(Struct, kw_only=True, gc=False):
    event: str
    when: Moment = NO_TIME
    dag_id: str | None = None
    run_id: str | None = None
    task_id: str | None = None
    map_index: int | None = None
    try_number: int | None = None
    owner: str | None = None
    extra: str | None = None


def segment(name: str) -> str:
    """An id as one step of a path. Dots alone would otherwise move up it."""
    return quote(name, safe="") if name.strip(".") else name.replace(".", "%2E")


def dag_path(dag_id: str) -> str:
    return f"/api/v2/dags/{segment(dag_id)}"


def run_path(dag_id: str, run_id: str) -> str:
    return f"{dag_path(dag_id)}/dagRuns/{segment(run_id)}"


def log_path(run: DagRun, row: TaskInstance, try_number: int) -> str:
    path = f"{run_path(run.dag_id, run.dag_run_id)}/taskInstances/{segment(row.task_id)}/logs/{try_number}"
    return f"{path}?map_index={row.map_index}&full_content=true"


def body_of(reply: Reply, into: type[T]) -> T:
    if reply.status is None:
        raise Unreadable(reply.text)
    if reply.status in (HTTPStatus.OK, HTTPStatus.CREATED):
        return decoded(reply.body, into, reply.request)
    said = " ".join(reply.text[:_SHOWN_OF_AN_ERROR].split())
    if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise Refused(
            f"Airflow refused the login for `{reply.request}` with HTTP {reply.status}: {said}.",
            "Check VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD, or VERDAG_AIRFLOW_TOKEN.",
        )
    raise Unreadable(f"Airflow answered `{reply.request}` with HTTP {reply.status}: {said}.")


def withheld(reply: Reply) -> bool:
    """Whether this is something that the server does not have, or does not show to this user."""
    return reply.status in _WITHHELD


def body_if_shown(reply: Reply, into: type[T]) -> T | None:
    return None if withheld(reply) else body_of(reply, into)


def first_page(replies: Replies, name: str, query: str) -> Reply:
    return _page(replies, name, query, 0)


def listing(replies: Replies, name: str, query: str, key: str, into: type[T], *, may_grow: bool = False) -> Iterator[T]:
    """Every row, or `Unreadable`: each page must be as long as its total says."""
    offset, total = 0, None
    while total is None or offset < total:
        reply = _page(replies, name, query, offset)
        page = body_of(reply, dict[str, Raw])
        rows = decoded(bytes(page.get(key, b"null")), list[Raw], reply.request)
        stated = decoded(bytes(page.get("total_entries", b"null")), object, reply.request)
        if type(stated) is not int or stated < 0:
            raise Unreadable(f"The reply to `{reply.request}` has no total, so rows may be missing.")
        if total is not None and (stated < total or (stated > total and not may_grow)):
            raise Unreadable(f"The total of `{query}` changed from {total:,} to {stated:,} while it was read.")
        total = stated
        if len(rows) not in (due := min(PAGE, total - offset), total - offset):
            size = "short" if len(rows) < due else "long"
            raise Unreadable(f"The page `{reply.request}` is {size}: it has {len(rows):,} rows, not {due:,}.")
        yield from (decoded(bytes(row), into, reply.request) for row in rows)
        offset += len(rows)


def _page(replies: Replies, name: str, query: str, offset: int) -> Reply:
    return replies.get(f"{name}-{offset // PAGE:04}.json", f"{query}&limit={PAGE}&offset={offset}")
