"""When a DAG's runs fall. Dates and run ids equal Airflow's. The time is always passed in."""

import secrets
import string
from collections.abc import Iterator
from datetime import UTC, datetime

from verdag.core.model.errors import Unsupported
from verdag.core.model.runs import RunType
from verdag.core.model.schedule import Continuous, CustomSchedule, Once, Slot
from verdag.core.model.spec import DagSpec
from verdag.core.timetables import custom
from verdag.core.timetables.kinds import Window, timetable_of

__all__ = [
    "Slot",
    "check_schedule",
    "is_periodic",
    "manual_interval",
    "next_run",
    "run_id",
    "runs_after",
    "runs_between",
    "window_of",
]


def window_of(spec: DagSpec) -> Window:
    """From the first start date to the last end date, of the DAG or any task."""
    starts = [date for date in (spec.start_date, *(task.start_date for task in spec.tasks)) if date]
    ends = [task.end_date or spec.end_date for task in spec.tasks] or [spec.end_date]
    latest = max(filter(None, [*ends, spec.end_date])) if all(ends) else None
    return Window(min(starts).astimezone(UTC) if starts else None, latest, spec.catchup)


def next_run(spec: DagSpec, last: Slot | None, now: datetime) -> Slot | None:
    """The scheduled run that follows `last`. Without `catchup`, those that `now` has overtaken are left out."""
    return next(_runs(spec, window_of(spec), last, now), None)


def runs_after(spec: DagSpec, last: Slot | None, now: datetime) -> Iterator[Slot]:
    """Every run after `last` up to the end date, leaving none out. There may be no end to them."""
    return _runs(spec, window_of(spec)._replace(catchup=True), last, now)


def runs_between(spec: DagSpec, earliest: datetime, latest: datetime) -> Iterator[Slot]:
    """The runs from one date to another, both included, whatever the DAG's own start and end dates."""
    if not is_periodic(spec):
        return iter(())
    return _runs(spec, Window(earliest.astimezone(UTC), latest, catchup=True), None, latest)


def is_periodic(spec: DagSpec) -> bool:
    if isinstance(spec.schedule, CustomSchedule):
        return bool(spec.about.timetable and spec.about.timetable.periodic)
    return spec.schedule is not None and not isinstance(spec.schedule, Once | Continuous)


def manual_interval(spec: DagSpec, when: datetime) -> tuple[datetime, datetime]:
    """The data interval of a run that someone triggers for `when`."""
    try:
        return timetable_of(spec.schedule).manual(when.astimezone(UTC))
    except (ValueError, OverflowError):
        return when, when


def run_id(run_type: RunType, run_after: datetime, *, dated: bool = True) -> str:
    """Runs without a logical date may share a `run_after`, so theirs get a random ending."""
    name = f"{run_type}__{run_after.astimezone(UTC).isoformat()}"
    return name if dated else f"{name}_{''.join(secrets.choice(_ALPHABET) for _ in range(8))}"


def check_schedule(spec: DagSpec) -> None:
    """Refuses a schedule that a server cannot keep."""
    if isinstance(spec.schedule, CustomSchedule) and not custom.is_custom(spec):
        fault = spec.about.timetable.fault if spec.about.timetable else "the spec does not hold its parameters"
        raise Unsupported(
            f"`{spec.dag_id}` has the timetable {spec.schedule.classpath}, which cannot be scheduled: {fault}.",
            custom.HOW_TO_REGISTER,
        )
    timetable_of(spec.schedule)


_ALPHABET = string.ascii_letters + string.digits


def _runs(spec: DagSpec, window: Window, last: Slot | None, now: datetime) -> Iterator[Slot]:
    timetable = timetable_of(spec.schedule)
    try:
        while last := timetable.next(last, window, now.astimezone(UTC)):
            yield last
    except (ValueError, OverflowError):  # the 31st of February, or the end of the calendar
        return
