"""Asks a DAG's custom timetable as Airflow's scheduler would: rebuilt from its serialized form, with dates in UTC."""

import json
import time
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

import pendulum
from airflow.sdk import DAG
from airflow.serialization.decoders import decode_timetable
from airflow.serialization.encoders import encode_timetable
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable
from airflow.utils.types import DagRunType

from verdag.core.model.errors import InvalidInput
from verdag.core.model.questions import ManualAnswer, ManualRun, TimetableRuns
from verdag.core.model.runs import RunType
from verdag.core.model.schedule import CustomSlot
from verdag.core.timetables import custom

_ENDS = 2
_NEXT, _INFER = "next_dagrun_info", "infer_manual_data_interval"


def serialized(dag: DAG) -> str:
    return json.dumps(encode_timetable(dag.timetable), sort_keys=True)


def rebuilt(dag: DAG, stored: str | None) -> Any:
    return decode_timetable(json.loads(stored or serialized(dag)))


def answer(question: TimetableRuns | ManualRun, dag: DAG) -> list[CustomSlot] | ManualAnswer:
    return _runs(question, dag) if isinstance(question, TimetableRuns) else _manual_run(question, dag)


def _runs(question: TimetableRuns, dag: DAG) -> list[CustomSlot]:
    timetable, last = rebuilt(dag, question.timetable), question.last
    restriction = TimeRestriction(_given(question.earliest), _given(question.latest), question.catchup)
    info = last and _info_of_last(timetable, last, dag)
    slots: list[CustomSlot] = []
    began = time.monotonic()
    while len(slots) < question.count and (info := _next(timetable, info, restriction)) is not None:
        slot = _slot(timetable, info, question.run_type, dag)
        if question.until and slot.start > question.until:
            break
        custom.check_progress(slot, last)
        slots.append(last := slot)
        if question.patience and time.monotonic() - began > question.patience:
            break
    return slots


def _manual_run(question: ManualRun, dag: DAG) -> ManualAnswer:
    timetable, run_id = rebuilt(dag, question.timetable), None
    interval = question.interval and DataInterval(*map(pendulum.instance, question.interval))
    if question.infer_at:
        try:
            interval = timetable.infer_manual_data_interval(run_after=_given(question.infer_at))
        except NotImplementedError:
            message = f"The timetable has no `{_INFER}`, which a run with a logical date needs."
            raise InvalidInput(message, "Add that method.") from None
    ends = _ends(interval, _INFER) if question.infer_at else question.interval
    if run_type := question.name_as:
        name = timetable.generate_run_id(
            run_type=DagRunType(run_type), run_after=_given(question.run_after), data_interval=interval
        )
        run_id = custom.check_generated_id(name, run_type)
    return ManualAnswer(ends, run_id)


def _next(timetable: Any, last: Any, restriction: TimeRestriction) -> Any:
    try:
        return timetable.next_dagrun_info_v2(last_dagrun_info=last, restriction=restriction)
    except NotImplementedError:
        if timetable.can_be_scheduled:
            remedy = "Add that method, or set `can_be_scheduled = False`."
            raise InvalidInput(f"The timetable has no `{_NEXT}`.", remedy) from None
        return None


def _slot(timetable: Any, info: Any, run_type: RunType | None, dag: DAG) -> CustomSlot:
    slot = _read(info)
    if run_type == RunType.BACKFILL:  # which Airflow names by itself, in the timetable's own time zone
        return slot._replace(run_id=f"{run_type}__{info.run_after.isoformat()}")
    # Airflow stores a coming run and reads it back, which keeps a logical date of its own only through this method.
    if _overrides(timetable, "next_run_info_from_dag_model"):
        slot = _read(timetable.next_run_info_from_dag_model(dag_model=_as_dag_model(slot, dag)))
    else:
        slot = slot._replace(logical_date=slot.start)
    if run_type:
        name = timetable.generate_run_id(
            run_type=DagRunType(run_type),
            run_after=_given(slot.run_after),
            data_interval=_interval_of(slot),
            partition_key=None,
        )
        slot = slot._replace(run_id=custom.check_generated_id(name, run_type))
    return slot


def _read(info: Any) -> CustomSlot:
    remedy = f"Correct its `{_NEXT}`."
    if not all(hasattr(info, name) for name in ("run_after", "data_interval", "logical_date")):
        raise InvalidInput(f"The timetable gave a {type(info).__name__} in place of a DagRunInfo.", remedy)
    if info.data_interval is None:
        message = "The timetable gave a run without a data interval, which Airflow does not schedule either."
        raise InvalidInput(message, "Return `DagRunInfo.exact(moment)`.")
    if getattr(info, "partition_key", None) is not None:
        raise InvalidInput("The timetable gave a run for a partition, which Verdag does not have.", remedy)
    start, end = _ends(info.data_interval, _NEXT)
    return CustomSlot(start, end, _taken(info.logical_date, _NEXT), _taken(info.run_after, _NEXT))


def _ends(interval: Any, method: str) -> tuple[datetime, datetime]:
    if not (isinstance(interval, tuple) and len(interval) == _ENDS):
        message = f"The timetable gave a {type(interval).__name__} in place of a DataInterval."
        raise InvalidInput(message, f"Correct its `{method}`.")
    start, end = (_taken(each, method) for each in interval)
    return start, end


def _taken(moment: object, method: str) -> datetime:
    """A plain datetime in UTC."""
    if not isinstance(moment, datetime) or moment.utcoffset() is None:
        message = f"The timetable gave {moment!r} in place of a datetime with a time zone."
        raise InvalidInput(message, f"Correct its `{method}`.")
    utc = moment.astimezone(UTC)
    return datetime.combine(utc.date(), utc.time(), UTC)


def _given(moment: datetime | None) -> Any:
    return moment and pendulum.instance(moment).in_timezone(pendulum.UTC)


def _interval_of(slot: CustomSlot) -> DataInterval:
    return DataInterval(_given(slot.start), _given(slot.end))


def _overrides(timetable: Any, method: str) -> bool:
    """Airflow's own versions of these only copy fields, and import all its models to do so."""
    return getattr(type(timetable), method) is not getattr(Timetable, method)


def _info_of_last(timetable: Any, last: CustomSlot, dag: DAG) -> Any:
    if not _overrides(timetable, "run_info_from_dag_run"):
        return DagRunInfo(run_after=_given(last.run_after), data_interval=_interval_of(last))
    run = SimpleNamespace(
        dag_id=dag.dag_id,
        logical_date=_given(last.logical_date),
        run_after=_given(last.run_after),
        data_interval_start=_given(last.start),
        data_interval_end=_given(last.end),
        partition_date=None,
        partition_key=None,
    )
    return timetable.run_info_from_dag_run(dag_run=run)


def _as_dag_model(slot: CustomSlot, dag: DAG) -> object:
    return SimpleNamespace(
        dag_id=dag.dag_id,
        next_dagrun=_given(slot.logical_date),
        next_dagrun_create_after=_given(slot.run_after),
        next_dagrun_data_interval=_interval_of(slot),
        next_dagrun_data_interval_start=_given(slot.start),
        next_dagrun_data_interval_end=_given(slot.end),
        next_dagrun_partition_date=None,
        next_dagrun_partition_key=None,
    )
