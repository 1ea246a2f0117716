"""What Verdag cannot run faithfully, and what it runs differently, each by name."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG
from airflow.sdk.configuration import conf

from verdag.core.model import limits
from verdag.core.model.errors import NotFound
from verdag.extractor import schedule
from verdag.extractor.hints import Hints
from verdag.extractor.objections import objections_to_graph
from verdag.extractor.problems import Objection
from verdag.extractor.translate import weight_rule_of
from verdag.extractor.values import Operator, argument, class_of, moment
from verdag.runtime.compiler.arguments import UNSERVED_OF_DAG, UNSERVED_OF_OPERATOR, Fate, Unserved
from verdag.runtime.compiler.deadlines import objections_to_deadlines
from verdag.runtime.compiler.policies import strategy_of
from verdag.runtime.sdk import private

_STANDARD = "airflow.providers.standard."
# By the name of a base class, so that none of these has to be imported.
_OPERATORS = {
    private.STUB_OPERATOR.dotted: Objection(
        "task.stub",
        "`@task.stub` stands for code in another language's SDK, which Verdag does not start.",
        "Start that program from `@task.bash`.",
    ),
}
_MARKER = f"{_STANDARD}sensors.external_task.ExternalTaskMarker"
_PARTITIONED = {"CronPartitionTimetable", "PartitionedAssetTimetable", "PartitionedAtRuntime"}


def objections(dag: DAG, hints: Hints, *, to_run: bool) -> Iterator[Objection]:
    """Those of the engine concern only how or when tasks are started, so they need not stop a proof."""
    yield from _to_size(dag)
    yield from objections_to_graph(dag, hints)
    yield from (each for each in _of_engine(dag, to_run=to_run) if to_run or not each.fatal)


def _of_engine(dag: DAG, *, to_run: bool) -> Iterator[Objection]:
    yield from _to_arguments(dag, UNSERVED_OF_DAG, None)
    yield from _to_schedule(dag)
    yield from objections_to_deadlines(dag)
    if _is_the_present(moment(dag.start_date)):
        message = "`start_date` is the time of the import, so the spec changes each time that it is compiled."
        yield Objection("start_date", message, "Give a fixed date, or none.", fatal=False)
    for task in dag.tasks:
        yield from _to_arguments(task, UNSERVED_OF_OPERATOR, task.task_id)
        for objection in _to_task(task, to_run=to_run):
            yield objection._replace(task_id=task.task_id)


def _to_size(dag: DAG) -> Iterator[Objection]:
    if len(dag.task_dict) > limits.TASKS_IN_DAG:
        message = f"It has {len(dag.task_dict):,} tasks, over the limit of {limits.TASKS_IN_DAG:,}."
        yield Objection("limit", message, "Split the DAG, or map a task.")


def _to_schedule(dag: DAG) -> Iterator[Objection]:
    for timetable in (dag.timetable, getattr(dag.timetable, "timetable", None)):
        if schedule.kinds_in(timetable) & _PARTITIONED or getattr(timetable, "partitioned", False):
            yield Objection(
                "partitions",
                f"{type(timetable).__name__} makes partitioned runs, which Verdag does not have.",
                "Schedule by time or by plain assets, and take the partition from the logical date.",
            )
            break
        if getattr(timetable, "asset_gated", False):
            yield Objection(
                "asset_and_time",
                f"{type(timetable).__name__} holds a scheduled run back until its assets are updated. Verdag cannot.",
                "Schedule by time, and wait for the assets with a sensor.",
            )
            break
    if dag.catchup and not schedule.batches_events(dag.timetable):
        yield Objection(
            "asset_catchup",
            "`catchup` starts no runs for asset events from before the DAG was added, or from while it was paused.",
            "Post those events again.",
            fatal=False,
        )


def _to_arguments(owner: object, unserved: Mapping[str, Unserved], task_id: str | None) -> Iterator[Objection]:
    for name, (fate, message, remedy) in unserved.items():
        if getattr(owner, name) and not _is_set_for_every_dag(name):
            yield Objection(name, message, remedy, task_id, fatal=fate is Fate.REFUSED)


def _is_set_for_every_dag(argument: str) -> bool:
    """Then `environment` tells of the setting, once."""
    return argument == "disable_bundle_versioning" and conf.getboolean("dag_processor", argument)


def _to_task(task: Operator, *, to_run: bool) -> Iterator[Objection]:
    bases = [f"{base.__module__}.{base.__qualname__}" for base in class_of(task).__mro__]
    yield from (_OPERATORS[base] for base in bases if base in _OPERATORS)
    if _MARKER in bases:
        message = f"Clearing this ExternalTaskMarker clears nothing in `{argument(task, 'external_dag_id')}`."
        yield Objection("ExternalTaskMarker", message, "Clear the task in that DAG as well.", fatal=False)
    if to_run and weight_rule_of(task) is None:
        try:
            strategy_of(task)
        except NotFound as error:
            yield Objection("weight_rule", error.message, error.remedy)


def _is_the_present(date: datetime | None) -> bool:
    """People write whole seconds. An offset from `now()` keeps the clock's fraction."""
    return bool(date and date.microsecond and (datetime.now(UTC) - date) % timedelta(hours=1) < timedelta(minutes=1))
