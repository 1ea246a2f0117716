"""The run that `latest` or a logical date stands for, by Airflow's REST API."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from verdag.core.model.states import RunState
from verdag.gate.sources.choosing import Candidate, last_in_schedule
from verdag.gate.sources.replies import Replies, Unreadable
from verdag.gate.sources.rest_api import api_of
from verdag.gate.sources.rest_shapes import DagRun, first_page, is_missing, listing, rows_and_total


def newest_run(replies: Replies, dag_id: str) -> str | None:
    """Airflow cannot order runs by their place. A first guess bounds the rest: no run's place is after it was due."""
    api = api_of(replies)
    order, bound = ("-execution_date", "start_date_gte") if api.is_airflow_2 else ("-run_after", "run_after_gte")
    first, total = _first_runs(replies, dag_id, order_by=order)
    best = last_in_schedule(_candidates(first, dag_id))
    if total > len(first):
        later = {bound: best.place.isoformat()} if best and best.place else {}
        runs = [*first, *_runs(replies, "later", dag_id, **later)]
        if api.is_airflow_2:  # where these have no start
            runs += _runs(replies, "queued", dag_id, state=RunState.QUEUED.value)
        best = last_in_schedule(_candidates(runs, dag_id))
    return best.run_id if best else None


def run_at(replies: Replies, dag_id: str, logical_date: datetime) -> str | None:
    name, moment = api_of(replies).logical_date, logical_date.isoformat()
    runs, _ = _first_runs(replies, dag_id, **{f"{name}_gte": moment, f"{name}_lte": moment})
    return next((run.run_id for run in _candidates(runs, dag_id) if run.logical_date == logical_date), None)


def _first_runs(replies: Replies, dag_id: str, **filters: str) -> tuple[list[DagRun], int]:
    reply = first_page(replies, "runs", api_of(replies).runs_query(dag_id, **filters))
    if is_missing(reply):
        raise Unreadable(f"Airflow has no DAG `{dag_id}`.", "Check the id, which is case-sensitive, and the URL.")
    return rows_and_total(reply, "dag_runs", DagRun)


def _runs(replies: Replies, name: str, dag_id: str, **filters: str) -> Iterator[DagRun]:
    query = api_of(replies).runs_query(dag_id, **filters, order_by="id")
    return listing(replies, name, query, "dag_runs", DagRun, may_grow=True)


def _candidates(runs: Iterable[DagRun], dag_id: str) -> Iterator[Candidate]:
    for run in runs:
        if run.dag_id == dag_id:  # to Airflow, `~` is every DAG
            began = run.queued_at or run.start_date
            yield Candidate(run.dag_run_id, run.state, run.logical_date, run.data_interval_end, run.run_after, began)
