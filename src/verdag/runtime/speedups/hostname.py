"""Looks up the host's name once, and not for every attempt."""

import functools

from verdag.runtime.sdk.targets import Target

_HOSTNAME = Target("airflow.sdk.execution_time.task_runner:get_hostname", "Each call asks the resolver.")


def install() -> None:
    _HOSTNAME.set(functools.cache(_HOSTNAME.get()))
