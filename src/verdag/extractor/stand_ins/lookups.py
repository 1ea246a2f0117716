"""Stands in for the Variables, Connections, settings and environment variables that are not set."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any

from ..wrapping import around
from . import patches, usage
from .ledger import Origin, caller, ledger
from .values import value

_ENVIRONMENT = "environment variable"


def install() -> None:
    for target in patches.lookups("variable"):
        target.set(staticmethod(functools.partial(_get_variable, target.get())))
    for target in patches.lookups("connection"):
        target.wrap(_get_connection)
    for target in patches.lookups("nothing"):
        target.set(staticmethod(lambda *_, **__: None))
    for target in patches.LIST_VARIABLES:
        target.set(staticmethod(lambda prefix="": _stand_in("Variable", f"{prefix}*", may_raise=False)))
    for target in patches.GET_SETTINGS:
        target.wrap(_get_setting)
    around(type(os.environ), "__getitem__", _demand_from_environment)
    around(type(os.environ), "get", _ask_environment)
    around(os, "getenv", _ask_environment)


def _is_empty(default: object) -> bool:
    return default is None or (isinstance(default, (str, list, dict, tuple)) and not default)


def _stand_in(kind: str, name: str, *, may_raise: bool) -> Any:
    origin = Origin(kind, str.__str__(str(name)))
    return value(origin.name, ledger.note(origin, usage.names_given_to_result(may_raise=may_raise)))


def _get_variable(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The SDK takes a `default`, and `airflow.models` a `default_var`."""
    signature = inspect.signature(original)
    given = signature.bind(*args, **kwargs).arguments
    name = "default" if "default" in signature.parameters else "default_var"
    unset = signature.parameters[name].default  # which the one may also pass to the other
    default = given.pop(name, unset)
    try:
        return original(**given)
    except Exception as error:
        if not patches.is_not_found(error):
            raise
    stand_in = _stand_in("Variable", given["key"], may_raise=default is unset)
    return stand_in if default is unset or (_is_empty(default) and ledger.insists()) else default


def _get_connection(original: Callable[..., Any], /, conn_id: str, *args: Any, **kwargs: Any) -> Any:
    try:
        return original(conn_id, *args, **kwargs)
    except Exception as error:
        if not patches.is_not_found(error):
            raise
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
