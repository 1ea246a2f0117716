"""Variables in a file: each key has its value, or an object of `value` and `description`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from verdag.core.model.configuration import Variable
from verdag.engine.import_export.files import read_entries


def read_variables(path: Path) -> list[Variable]:
    return [_variable(key, entry) for key, entry in read_entries(path).items()]


def format_variables(variables: Iterable[Variable]) -> str:
    entries = {}
    for variable in variables:
        value = _exported(variable.value)
        wrapped = variable.description or (isinstance(value, dict) and "value" in value)
        entries[variable.key] = {"value": value, "description": variable.description} if wrapped else value
    return json.dumps(entries, indent=4) + "\n"


def _variable(key: str, entry: Any) -> Variable:
    if isinstance(entry, dict) and "value" in entry and entry.keys() <= {"value", "description"}:
        description = entry.get("description")
        return Variable(key, as_text(entry["value"]), None if description is None else as_text(description))
    return Variable(key, as_text(entry))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2)


def _exported(text: str | None) -> Any:
    """JSON is written as JSON only where importing it gives back the very same text."""
    try:
        value = json.loads(text or "")
        return value if json.dumps(value, indent=2, allow_nan=False) == text and not isinstance(value, str) else text
    except (ValueError, RecursionError):
        return text
