"""Reads the settings that every attempt asks for once, unless their environment variables change."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from airflow.sdk.configuration import conf

from verdag.runtime.sdk.targets import Target

_READERS = [
    Target(f"airflow.sdk.configuration:conf.{name}", "Each call searches every source of configuration.")
    for name in ("getint", "getboolean")
]
_READ_FOR_EACH_ATTEMPT = {
    ("core", "max_templated_field_length"): "getint",
    ("core", "dag_run_conf_overrides_params"): "getboolean",
    ("state_store", "clear_on_success"): "getboolean",
}
_values: dict[object, Any] = {}


def install() -> None:
    for reader in _READERS:
        reader.wrap(_read)


def before_forks(_loaded: object) -> None:
    for (section, key), reader in _READ_FOR_EACH_ATTEMPT.items():
        with suppress(Exception):  # the attempts will tell of a wrong value
            getattr(conf, reader)(section, key)


def _read(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if kwargs or args not in _READ_FOR_EACH_ATTEMPT:
        return original(*args, **kwargs)
    key = args, os.environ.get("AIRFLOW__{}__{}".format(*args).upper())
    if key not in _values:
        _values[key] = original(*args)
    return _values[key]
