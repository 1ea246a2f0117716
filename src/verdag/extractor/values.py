"""Python values as plain data that is the same at every import."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from datetime import date, datetime, timedelta, timezone
from enum import Enum
from pathlib import PurePath
from typing import Any, Union

from .airflow_names import GET_EXPAND_INPUT, STANDARD, VERSION, BaseOperator, MappedOperator
from .records import MARK

Operator = Union[BaseOperator, MappedOperator]
Document = dict[str, Any]  # a part of a spec, with the keys that `verdag.core.model` gives it


def is_mapped(operator: Operator) -> bool:
    return isinstance(operator, MappedOperator)


def needs_no_process(task: Operator) -> bool:
    """As in Airflow. Its other callbacks do not count, because nothing that they wait for can happen."""
    has_work = task.on_execute_callback or task.on_success_callback or task.outlets
    return bool(task.inherits_from_empty_operator) and not (has_work or (task.inlets and VERSION >= (3, 0)))


@functools.cache
def is_standard(kind: type, *names: str) -> bool:
    """Whether it inherits from one of these operators of Airflow's. Airflow 2 may have the provider's twin too."""
    bases = (base for base in kind.__mro__ if MARK not in vars(base))
    return any(base.__name__ in names and base.__module__.startswith(STANDARD) for base in bases)


def kinds_of(value: object) -> set[str]:
    """The names of Airflow's classes of which it is an instance. Their modules differ by version."""
    return {base.__name__ for base in type(value).__mro__ if base.__module__.startswith("airflow.")}


def is_arg_set(value: object) -> bool:
    return type(value).__name__ != "ArgNotSet"


def class_of(operator: Operator) -> type[BaseOperator]:
    return operator.operator_class if isinstance(operator, MappedOperator) else type(operator)


def argument(operator: Operator, name: str, default: Any = None) -> Any:
    """An operator's argument. A mapped one keeps them aside until an instance is built."""
    if not isinstance(operator, MappedOperator):
        return getattr(operator, name, default)
    owners = (operator.task_group, operator.dag)
    for given in (operator.partial_kwargs, *(owner.default_args for owner in owners if owner)):
        if name in given:
            return given[name]
    return getattr(operator, name, default)


def expand_input_of(operator: MappedOperator) -> Any:
    return getattr(operator, GET_EXPAND_INPUT)()


def classpath(named: Any) -> str:
    """The module of a DAG file is named after its absolute path, which is left out."""
    module = getattr(named, "__module__", None) or ""
    if module.startswith("unusual_prefix_"):
        module = module.split("_", 3)[-1]
    return f"{module}.{named.__qualname__}"


def seconds(duration: timedelta | float | None) -> float | None:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    return None if duration is None else float(duration)


def moment(value: datetime | None) -> datetime | None:
    """A `datetime` itself, in UTC: pendulum's subclass cannot be encoded."""
    if value is None:
        return None
    utc = value.astimezone(timezone.utc) if value.tzinfo else value
    return datetime(*utc.timetuple()[:6], utc.microsecond, tzinfo=timezone.utc)


def text(value: object) -> str | None:
    return None if value is None else str(value).encode(errors="replace").decode()


def plain(value: Any) -> Any:
    """JSON's nearest equivalent. An object that has none is named, without its address."""
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, (str, PurePath)):
        return text(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Mapping):
        return {text("null" if key is None else plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted(map(plain, value), key=repr)
    if any(base.__module__.startswith("kubernetes.") for base in type(value).__mro__):
        from kubernetes.client import ApiClient

        return plain(ApiClient().sanitize_for_serialization(value))  # type: ignore[no-untyped-call]
    return f"<{classpath(value if hasattr(value, '__qualname__') else type(value))}>"
