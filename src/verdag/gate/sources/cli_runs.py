"""Finding a run by Airflow's command line, with the ways in which that of Airflow 2 differs."""

import re
from datetime import datetime
from typing import Any

from msgspec import Struct

from verdag.gate.sources.choosing import Candidate, last_in_schedule
from verdag.gate.sources.cli_output import json_in, lines_of, moment_in, request_for
from verdag.gate.sources.replies import Lasting, Replies, Unreadable, decoded

VERSION = "version"
_AIRFLOW_2 = re.compile(rb"v?2\.\d+\.\d+\S*")
_STATE_LINE = re.compile(rb"(\w+)(?:, (\{.*\}))?")
# Airflow keeps these beginnings for itself.
_SCHEDULED = "scheduled__"
_BY_SCHEDULE = (_SCHEDULED, "backfill__")
_ON_REQUEST = ("manual__", "operator_triggered__", "asset_triggered__", "dataset_triggered__")


class ListedRun(Struct):
    """Every value is a string, and an absent one is empty."""

    run_id: str
    state: str | None = None
    logical_date: str | None = None
    execution_date: str | None = None  # its name on Airflow 2
    run_after: str | None = None
    start_date: str | None = None
    end_date: str | None = None

    @property
    def date(self) -> datetime | None:
        return moment_in(self.logical_date or self.execution_date)


class Details(Struct):
    tags: Any = None
    next_dagrun_data_interval_start: Any = None


def is_airflow_2(replies: Replies) -> bool:
    """The releases that did not record it read only Airflow 3, also through a wrapper that refuses `version`."""
    reply = replies.get("version.txt", VERSION) if replies.offers("version.txt") else None
    return bool(reply and reply.status == 0 and any(map(_AIRFLOW_2.fullmatch, lines_of(reply))))


def listed(replies: Replies, dag_id: str, *options: str) -> list[ListedRun]:
    """The newest first."""
    if is_airflow_2(replies):
        request = request_for("dags list-runs", [], f"--dag-id={dag_id}", *options, "-o", "json")
    else:
        request = request_for("dags list-runs", [dag_id], *options, "-o", "json")
    return json_in(replies.get("runs.txt", request), list[ListedRun])


def state_and_conf(replies: Replies, dag_id: str, run_id: str, name: str) -> tuple[str, dict[str, Any]]:
    no_run = Unreadable(f"Airflow has no run `{run_id}` of `{dag_id}`.", "Check both ids.")
    wanted = run_id
    if is_airflow_2(replies):  # which takes only a run's date here
        wanted = next((run.execution_date or "" for run in listed(replies, dag_id) if run.run_id == run_id), "")
        if not wanted:
            raise no_run
    reply = replies.get(name, request_for("dags state", [dag_id, wanted]))
    answer = next(filter(None, map(_STATE_LINE.fullmatch, reversed(lines_of(reply)))), None)  # warnings come first
    if answer is None:
        raise Unreadable(f"The reply to `airflow {reply.request}` cannot be decoded: it names no state.")
    if answer[1] == b"None":
        raise no_run
    return answer[1].decode(), decoded(answer[2] or b"{}", dict[str, Any], f"airflow {reply.request}")


def details(replies: Replies, dag_id: str) -> Details | None:
    """None if they are not shown, as for a DAG that has been deleted."""
    if not replies.offers("dag-details.txt"):
        return None
    reply = replies.get("dag-details.txt", request_for("dags details", [dag_id], "-o", "json"))
    try:
        return next(iter(json_in(reply, list[Details])), Details())
    except Unreadable:
        return None


def run_at(replies: Replies, dag_id: str, logical_date: datetime) -> str | None:
    return next((run.run_id for run in listed(replies, dag_id) if run.date == logical_date), None)


def newest_run(replies: Replies, dag_id: str) -> str | None:
    """The list shows no run's type. Its id does, unless a person or a custom timetable has chosen that."""
    runs = listed(replies, dag_id)
    best = _last(replies, dag_id, runs, [run for run in runs if run.run_id.startswith(_BY_SCHEDULE)])
    if any(run.run_id.startswith(_SCHEDULED) for run in runs):  # so the timetable leaves the ids to Airflow
        return best
    other = _last(replies, dag_id, runs, [run for run in runs if run.date and not run.run_id.startswith(_ON_REQUEST)])
    if other != best and _next_interval_start(replies, dag_id):
        raise Lasting(
            f"The latest run of `{dag_id}` may be `{best}` or `{other}`: "
            "Airflow's command line does not show which runs were scheduled.",
            "Give the run's id or its logical date, or use Airflow's REST API.",
        )
    return best


def _last(replies: Replies, dag_id: str, runs: list[ListedRun], scheduled: list[ListedRun]) -> str | None:
    ends = _interval_ends(replies, dag_id, runs, scheduled)
    best = last_in_schedule(
        Candidate(
            run.run_id, run.state, run.date, ends.get(run.run_id), *map(moment_in, (run.run_after, run.start_date))
        )
        for run in runs
    )
    return best.run_id if best else None


def _interval_ends(
    replies: Replies, dag_id: str, runs: list[ListedRun], scheduled: list[ListedRun]
) -> dict[str, datetime | None]:
    """The list shows none. A scheduled run is due when its interval ends, and that is where the next one begins."""
    if not is_airflow_2(replies):
        return {run.run_id: moment_in(run.run_after) for run in scheduled}
    if not scheduled or len(scheduled) == len(runs):  # then the dates alone give the order
        return {}
    return {scheduled[0].run_id: _next_interval_start(replies, dag_id)}


def _next_interval_start(replies: Replies, dag_id: str) -> datetime | None:
    shown = details(replies, dag_id)
    following = shown.next_dagrun_data_interval_start if shown else None
    return moment_in(following) if isinstance(following, str) and following != "None" else None
