"""Finds out which hooks the plugins listen to, of those that are called outside a task's process."""

import inspect
from collections.abc import Iterator
from contextlib import suppress

from verdag.core.model.listeners import Hook
from verdag.extractor.airflow_names import get_plugins


def hooks_in_use() -> tuple[str, ...] | None:
    """None if the plugins cannot be loaded."""
    with suppress(Exception, SystemExit):
        found = {name for plugin in get_plugins()[0] for listener in plugin.listeners for name in _hooks_of(listener)}
        return tuple(hook.value for hook in Hook if hook in found)
    return None


def _hooks_of(listener: object) -> Iterator[str]:
    """By the mark that `hookimpl` leaves. Registering would run its properties, in a process that tasks share."""
    for name in dir(listener):
        member = inspect.getattr_static(listener, name, None)
        if inspect.isroutine(member) and (
            options := getattr(getattr(member, "__func__", member), "airflow_impl", None)
        ):
            yield options.get("specname") or name
