"""Runs that a person, or another DAG's task, asks for."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from verdag.core import timetables
from verdag.core.model import limits
from verdag.core.model.documents import nests_too_deep
from verdag.core.model.errors import InvalidInput, LimitExceeded, NotFound
from verdag.core.model.params import check_params
from verdag.core.model.runs import Run, RunType, check_run_id
from verdag.core.model.spec import DagSpec
from verdag.engine.operations.editing import check_note
from verdag.engine.operations.operation import Operation
from verdag.engine.operations.schedules import allows
from verdag.engine.store import dags, runs


class RunRequest(Struct, frozen=True, kw_only=True):
    run_id: str | None = None
    conf: dict[str, Any] = {}
    logical_date: datetime | None = None
    data_interval: tuple[datetime, datetime] | None = None  # the timetable's if not given
    run_after: datetime | None = None  # now if not given
    note: str | None = None
    run_type: RunType = RunType.MANUAL
    triggered_by: str = "cli"


def trigger(op: Operation, dag_id: str, wanted: RunRequest) -> Run:
    """Queues a run of the latest version. Raises `Conflict` if its id or logical date is taken."""
    dag = dags.get_dag(op.tx, dag_id, lock=True)  # so that its latest version is not dropped meanwhile
    if dag.is_stale:
        raise NotFound(f"The file of `{dag_id}` is gone or broken.", "See `verdag dags list-import-errors`.")
    spec = op.store.version(op.tx, dag.version_key).spec
    _check(spec, wanted)
    run_after = wanted.run_after or op.now
    start, end = _interval(spec, wanted, run_after)
    run = Run(
        dag_id=dag_id,
        run_id=wanted.run_id or timetables.run_id(wanted.run_type, run_after),
        version_key=dag.version_key,
        run_type=wanted.run_type,
        state_policy=op.store.settings.run_state,
        conf=wanted.conf,
        logical_date=wanted.logical_date,
        data_interval_start=start,
        data_interval_end=end,
        run_after=run_after,
        triggered_by=wanted.triggered_by,
        triggering_user=op.user,
        note=wanted.note or None,
    )
    run = runs.create_run(op.tx, run, spec, op.now)
    op.record("trigger_dag_run", run, triggered_by=run.triggered_by)
    return run


def _check(spec: DagSpec, wanted: RunRequest) -> None:
    if not allows(spec, wanted.run_type):
        allowed = ", ".join(spec.allowed_run_types or ())
        raise InvalidInput(f"`{spec.dag_id}` allows no {wanted.run_type} runs.", f"Its allowed_run_types: {allowed}.")
    if wanted.run_id:
        check_run_id(wanted.run_id)
        prefix = wanted.run_id.partition("__")[0]
        if wanted.run_type == RunType.MANUAL != prefix and "__" in wanted.run_id and prefix in list(RunType):
            raise InvalidInput(f"Run ids that begin with `{prefix}__` are kept for {prefix} runs.", "Choose another.")
    check_note(wanted.note)
    if nests_too_deep(wanted.conf):
        raise LimitExceeded(f"The conf nests deeper than {limits.NESTING_DEPTH} levels.", "Flatten it.")
    size = len(msgspec.json.encode(wanted.conf))
    limits.check_size("The conf", size, limits.CONF_BYTES, "Pass a path to the data instead.")
    check_params(spec, wanted.conf)


def _interval(spec: DagSpec, wanted: RunRequest, run_after: datetime) -> tuple[datetime | None, datetime | None]:
    if wanted.logical_date is None:
        return None, None
    if wanted.data_interval is None:
        # As in Airflow, a run that a task triggers covers the time at which it is to start.
        by_task = wanted.run_type == RunType.OPERATOR_TRIGGERED
        return timetables.manual_interval(spec, run_after if by_task else wanted.logical_date)
    if wanted.data_interval[0] > wanted.data_interval[1]:
        raise InvalidInput("The data interval ends before it starts.", "Swap its dates.")
    return wanted.data_interval
