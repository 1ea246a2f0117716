"""`start_from_trigger`: Airflow skips such an operator's `execute`, so here `execute` only defers."""

import pkgutil
from typing import Any

from airflow.sdk.exceptions import TaskDeferred

from verdag.runtime.compiler.values import Operator, argument, class_of


def honour_start_from_trigger(operator: Operator) -> None:
    kind: Any = class_of(operator)
    if not (argument(operator, "start_from_trigger") or (operator.is_mapped and kind.start_trigger_args)):
        return
    execute = kind.execute
    # The standard sensors already defer to the same trigger from `execute`.
    if execute.__module__ == __name__ or kind.__module__.startswith("airflow.providers.standard."):
        return

    def defer_or_execute(task: Any, context: Any, **resumed: Any) -> Any:
        start = task.start_trigger_args
        if resumed or not (task.start_from_trigger and start):
            return execute(task, context, **resumed)
        arguments = {
            name: getattr(task, name) if name in task.template_fields else value
            for name, value in (start.trigger_kwargs or {}).items()
        }
        raise TaskDeferred(
            trigger=pkgutil.resolve_name(start.trigger_cls)(**arguments),
            method_name=start.next_method,
            kwargs=start.next_kwargs,
            timeout=start.timeout,
        )

    kind.execute = defer_or_execute
