"""Turns the asset events that a task recorded into JSON for its report."""

from typing import Any

import attrs
import msgspec
import structlog
from pydantic_core import to_jsonable_python

from verdag.runtime import unstorable

log = structlog.get_logger(logger_name="task")


def event_of(recorded: dict[str, Any]) -> dict[str, Any]:
    """Takes what Airflow takes: dates, sets, dataclasses and the like become JSON, and NaN becomes null."""
    asset = f"the asset {recorded['dest_asset_key']['name']!r}"
    event = {}
    for name, value in recorded.items():
        what = f"The `{name}` of the event for {asset}"
        if name.endswith("extra") and not isinstance(value, dict | None):
            log.warning(f"{what} is a {type(value).__name__} and not a dict, so the event goes without it.")
            continue
        with unstorable.explained(what, value):
            event[name] = to_jsonable_python(value, by_alias=False, inf_nan_mode="null", fallback=_fields_of)
            msgspec.msgpack.encode(event[name])
    return event


def _fields_of(value: Any) -> object:
    if attrs.has(type(value)):
        return attrs.asdict(value, recurse=False)
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    raise TypeError(f"it holds an object of the class {type(value).__name__}")
