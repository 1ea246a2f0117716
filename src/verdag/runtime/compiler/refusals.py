"""What Verdag cannot run faithfully, and what it runs differently, each by name."""

import graphlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta

from airflow.sdk import DAG
from airflow.sdk.configuration import conf

from verdag.core.model import limits
from verdag.runtime.compiler import schedule
from verdag.runtime.compiler.arguments import UNSERVED_OF_DAG, UNSERVED_OF_OPERATOR, Fate, Unserved
from verdag.runtime.compiler.hints import Hints
from verdag.runtime.compiler.problems import Objection
from verdag.runtime.compiler.translate import weight_rule_of
from verdag.runtime.compiler.values import Operator, argument, class_of, moment
from verdag.runtime.sdk import private

_CYCLE_SHOWN = 12
_STANDARD = "airflow.providers.standard."
# By the name of a base class, so that none of these has to be imported.
_OPERATORS = {
    f"{_STANDARD}operators.hitl.HITLOperator": Objection(
        "human_in_the_loop",
        "Verdag has no human-in-the-loop operators: nobody would be asked.",
        "Wait with a sensor for a Variable that the person sets.",
    ),
    private.STUB_OPERATOR.dotted: Objection(
        "task.stub",
        "`@task.stub` stands for code in another language's SDK, which Verdag does not start.",
        "Start that program from `@task.bash`.",
    ),
    private.LOOP_GATE.dotted: Objection(
        "loop",
        "Verdag does not repeat a task group: the body of this `loop` would run once.",
        "Loop inside one task, map the group, or have the DAG trigger itself.",
    ),
}
_MARKER = f"{_STANDARD}sensors.external_task.ExternalTaskMarker"
# Without these a spec would not say what a run does. The other refusals concern only how or when tasks are started.
_OF_THE_GRAPH = {"cycle", "limit", "loop", "nested_mapping"}


def objections(dag: DAG, hints: Hints, *, to_run: bool) -> Iterator[Objection]:
    for objection in _all_objections(dag, hints):
        if to_run or not objection.fatal or objection.construct in _OF_THE_GRAPH:
            yield objection


def _all_objections(dag: DAG, hints: Hints) -> Iterator[Objection]:
    yield from _to_graph(dag)
    yield from _to_arguments(dag, UNSERVED_OF_DAG, None)
    yield from schedule.objections(dag)
    if user := conf.get("core", "default_impersonation", fallback=None):
        message = f"[core] default_impersonation would run every task as {user}, which is not supported."
        yield Objection("default_impersonation", message, "Unset it, and run Verdag as that user.")
    if _is_the_present(moment(dag.start_date)):
        message = "`start_date` is the time of the import, so the spec changes each time that it is compiled."
        yield Objection("start_date", message, "Give a fixed date, or none.", fatal=False)
    for task in dag.tasks:
        yield from _to_arguments(task, UNSERVED_OF_OPERATOR, task.task_id)
        for objection in _to_task(task, dag, hints):
            yield objection._replace(task_id=task.task_id)


def _to_graph(dag: DAG) -> Iterator[Objection]:
    if len(dag.task_dict) > limits.TASKS_IN_DAG:
        message = f"It has {len(dag.task_dict):,} tasks, over the limit of {limits.TASKS_IN_DAG:,}."
        yield Objection("limit", message, "Split the DAG, or map a task.")
    try:
        graphlib.TopologicalSorter({task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        shown = cycle if len(cycle) <= _CYCLE_SHOWN else [*cycle[: _CYCLE_SHOWN - 2], "…", *cycle[-2:]]
        message = f"The tasks form a cycle: {' >> '.join(shown)}."
        yield Objection("cycle", message, "Remove one of these edges.", cycle[0])


def _to_arguments(owner: object, unserved: Mapping[str, Unserved], task_id: str | None) -> Iterator[Objection]:
    for name, (fate, message, remedy) in unserved.items():
        if getattr(owner, name):
            yield Objection(name, message, remedy, task_id, fatal=fate is Fate.REFUSED)


def _to_task(task: Operator, dag: DAG, hints: Hints) -> Iterator[Objection]:
    bases = [f"{base.__module__}.{base.__qualname__}" for base in class_of(task).__mro__]
    yield from (_OPERATORS[base] for base in bases if base in _OPERATORS)
    if _MARKER in bases:
        message = f"Clearing this ExternalTaskMarker clears nothing in `{argument(task, 'external_dag_id')}`."
        yield Objection("ExternalTaskMarker", message, "Clear the task in that DAG as well.", fatal=False)
    if weight_rule_of(task) is None:
        yield Objection(
            "weight_rule",
            "A custom priority weight strategy is user code, which the scheduler never runs.",
            'Use the `weight_rule` "downstream", "upstream" or "absolute", with a `priority_weight`.',
        )
    if len(groups := list(task.iter_mapped_task_groups())) > 1:
        yield Objection(
            "nested_mapping",
            f"The mapped group `{groups[0].group_id}` lies inside the mapped group `{groups[1].group_id}`.",
            "Map one group over all combinations: `expand` takes several arguments.",
        )
    results = hints.branch_results(task) or ()
    for unknown in sorted({each for ids in results for each in ids if each not in dag.task_dict}):
        message = f"This branch can choose `{unknown}`, which is not in the DAG, and it would then fail."
        remedy = "Return a task's full id, with the prefix of its group. Ids are case-sensitive."
        yield Objection("branch", message, remedy, fatal=False)


def _is_the_present(date: datetime | None) -> bool:
    """People write whole seconds. An offset from `now()` keeps the clock's fraction."""
    return bool(date and date.microsecond and (datetime.now(UTC) - date) % timedelta(hours=1) < timedelta(minutes=1))
