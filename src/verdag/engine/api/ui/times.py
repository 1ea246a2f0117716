"""When things ran, and for how long: the Gantt chart, the calendar, and a DAG's usual duration."""

import logging
import operator
import statistics
from collections import Counter
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Response

from verdag.core.model.questions import Unanswered
from verdag.core.model.schedule import AnySlot
from verdag.core.model.states import TaskState
from verdag.core.model.versions import Version
from verdag.core.timetables import is_periodic
from verdag.engine.api.deps import EvaluatorDep, StoreDep
from verdag.engine.api.ui.routing import ui_router
from verdag.engine.api.v2.list_params import asking
from verdag.engine.api.v2.routing import RUN, Document, collection, reply
from verdag.engine.api.v2.views import reading, try_id
from verdag.engine.code.blocking_evaluator import BlockingEvaluator
from verdag.engine.code.timetable_answers import runs_after
from verdag.engine.store.dags import get_dag
from verdag.engine.store.queries import grid
from verdag.engine.store.queries.listing import ListParams
from verdag.engine.store.queries.runs import run_row

log = logging.getLogger(__name__)
router = ui_router()

PLANNED_RUNS = 2_000
PLANNING_SECONDS = 5.0  # for a custom timetable
RUNS_IN_STATS = 100
_STATE_OF_BAR = {TaskState.NONE: None, TaskState.UP_FOR_RETRY: TaskState.FAILED}  # a bar is a try, not a task
_BOUNDS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


@router.get("/gantt/{dag_id}/{run_id}")
def get_gantt_data(dag_id: str, run_id: str, store: StoreDep) -> Response:
    with reading(store) as views:
        run = run_row(views.tx, dag_id, run_id)
        outline = views.outline(run.version_key)
        bars = [
            {
                "id": try_id(run.uid, row.task_id, -1, row.try_number),
                "task_id": row.task_id,
                "map_index": -1,
                "task_display_name": outline.display_name(row.task_id),
                "try_number": row.try_number,
                "state": _STATE_OF_BAR.get(row.state, row.state),
                "scheduled_dttm": row.scheduled_at,
                "queued_dttm": row.queued_at,
                "start_date": row.start_date,
                "end_date": row.end_date,
            }
            for row in grid.unmapped_tries(views.tx, run.key)
        ]
    return reply({"dag_id": dag_id, "run_id": run_id, "task_instances": bars})


@router.get("/calendar/{dag_id}")
def get_calendar(
    dag_id: str,
    store: StoreDep,
    evaluator: EvaluatorDep,
    ask: Annotated[ListParams, asking(grid.CALENDAR)],
    granularity: Literal["hourly", "daily"] = "daily",
) -> Response:
    with reading(store) as views:
        dag = get_dag(views.tx, dag_id)
        version = store.version(views.tx, dag.version_key)
        past = grid.CALENDAR.all(views.tx, *grid.CALENDAR.conditions(ask), dag_id=dag_id)
    dated = [(row.logical_date, row.state) for row in past]
    dated += [(at, "planned") for at in _planned(evaluator, version, dag.next_slot, ask)]
    counts = Counter(
        (at.replace(hour=at.hour if granularity == "hourly" else 0, minute=0, second=0, microsecond=0), state)
        for at, state in dated
    )
    return collection("dag_runs", ({"date": at, "state": state, "count": n} for (at, state), n in counts.items()))


@router.get(f"{RUN}/stats")
def get_dag_run_stats(dag_id: str, dag_run_id: str, store: StoreDep) -> Response:
    with store.read() as tx:
        run_row(tx, dag_id, dag_run_id)
        durations = grid.newest_durations(tx, dag_id, RUNS_IN_STATS)
    return reply({"duration": _statistics(durations) if durations else None})


def _planned(evaluator: BlockingEvaluator, version: Version, coming: AnySlot | None, ask: ListParams) -> list[datetime]:
    if coming is None or not is_periodic(version.spec):
        return []
    limits = {name.rpartition("_")[2]: moment for name, moment in ask.filters.items()}
    horizon = limits.get("lte") or limits.get("lt") or datetime(coming.start.year + 1, 1, 1, tzinfo=UTC)
    slots, now = [coming], datetime.now(UTC)
    try:
        slots += runs_after(evaluator, version, coming, PLANNED_RUNS - 1, now, until=horizon, patience=PLANNING_SECONDS)
    except Unanswered as error:  # the runs that there have been are still worth showing
        log.warning("The calendar of %s shows only its next run as planned. %s", version.spec.dag_id, error)
    dates = (slot.logical_date.astimezone(UTC) for slot in slots)
    return [date for date in dates if all(_BOUNDS[bound](date, moment) for bound, moment in limits.items())]


def _statistics(durations: list[float]) -> Document:
    cuts = statistics.quantiles(durations, n=100, method="inclusive") if len(durations) > 1 else durations * 99
    [(commonest, times)] = Counter(round(each) for each in sorted(durations)).most_common(1)
    return {
        "mean": round(statistics.mean(durations), 3),
        "mode": commonest if times > 1 else None,
        **{f"p{percent}": round(cuts[percent - 1], 3) for percent in (50, 90, 95, 99)},
    }
