"""The rules for a timetable that is user code. Only a runtime process can ask it."""

from datetime import datetime

from verdag.core.model import questions
from verdag.core.model.errors import InvalidInput
from verdag.core.model.runs import RunType, check_run_id
from verdag.core.model.schedule import CustomSchedule, CustomSlot
from verdag.core.model.spec import DagSpec
from verdag.core.timetables.kinds import Window

HOW_TO_REGISTER = "Subclass a timetable of `airflow.timetables`, and list it in the `timetables` of an AirflowPlugin."
_REMEDY = "Correct its `next_dagrun_info`."


def is_custom(spec: DagSpec) -> bool:
    """One that Airflow would not accept is never asked."""
    found = spec.about.timetable
    return isinstance(spec.schedule, CustomSchedule) and found is not None and not found.fault


def stopped(dag_id: str, error: str) -> str:
    return f"`{dag_id}` gets no scheduled runs until its timetable answers. {error}"


def runs_question(
    spec: DagSpec,
    window: Window,
    last: CustomSlot | None,
    count: int = 1,
    *,
    run_type: RunType | None = None,
    until: datetime | None = None,
    patience: float | None = None,
) -> questions.TimetableRuns:
    return questions.TimetableRuns(spec.dag_id, _serialized(spec), last, *window, count, run_type, until, patience)


def manual_question(
    spec: DagSpec,
    run_after: datetime,
    *,
    infer_at: datetime | None,
    interval: tuple[datetime, datetime] | None = None,
    name_as: RunType | None = None,
) -> questions.ManualRun:
    return questions.ManualRun(spec.dag_id, _serialized(spec), run_after, infer_at, interval, name_as)


def check_progress(slot: CustomSlot, last: CustomSlot | None) -> None:
    """After an edit, one end of the interval may lie before the last run's."""
    if last and slot.start <= last.start and slot.end <= last.end:
        before, after = _shown(last.start, last.end), _shown(slot.start, slot.end)
        raise InvalidInput(f"The timetable does not move forward: after {before} it gave {after}.", _REMEDY)
    # A cron expression's run has no length, so the first interval after an edit may well start at its date.
    if last and slot.logical_date == last.logical_date and last.start != last.end:
        message = f"The timetable gave the logical date {slot.logical_date.isoformat()} twice, and a DAG has one run"
        raise InvalidInput(f"{message} for each.", "Let each interval start later than the last.")


def check_generated_id(run_id: object, run_type: RunType) -> str:
    remedy = "Correct its `generate_run_id`."
    if not isinstance(run_id, str):
        raise InvalidInput(f"The timetable gave a run id of the type {type(run_id).__name__}.", remedy)
    try:
        check_run_id(run_id, run_type)
    except InvalidInput as error:
        raise InvalidInput(f"The timetable gave a wrong run id. {error}", remedy) from None
    return run_id


def _serialized(spec: DagSpec) -> str | None:
    return spec.about.timetable.serialized if spec.about.timetable else None


def _shown(start: datetime, end: datetime) -> str:
    return start.isoformat() if start == end else f"{start.isoformat()} to {end.isoformat()}"
