"""Looks for listeners once, in the warm parent, and calls no hooks if there is none."""

from collections.abc import Callable
from typing import Any

from airflow.sdk.listener import get_listener_manager

from verdag.runtime.sdk.targets import Target
from verdag.runtime.speedups.warmup import NO_LISTENERS

_MANAGER = Target("airflow.sdk.execution_time.task_runner:get_listener_manager", "pluggy calls even an empty hook.")


def install() -> None:
    _MANAGER.wrap(_manager)


def before_forks(_loaded: object) -> None:
    get_listener_manager()


def _manager(original: Callable[[], Any]) -> Any:
    manager = original()
    return manager if manager.has_listeners else NO_LISTENERS
