"""What commands, routes and tasks need from a DAG's timetable. A custom one is asked outside any transaction."""

import itertools
import logging
from datetime import UTC, datetime

from msgspec.structs import replace

from verdag.core import timetables
from verdag.core.model import limits
from verdag.core.model.backfills import Backfill
from verdag.core.model.questions import Evaluate, Unanswered
from verdag.core.model.runs import Code, RunType
from verdag.core.model.schedule import AnySlot, CustomSlot
from verdag.core.model.spec import DagSpec
from verdag.core.model.versions import Version
from verdag.core.timetables import custom
from verdag.core.timetables.kinds import Window
from verdag.engine.code.blocking_evaluator import BlockingEvaluator
from verdag.engine.dagruns import RunRequest
from verdag.engine.operations import backfills
from verdag.engine.store import dags

log = logging.getLogger(__name__)


def coming_runs(evaluator: BlockingEvaluator, dag_id: str, count: int, now: datetime) -> list[AnySlot]:
    """The DAG's next runs. There are fewer if its schedule ends."""
    with evaluator.store.read() as tx:
        dag = dags.get_dag(tx, dag_id)
        version = evaluator.store.version(tx, dag.version_key)
    first = dag.next_slot
    if dag.timetable_ask_at and not dag.timetable_answered_at:  # no server has its answer
        question = custom.runs_question(version.spec, timetables.window_of(version.spec), dag.last_custom_slot)
        first = next(iter(evaluator.evaluate(version, question)), None)
    return [first, *runs_after(evaluator, version, first, count - 1, now)] if first and count > 0 else []


def runs_after(
    evaluator: BlockingEvaluator,
    version: Version,
    last: AnySlot,
    count: int,
    now: datetime,
    *,
    until: datetime | None = None,
    patience: float | None = None,
) -> list[AnySlot]:
    """Those that start by `until`. A custom timetable gives only those that it can within `patience` seconds."""
    spec = version.spec
    if not isinstance(last, CustomSlot):
        slots = itertools.islice(timetables.runs_after(spec, last, now), count)
        return list(itertools.takewhile(lambda slot: until is None or slot.logical_date <= until, slots))
    window = timetables.window_of(spec)._replace(catchup=True)
    question = custom.runs_question(spec, window, last, count, until=until, patience=patience)
    return list(evaluator.evaluate(version, question)) if count else []


def backfill_slots(evaluator: BlockingEvaluator, request: Backfill, now: datetime) -> list[AnySlot]:
    version, in_range = _latest(evaluator, request.dag_id), None
    if custom.is_custom(spec := version.spec):
        backfills.check_request(spec, request, now)
        window = Window(request.from_date, request.to_date, catchup=True)
        question = custom.runs_question(
            spec, window, None, limits.BACKFILL_RUNS + 1, run_type=RunType.BACKFILL, until=min(request.to_date, now)
        )
        in_range = evaluator.evaluate(version, question)
    with evaluator.store.read() as tx:
        return backfills.slots_of(evaluator.store, tx, request, now, in_range)


def completed(evaluator: BlockingEvaluator, dag_id: str, wanted: RunRequest) -> RunRequest:
    """With the data interval and the id that a custom timetable gives the run that a person asks for."""
    version = _latest(evaluator, dag_id)
    infer_at = None if wanted.data_interval else wanted.logical_date
    if not custom.is_custom(version.spec) or (wanted.run_id and not infer_at):
        return wanted
    run_after = wanted.run_after or datetime.now(UTC)
    question = custom.manual_question(
        version.spec,
        run_after,
        infer_at=infer_at,
        interval=wanted.data_interval if wanted.logical_date else None,
        name_as=None if wanted.run_id else wanted.run_type,
    )
    interval, run_id = evaluator.evaluate(version, question)
    return replace(wanted, run_after=run_after, inferred_interval=interval, run_id=run_id or wanted.run_id)


async def interval_for(evaluate: Evaluate, spec: DagSpec, code: Code, when: datetime) -> tuple[datetime, datetime]:
    """The data interval of a run that someone starts for `when`."""
    if not custom.is_custom(spec):
        return timetables.manual_interval(spec, when)
    interval, _ = await evaluate(code, custom.manual_question(spec, when, infer_at=when))
    assert interval
    return interval


async def local_interval(evaluate: Evaluate, spec: DagSpec, code: Code, when: datetime) -> tuple[datetime, datetime]:
    """For a run or a task that a command runs itself. Earlier releases ran those whatever the timetable did."""
    try:
        return await interval_for(evaluate, spec, code, when)
    except Unanswered as error:
        log.warning("%s The data interval is empty, and lies at the logical date. %s", error.message, error.remedy)
        return timetables.manual_interval(spec, when)


def _latest(evaluator: BlockingEvaluator, dag_id: str) -> Version:
    with evaluator.store.read() as tx:
        return evaluator.store.version(tx, dags.get_runnable_dag(tx, dag_id).version_key)
