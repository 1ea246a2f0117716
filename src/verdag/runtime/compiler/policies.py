"""Finds the user code that has a say in how a DAG's tasks are started: weight strategies and mutation hooks."""

import pkgutil
from collections.abc import Callable
from typing import Any

from airflow import plugins_manager, settings
from airflow.configuration import conf
from airflow.task.priority_strategy import get_airflow_priority_weight_strategies
from msgspec.structs import replace

from verdag.core.model.errors import NotFound
from verdag.core.model.policies import INSTANCE_HOOK, POD_HOOK
from verdag.core.model.spec import DagSpec
from verdag.extractor.load import LoadedFile
from verdag.extractor.translate import weight_rule_of
from verdag.extractor.values import Operator, classpath

_EXAMPLES = "airflow.example_dags.plugins."  # Airflow registers these itself when it loads its examples
_COSMOS = "cosmos.plugin.cluster_policy"
_COSMOS_QUEUE = "watcher_dbt_execution_queue"
_NAMES_IN_COSMOS_HOOK = {
    *("cosmos.settings", _COSMOS_QUEUE, "AIRFLOW_VERSION", "Version", "_is_watcher_sensor"),
    *("try_number", "task_id", "queue", "log", "info"),
}


def with_policies(spec: DagSpec, loaded: LoadedFile) -> DagSpec:
    custom = [task for task in loaded.dags[spec.dag_id].tasks if weight_rule_of(task) is None]
    named = {task.task_id: replace(spec.about_task(task.task_id), weight_strategy=_name_of(task)) for task in custom}
    policies = tuple(name for name in (INSTANCE_HOOK, POD_HOOK) if any(map(_may_act, implementations(name))))
    return replace(spec, about=replace(spec.about, policies=policies, tasks=spec.about.tasks | named))


def implementations(policy: str) -> list[Callable[..., Any]]:
    """Those of local settings and of installed packages, without Airflow's own empty one."""
    found = getattr(settings.get_policy_plugin_manager().hook, policy).get_hookimpls()
    return [each.function for each in found if each.function.__module__ != "airflow.policies"]


def _may_act(hook: Callable[..., Any]) -> bool:
    """Cosmos registers a hook for every DAG, which does nothing without its setting. Another text of it is asked."""
    is_known = hook.__module__ == _COSMOS and set(hook.__code__.co_names) == _NAMES_IN_COSMOS_HOOK
    return not is_known or bool(conf.get("cosmos", _COSMOS_QUEUE, fallback=None))


def strategy_of(task: Operator) -> Any:
    """The class of a `weight_rule` that is not one of the three plain ones, as Airflow's scheduler would find it."""
    name = _name_of(task)
    registered = {classpath(kind): kind for kind in plugins_manager.get_priority_weight_strategy_plugins().values()}
    if found := (get_airflow_priority_weight_strategies() | registered).get(name):
        return found
    if name.startswith(_EXAMPLES):
        return pkgutil.resolve_name(name)
    raise NotFound(
        f"No plugin registers the priority weight strategy `{name}`, so Airflow would refuse it too.",
        "List its class in `priority_weight_strategies` of a plugin in `plugins/`."
        + f" These are registered: {', '.join(sorted(registered))}." * bool(registered),
    )


def _name_of(task: Operator) -> str:
    rule: Any = task.weight_rule
    if rule is None:
        return "absolute"
    return rule if isinstance(rule, str) else classpath(rule if isinstance(rule, type) else type(rule))
