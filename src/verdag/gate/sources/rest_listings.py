"""The two listings that some Airflows do not page soundly: task instances, and the audit log."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from verdag.gate.sources.replies import Replies, Unreadable
from verdag.gate.sources.rest_api import api_of
from verdag.gate.sources.rest_shapes import (
    PAGE,
    Event,
    Repeated,
    TaskInstance,
    first_page,
    listing,
    rows_and_total,
    withheld,
)

EventFilters = Mapping[str, str | Sequence[str]]

_MOST_REPEATS = 50_000  # of events that share their moment, which only an offset can step over


def instances(replies: Replies, name: str, query: str) -> list[TaskInstance]:
    """Airflow 2 pages them in no order, so that one may come twice and another never. But it caps no such page."""
    if not api_of(replies).is_airflow_2:
        return list(listing(replies, name, query, "task_instances", TaskInstance))
    try:
        return list(listing(replies, name, query, "task_instances", TaskInstance, identity=_which_instance))
    except Repeated:
        _, total = rows_and_total(first_page(replies, name, query), "task_instances", TaskInstance)
    reply = replies.get(f"{name}-all.json", f"{query}&limit={total}")
    rows, total = rows_and_total(reply, "task_instances", TaskInstance)
    if len(rows) != total or len(set(map(_which_instance, rows))) != total:
        raise Unreadable(f"The pages of `{query}` overlap, and Airflow would not give all {total:,} rows at once.")
    return rows


def _which_instance(row: TaskInstance) -> object:
    return row.dag_id, row.dag_run_id, row.key


def events(replies: Replies, name: str, filters: EventFilters) -> list[Event] | None:
    """In the order in which they were logged. None if the log is not shown."""
    query = api_of(replies).events_query(filters)
    if withheld(first_page(replies, name, query)):
        return None
    try:
        return list(listing(replies, name, query, "event_logs", Event, may_grow=True, identity=_which_event))
    except Repeated:
        return _among_repeats(replies, name, filters)


def _which_event(event: Event) -> int | None:
    return event.event_log_id


def _among_repeats(replies: Replies, name: str, filters: EventFilters) -> list[Event]:
    """Airflow 3.1.3 joins each event to every instance with its task id, of any run or DAG, and pages the join.

    Its total counts each event once. An event may fill hundreds of pages, so this steps over it by its time, wherever
    the totals show that no other event is stepped over too.
    """
    asked: dict[str, int] = {}

    def page(after: datetime | None, offset: int) -> tuple[list[Event], int]:
        query = api_of(replies).events_query({**filters, "after": after.isoformat()} if after else filters, "when")
        request = f"{query}&limit={PAGE}&offset={offset}"
        reply = replies.get(f"{name}-by-time-{asked.setdefault(request, len(asked)):04}.json", request)
        return rows_and_total(reply, "event_logs", Event)

    found: dict[int, Event] = {}
    after, offset = None, 0
    while True:
        rows, total = page(after, offset)
        found |= {each.event_log_id or 0: each for each in rows}
        missing = total - sum(after is None or each.when > after for each in found.values())
        if missing <= 0:
            return [found[number] for number in sorted(found)]
        if len(rows) < PAGE or offset >= _MOST_REPEATS:
            raise Unreadable(f"Airflow's audit log repeats its rows, and {missing:,} of them could not be reached.")
        after, offset = (rows[-1].when, 0) if page(rows[-1].when, 0)[1] == missing else (after, offset + PAGE)
