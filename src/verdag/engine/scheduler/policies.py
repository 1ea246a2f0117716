"""Has weight strategies and `task_instance_mutation_hook` asked about each try, on the user's side and in batches.

The answer is stored with the instance. A question lives only in memory, so whoever reads the run next asks again.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.instances import Instance
from verdag.core.model.policies import INSTANCE_HOOK, NextTry, Occasion
from verdag.core.model.questions import Evaluate, Failure, Mutate, Mutated, Unanswered
from verdag.core.model.reasons import Why
from verdag.core.model.spec import length_of
from verdag.core.model.states import TaskState
from verdag.engine.scheduler import outcomes
from verdag.engine.scheduler.active_run import ActiveRun

log = logging.getLogger(__name__)

BATCH = 2_000
SECOND_CHANCE_SECONDS = 1.0

_told: set[tuple[str, tuple[str, ...]]] = set()


class Batch(NamedTuple):
    active: ActiveRun
    instances: list[Instance]
    question: Mutate


def next_batch(active: ActiveRun) -> Batch | None:
    """A run has one question under way at most."""
    if not (instances := active.unasked.take(BATCH)):
        return None
    spec = active.version.spec
    question = Mutate(
        spec.dag_id,
        active.assignment(instances[0]).run,
        tuple(_next_try(active, instance) for instance in instances),
        hook=INSTANCE_HOOK in spec.about.policies,
        strategy=any(spec.about_task(instance.task_id).weight_strategy for instance in instances),
    )
    return Batch(active, instances, question)


def _next_try(active: ActiveRun, instance: Instance) -> NextTry:
    is_counted = instance.state in (TaskState.SCHEDULED, TaskState.SUCCESS)  # an empty task succeeds without waiting
    tries, mapping = max(instance.try_number - is_counted, 0), active.task(instance).mapping
    if not tries:
        expands = mapping and instance.map_index >= 0 and length_of(mapping.length) is None
        occasion = Occasion.EXPANSION if expands else Occasion.CREATION
    elif instance.placements or (instance.reason and instance.reason.why == Why.RETRY):
        occasion = Occasion.RETRY
    else:
        occasion = Occasion.CLEAR
    weight = active.graph.priority[instance.task_id]
    return NextTry(instance.task_id, instance.map_index, occasion, tries, instance.max_tries, weight)


def apply(batch: Batch, answers: Sequence[Mutated], now: datetime) -> None:
    """There may be fewer answers than instances. A failure counts only against a try that is due."""
    active = batch.active
    active.unasked.answered(batch.instances[len(answers) :])
    for instance, (mutation, failure) in zip(batch.instances, answers, strict=False):
        if not active.has(instance):
            continue
        if mutation:
            active.mutate(instance, mutation)
            _warn_once(active.run.dag_id, mutation.ignored)
        elif failure and instance.state == TaskState.SCHEDULED:
            _fail(active, instance, failure, now)


def _fail(active: ActiveRun, instance: Instance, failure: Failure, now: datetime) -> None:
    detail = f"{failure.message} {failure.remedy}".strip()
    active.planner.changes.set(instance, start_date=instance.start_date or now)
    report = Report(
        token="",
        outcome=Outcome.FAILED,
        why=Why.COULD_NOT_START,
        detail=detail,
        error=failure.traceback or detail,
        callbacks_pending=True,
    )
    outcomes.apply(active, instance, report, now)


def _warn_once(dag_id: str, ignored: tuple[str, ...]) -> None:
    if ignored and (dag_id, ignored) not in _told:
        _told.add((dag_id, ignored))
        log.warning("%s changes %s in `%s`, which has no effect.", INSTANCE_HOOK, ", ".join(ignored), dag_id)


async def ask(
    batch: Batch, evaluate: Evaluate, time_limit: float, answered: Callable[[Batch, list[Mutated]], None]
) -> None:
    """A process that was lost gets a second chance, as it may have been killed from outside. One that hung does not."""
    for is_last in (False, True):
        began = time.monotonic()
        try:
            answers = await evaluate(batch.active.code, batch.question)
            break
        except Unanswered as error:
            failure = Failure(error.message, error.remedy, error.traceback)
        except Exception as error:
            log.exception("A bug in Verdag stopped a question about `%s`.", batch.question.dag_id)
            failure = Failure(f"{batch.question.subject} could not be asked: {type(error).__name__}.")
        if is_last or time.monotonic() - began >= time_limit:
            log.error("`%s`: %s %s", batch.question.dag_id, failure.message, failure.remedy)
            answers = [Mutated(failure=failure)] * len(batch.instances)
            break
        await asyncio.sleep(SECOND_CHANCE_SECONDS)
    answered(batch, answers)
