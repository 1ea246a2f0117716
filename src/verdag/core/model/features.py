"""The features that a spec can need. A release that lacks one refuses the spec instead of misreading it."""

from collections.abc import Callable, Iterable

from verdag.core.model.errors import Unsupported
from verdag.core.model.spec import DagSpec, TaskSpec
from verdag.core.model.watchers import is_scheduled_on_a_watcher

_TASK_FEATURES: dict[str, Callable[[TaskSpec], object]] = {
    "assets": lambda task: task.inlets or task.outlets,
    "branching": lambda task: task.branch,
    "depends_on_past": lambda task: task.depends_on_past or task.wait_for_downstream,
    "mapping": lambda task: task.mapping,
    "run_as_user": lambda task: task.run_as_user,
    "setup_teardown": lambda task: task.role,
}
_DAG_FEATURES: dict[str, Callable[[DagSpec], object]] = {
    "assets": lambda spec: spec.asset_condition,
    "asset_watchers": is_scheduled_on_a_watcher,
    "run_per_asset_event": lambda spec: not spec.batch_asset_events,
    "deadlines": lambda spec: spec.deadlines,
    "fail_fast": lambda spec: spec.fail_fast,
    "schedule": lambda spec: spec.schedule,
}
KNOWN_FEATURES = frozenset(_TASK_FEATURES) | frozenset(_DAG_FEATURES)


def features_used(spec: DagSpec) -> set[str]:
    of_tasks = {name for name, uses in _TASK_FEATURES.items() if any(map(uses, spec.tasks))}
    return of_tasks | {name for name, uses in _DAG_FEATURES.items() if uses(spec)}


def check_features(requires: Iterable[str], source: str) -> None:
    if unknown := sorted(set(requires) - KNOWN_FEATURES):
        raise Unsupported(
            f"{source} needs {', '.join(unknown)}, which this release of Verdag does not have.",
            "Upgrade Verdag here, or compile the DAG again with this release.",
        )
