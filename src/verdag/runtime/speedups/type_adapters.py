"""Builds each of the task runner's pydantic adapters once, and not for every attempt."""

import functools

from verdag.extractor.targets import Target

_ADAPTER = Target("airflow.sdk.execution_time.task_runner:TypeAdapter", "Each call builds a schema and a validator.")


def install() -> None:
    _ADAPTER.set(functools.cache(_ADAPTER.get()))
