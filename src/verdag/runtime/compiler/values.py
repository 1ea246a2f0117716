"""Python values as plain data that is the same at every import."""

import functools
import math
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from pathlib import PurePath
from typing import Any, TypeAlias, TypeVar

import msgspec
from airflow.sdk import BaseOperator
from airflow.sdk.definitions.mappedoperator import MappedOperator

from verdag.runtime.sdk import private

Operator: TypeAlias = BaseOperator | MappedOperator
S = TypeVar("S", bound=msgspec.Struct)


def build(struct: type[S], **fields: Any) -> S:
    """Leaves out what equals its default: msgspec would only omit the very same object."""
    defaults = _defaults(struct)
    return struct(**{name: value for name, value in fields.items() if value != defaults[name]})


@functools.cache
def _defaults(struct: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.default for field in msgspec.structs.fields(struct)}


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
    return getattr(operator, private.GET_EXPAND_INPUT)()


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
    utc = value.astimezone(UTC) if value.tzinfo else value
    return datetime(*utc.timetuple()[:6], utc.microsecond, tzinfo=UTC)


def text(value: object) -> str | None:
    return None if value is None else str(value).encode(errors="replace").decode()


def plain(value: Any) -> Any:
    """JSON's nearest equivalent. An object that has none is named, without its address."""
    match value:
        case Enum():
            return plain(value.value)
        case None | bool():
            return value
        case int():
            return int(value)
        case float():
            return float(value) if math.isfinite(value) else str(value)
        case str() | PurePath():
            return text(value)
        case date():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case Mapping():
            return {text("null" if key is None else plain(key)): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case set() | frozenset():
            return sorted(map(plain, value), key=repr)
    if any(base.__module__.startswith("kubernetes.") for base in type(value).__mro__):
        from kubernetes.client import ApiClient

        return plain(ApiClient().sanitize_for_serialization(value))  # type: ignore[no-untyped-call]
    return f"<{classpath(value if hasattr(value, '__qualname__') else type(value))}>"
