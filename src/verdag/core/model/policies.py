"""What a priority weight strategy and the cluster policy `task_instance_mutation_hook` make of one try of a task."""

from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.spec import DagSpec, TaskSpec

INSTANCE_HOOK = "task_instance_mutation_hook"
POD_HOOK = "pod_mutation_hook"


class Mutation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What holds for the try in place of the spec. None leaves the task's own."""

    pool: str
    pool_slots: int
    queue: str
    priority_weight: int | None = None
    executor_config: dict[str, Any] | None = None
    run_as_user: str | None = None
    max_tries: int | None = None
    changed: tuple[str, ...] = ()  # those of the above that the hook changed
    ignored: tuple[str, ...] = ()  # what else it set, to no effect


class Occasion(StrEnum):
    """Airflow calls the strategy and the hook in another way at each."""

    CREATION = "creation"
    EXPANSION = "expansion"  # of a task that maps over a result
    RETRY = "retry"
    CLEAR = "clear"


class NextTry(Struct, frozen=True, array_like=True):
    """An instance before a try, which the strategy and the hook are asked about."""

    task_id: str
    map_index: int
    occasion: Occasion
    tries: int  # so far
    max_tries: int
    weight: int  # by the task's `weight_rule`, if that is one of Airflow's own


def tasks_under_policy(spec: DagSpec) -> frozenset[str]:
    """Those whose tries need a `Mutation` before they are queued."""
    if INSTANCE_HOOK in spec.about.policies:
        return frozenset(task.task_id for task in spec.tasks)
    return frozenset(task_id for task_id, about in spec.about.tasks.items() if about.weight_strategy)


def deciders(*, hook: bool, strategy: bool) -> str:
    """As the start of a sentence."""
    names = ["priority weight strategy"] * strategy + [f"cluster policy `{INSTANCE_HOOK}`"] * hook
    return f"The {' or the '.join(names)}"


def mutated(task: TaskSpec, mutation: Mutation | None) -> TaskSpec:
    if mutation is None:
        return task
    return replace(
        task,
        pool=mutation.pool,
        pool_slots=mutation.pool_slots,
        queue=mutation.queue,
        priority_weight=task.priority_weight if mutation.priority_weight is None else mutation.priority_weight,
        executor_config=task.executor_config if mutation.executor_config is None else mutation.executor_config,
        run_as_user=mutation.run_as_user or task.run_as_user,
    )


def describe_mutation(mutation: Mutation | None) -> str:
    """Empty if nothing was changed. An `executor_config` may hold secrets, so it is only named."""
    if mutation is None:
        return ""
    parts = []
    if mutation.priority_weight is not None and "priority_weight" not in mutation.changed:
        parts.append(f"its strategy gave it the weight {mutation.priority_weight}")
    if mutation.changed:
        shown = (
            name if name == "executor_config" else f"{name}={getattr(mutation, name)}" for name in mutation.changed
        )
        parts.append(f"{INSTANCE_HOOK} set {', '.join(shown)}")
    if mutation.ignored:
        parts.append(f"{INSTANCE_HOOK} changed {', '.join(mutation.ignored)} to no effect")
    return "; ".join(parts)
