"""Reads the JSON that people write: specs, contracts, confs, evidence."""

import json
import tokenize
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput, LimitExceeded

T = TypeVar("T")


def read_file(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    if len(data) > limit:
        raise LimitExceeded(f"{path} is over the limit of {limit:,} bytes.", "Check that it is the right file.")
    return data


def read_source(path: Path) -> str:
    """A DAG file's text, for display."""
    try:
        with tokenize.open(path) as file:
            return file.read()
    except (SyntaxError, UnicodeError):  # a zip file, or one that did not import
        return ""


def parse_json(data: bytes | str, source: str) -> Any:
    """Given bytes, `json` itself copes with a BOM and UTF-16."""
    too_deep = LimitExceeded(f"{source} nests deeper than {limits.NESTING_DEPTH} levels.", "Flatten it.")
    try:
        value = json.loads(data, object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InvalidInput(f"{source} is not valid JSON: {error}.", "Correct it and try again.") from None
    if nests_too_deep(value):
        raise too_deep
    try:
        msgspec.json.encode(value)
    except UnicodeEncodeError:
        raise InvalidInput(f"{source} holds half of a surrogate pair.", "Write the whole character.") from None
    return value


def convert(value: Any, into: type[T], source: str, remedy: str) -> T:
    try:
        return msgspec.convert(value, into)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"{source}: {error}.", remedy) from None


def parse_conf(text: str, source: str = "--conf") -> dict[str, Any]:
    data = text.encode(errors="surrogateescape")
    limits.check_size(source, len(data), limits.CONF_BYTES, "Pass a path to the data instead.")
    conf = parse_json(data, source)
    if not isinstance(conf, dict):
        raise InvalidInput(f"{source} must be a JSON object.", """Write it like '{"key": "value"}'.""")
    return conf


def nests_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)]
    return True


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} is given twice")
        members[key] = value
    return members


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")
