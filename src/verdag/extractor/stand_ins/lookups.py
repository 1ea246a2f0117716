"""Stands in for the Variables, Connections, settings and environment variables that are not set."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from airflow.sdk.exceptions import AirflowNotFoundException, AirflowRuntimeError, ErrorType

from ..wrapping import around
from . import patches, usage
from .ledger import Origin, caller, ledger
from .values import value

_NO_DEFAULT: Any = object()
_ENVIRONMENT = "environment variable"


def install() -> None:
    get_variable = patches.GET_VARIABLE.get()

    def get(key: str, default: Any = _NO_DEFAULT, deserialize_json: bool = False) -> Any:
        try:
            return get_variable(key, deserialize_json=deserialize_json)
        except AirflowRuntimeError as error:
            if error.error.error is not ErrorType.VARIABLE_NOT_FOUND:
                raise
        stand_in = _stand_in("Variable", key, may_raise=default is _NO_DEFAULT)
        return stand_in if default is _NO_DEFAULT or (_is_empty(default) and ledger.insists()) else default

    patches.GET_VARIABLE.set(staticmethod(get))
    patches.LIST_VARIABLES.set(staticmethod(lambda prefix="": _stand_in("Variable", f"{prefix}*", may_raise=False)))
    patches.SET_VARIABLE.set(staticmethod(lambda *_, **__: None))
    for target in patches.GET_SETTINGS:
        target.wrap(_get_setting)
    patches.GET_CONNECTION.wrap(_get_connection)
    around(type(os.environ), "__getitem__", _demand_from_environment)
    around(type(os.environ), "get", _ask_environment)
    around(os, "getenv", _ask_environment)


def _is_empty(default: object) -> bool:
    return default is None or (isinstance(default, str | list | dict | tuple) and not default)


def _stand_in(kind: str, name: str, *, may_raise: bool) -> Any:
    origin = Origin(kind, str.__str__(str(name)))
    return value(origin.name, ledger.note(origin, usage.names_given_to_result(may_raise=may_raise)))


def _get_connection(original: Callable[[str], Any], conn_id: str) -> Any:
    try:
        return original(conn_id)
    except AirflowNotFoundException:
        return _stand_in("Connection", conn_id, may_raise=True)


def _get_setting(original: Callable[..., Any], parser: object, /, section: str, key: str, *args: Any, **kw: Any) -> Any:
    try:
        return original(parser, section, key, *args, **kw)
    except Exception as error:  # the SDK and Airflow's core each have a class for it
        if "not found in config" not in str(error) or not caller():
            raise
    return _stand_in("setting", f"{section}.{key}", may_raise=True)


def _demand_from_environment(original: Callable[..., str], environment: object, name: str) -> Any:
    try:
        return original(environment, name)
    except KeyError:
        if not caller():
            raise
    return _stand_in(_ENVIRONMENT, name, may_raise=True)


def _ask_environment(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    found = original(*args, **kwargs)
    name = kwargs.get("key") or next((each for each in args if isinstance(each, str)), "")
    if _is_empty(found) and caller() and name not in os.environ and ledger.insists():
        return _stand_in(_ENVIRONMENT, name, may_raise=False)
    return found
