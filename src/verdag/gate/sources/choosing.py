"""Which run is meant: one by its id, the latest, or the one with a logical date."""

import time
from datetime import datetime

from verdag.core.model.dates import utc_text
from verdag.core.model.runs import LATEST
from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.source import FIRST_PAUSE, Source


def chosen_run(source: Source, dag_id: str, wanted: str | datetime, wait: float = 0) -> tuple[str, float]:
    """The run's id, and what is left of `wait` once there is such a run. Raises `Unreadable` if there is none."""
    deadline = time.monotonic() + wait
    while True:
        try:
            return _run_id(source, dag_id, wanted), max(0.0, deadline - time.monotonic())
        except Unreadable:
            if time.monotonic() >= deadline:
                raise
        time.sleep(FIRST_PAUSE)


def _run_id(source: Source, dag_id: str, wanted: str | datetime) -> str:
    if isinstance(wanted, datetime):
        if run_id := source.run_at(dag_id, wanted):
            return run_id
        raise Unreadable(
            f"`{dag_id}` has no run with the logical date {utc_text(wanted)}.",
            "Give the date with its time of day and its offset, as `verdag dags list-runs` shows it.",
        )
    if wanted != LATEST:
        return wanted
    if run_id := source.newest_run(dag_id):
        return run_id
    raise Unreadable(f"There is no run of `{dag_id}`.", "Check the id, which is case-sensitive, and VERDAG_HOME.")
