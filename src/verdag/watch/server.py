"""What has changed on the server: which runs have ended, and which instances were marked.

Every version filters runs and instances by `updated_at`, though none shows it. `end_date` would not do: a red run
keeps its own when it is marked green. The routes that list by POST ignore `updated_at`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from typing import NamedTuple, TypeVar

from msgspec import Raw, Struct

from verdag.core.model.states import RUN_ENDED, TERMINAL
from verdag.gate.sources import rest_listings
from verdag.gate.sources.replies import Fetch, Replies, Reply, Unreadable, decoded
from verdag.gate.sources.rest import RestSource
from verdag.gate.sources.rest_api import RestApi
from verdag.gate.sources.rest_client import RestClient
from verdag.gate.sources.rest_shapes import PAGE, DagVersion, Moment, TaskInstance, body_of, listing

T = TypeVar("T")
RunKey = tuple[str, str]  # the DAG's id and the run's

_ALL = "~"
_MOST_STEPS_BACK = 20


class ListedRun(Struct):
    dag_id: str
    dag_run_id: str
    state: str | None
    logical_date: Moment | None = None
    start_date: Moment | None = None
    end_date: Moment | None = None
    dag_versions: list[DagVersion] = []


class Listed(NamedTuple):
    run: ListedRun
    body: bytes  # which is also what the server answers when it is asked for this run alone


class _Runs(Struct):
    dag_runs: list[Raw]
    total_entries: int


class _Dag(Struct):
    dag_id: str


class _Dags(Struct):
    dags: list[_Dag]


def api(client: RestClient) -> RestApi:
    return RestApi(*client.api())


class Server:
    """`dag_ids` are those that are watched. None of them means all. Every method raises `Unreadable`."""

    def __init__(self, client: RestClient, dag_ids: Collection[str], warn: Callable[[str], None]) -> None:
        self.client, self.dag_ids, self._warn = client, dag_ids, warn
        self._get = RestSource(client).fetch

    def greet(self) -> float:
        """Tries the login, and gives the server's time."""
        if not body_of(self._get(f"{api(self.client).dags_query()}&limit=1"), _Dags).dags:
            self._warn("The server shows no DAG to this user.")
        return self._time()

    def check_dag_ids(self) -> None:
        with suppress(Unreadable):  # the first poll will say why
            for dag_id in self.dag_ids:
                if self._get(api(self.client).dag_path(dag_id)).status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                    self._warn(f"The server shows no DAG `{dag_id}` to this user. It is watched in case it comes.")

    def ended_runs(self, since: float) -> tuple[float, dict[RunKey, Listed]]:
        """The server's time when the listing began, and the ended runs that were written at or after `since`."""
        filters = {"updated_at_gte": _text(since), "state": sorted(RUN_ENDED), "order_by": "id"}
        times: list[float] = []

        def get(request: str) -> Reply:
            reply = self._get(request)
            if reply.status in (HTTPStatus.OK, HTTPStatus.FORBIDDEN):
                times.append(self._time())
            return reply

        runs = dict(
            self._of_all(get, lambda fetch, dag: _pages_of_runs(fetch, api(self.client).runs_query(dag, **filters)))
        )
        return min(times, default=since), {key: each for key, each in runs.items() if self._watches(key[0])}

    def runs_with_late_writes(self, ended_by: float, written_since: float) -> set[RunKey]:
        """A mark on an instance that has ended keeps its end date, and may leave its run's own row as it is."""
        filters = {"updated_at_gte": _text(written_since), "end_date_lte": _text(ended_by), "state": sorted(TERMINAL)}
        rows = self._of_all(self._get, lambda get, dag_id: self._instances(get, dag_id, _ALL, **filters))
        return {
            (row.dag_id, row.dag_run_id) for row in rows if row.dag_run_id and row.dag_id and self._watches(row.dag_id)
        }

    def instances(self, dag_id: str, run_id: str) -> list[TaskInstance]:
        return self._instances(self._get, dag_id, run_id)

    def _instances(self, get: Fetch, dag_id: str, run_id: str, **filters: object) -> list[TaskInstance]:
        query = api(self.client).instances_query(dag_id, run_id, **filters)
        return rest_listings.instances(Replies(get), "instances", query)

    def _of_all(self, get: Fetch, read: Callable[[Fetch, str], Iterable[T]]) -> list[T]:
        """Some servers refuse `~` to a user who may read only some DAGs, and are then asked DAG by DAG."""
        statuses: list[int | None] = []

        def noting(request: str) -> Reply:
            statuses.append((reply := get(request)).status)
            return reply

        def rows_of(dag_id: str, unless: HTTPStatus) -> list[T] | None:
            statuses.clear()
            try:
                return list(read(noting, dag_id))
            except Unreadable:
                if statuses[-1:] == [unless]:
                    return None
                raise

        if (rows := rows_of(_ALL, unless=HTTPStatus.FORBIDDEN)) is not None:
            return rows
        query = api(self.client).dags_query(with_stale=True)  # a run can end just before its DAG's file breaks
        shown = [dag.dag_id for dag in listing(Replies(get), "dags", query, "dags", _Dag)]
        watched = filter(self._watches, shown)
        return [row for dag_id in watched for row in rows_of(dag_id, unless=HTTPStatus.NOT_FOUND) or ()]

    def _watches(self, dag_id: str) -> bool:
        return not self.dag_ids or dag_id in self.dag_ids

    def _time(self) -> float:
        if self.client.server_time is None:
            raise Unreadable(
                "The server's replies have no `Date` header.", "Let the proxy in front of it pass that on."
            )
        return self.client.server_time.timestamp()


def _pages_of_runs(get: Fetch, query: str) -> Iterator[tuple[RunKey, Listed]]:
    """A run that is cleared meanwhile leaves the list, and a later one would slip onto a page that has been read.

    So each page must begin among the runs that were seen. One that enters the list meanwhile is left to the next poll.
    """
    seen: set[RunKey] = set()
    offset = steps_back = 0
    while steps_back <= _MOST_STEPS_BACK:
        page = body_of(get(f"{query}&limit={PAGE}&offset={offset}"), _Runs)
        runs = [Listed(decoded(bytes(row), ListedRun, query), bytes(row)) for row in page.dag_runs]
        found = {(each.run.dag_id, each.run.dag_run_id): each for each in runs}
        if offset and seen.isdisjoint(found):
            offset, steps_back = max(0, offset - max(len(runs), 10) // 2), steps_back + 1
            continue
        steps_back += seen.issuperset(found)
        seen.update(found)
        yield from found.items()
        if offset + len(runs) >= page.total_entries:
            return
        offset += max(len(runs) - 1, 0)
    raise Unreadable("The list of runs kept changing while it was read, or its pages are short.")


def _text(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()
