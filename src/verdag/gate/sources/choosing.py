"""Which run is meant: one by its id, the latest, or the one with a logical date."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from verdag.core.model.dates import utc_text
from verdag.core.model.runs import LATEST
from verdag.core.model.states import RunState
from verdag.gate.sources.replies import Lasting, Unreadable
from verdag.gate.sources.source import FIRST_PAUSE, LONGEST_PAUSE, Airflow, Source


class Candidate(NamedTuple):
    """A run on Airflow that `latest` may stand for. The order is that of Verdag's own store."""

    run_id: str
    state: str | None
    logical_date: datetime | None
    interval_end: datetime | None
    run_after: datetime | None  # Airflow 2 has none
    began: datetime | None  # when it was queued, or else started

    @property
    def place(self) -> datetime | None:
        """The end of the period that it is for, but no later than when it was due, which was before it began."""
        period_end = max(filter(None, [self.logical_date, self.interval_end]), default=None)
        return min(filter(None, [period_end, self.run_after or self.began]), default=None)


def last_in_schedule(runs: Iterable[Candidate]) -> Candidate | None:
    now = datetime.now(UTC)
    due = [run for run in runs if run.state != RunState.QUEUED or (run.run_after or run.logical_date or now) <= now]
    return max(due, key=lambda run: (run.place or now, run.began or now), default=None)


def chosen_run(source: Source, dag_id: str, wanted: str | datetime, wait: float = 0) -> tuple[str, float]:
    """The run's id, and what is left of `wait` once there is such a run. Raises `Unreadable` if there is none."""
    deadline, pause = time.monotonic() + wait, FIRST_PAUSE
    while True:
        try:
            return _run_id(source, dag_id, wanted), max(0.0, deadline - time.monotonic())
        except Unreadable as error:
            if isinstance(error, Lasting) or time.monotonic() >= deadline:
                raise
        time.sleep(max(0.0, min(pause, deadline - time.monotonic())))
        pause = min(pause * 1.5, LONGEST_PAUSE)


def _run_id(source: Source, dag_id: str, wanted: str | datetime) -> str:
    if isinstance(wanted, datetime):
        if run_id := source.run_at(dag_id, wanted):
            return run_id
        raise Unreadable(
            f"`{dag_id}` has no run with the logical date {utc_text(wanted)}.",
            "Give the date with its time of day and its offset, as `dags list-runs` shows it.",
        )
    if wanted != LATEST:
        return wanted
    if run_id := source.newest_run(dag_id):
        return run_id
    where = "the address" if isinstance(source, Airflow) else "VERDAG_HOME"
    raise Unreadable(f"There is no run of `{dag_id}`.", f"Check the id, which is case-sensitive, and {where}.")
