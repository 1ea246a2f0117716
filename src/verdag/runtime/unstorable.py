"""Says which part of a user's value cannot be sent to the agent, and what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from verdag.core.model import limits

ERRORS = (OverflowError, RecursionError, TypeError, ValueError)
_INTEGERS = range(-(2**63), 2**64)


class Unstorable(ValueError):
    pass


class Fault(NamedTuple):
    cause: str
    remedy: str


def fault_in(value: object, error: Exception) -> Fault:
    """Of a value whose encoding has raised `error`. It shows no part of it but keys, as it may hold a secret."""
    return next(_faults(value, ""), Fault(str(error), "Use only what JSON can hold."))


@contextmanager
def explained(what: str, value: object) -> Iterator[None]:
    """For the encoding of `value`."""
    try:
        yield
    except ERRORS as error:
        cause, remedy = fault_in(value, error)
        raise Unstorable(f"{what} cannot be stored: {cause}. {remedy}") from None


def check(what: str, value: object) -> None:
    with explained(what, value):
        msgspec.msgpack.encode(value)


def for_display(value: Any) -> Any:
    """JSON's own types, with text in place of what cannot be stored."""
    if isinstance(value, dict):
        return {for_display(key): for_display(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(for_display, value))
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    return str(value) if type(value) is int and value not in _INTEGERS else value


def _faults(value: object, path: str, depth: int = 0) -> Iterator[Fault]:
    place = f"its part {path}" if path else "it"
    if depth > 2 * limits.NESTING_DEPTH:
        yield Fault("it nests too deeply, or contains itself", "Flatten it.")
    elif isinstance(value, dict):
        for key, each in value.items():
            inner = f"{path}[{key!r}]"
            yield from _faults(key, inner, depth + 1)
            yield from _faults(each, inner, depth + 1)
    elif isinstance(value, list | tuple):
        for index, each in enumerate(value):
            yield from _faults(each, f"{path}[{index}]", depth + 1)
    elif isinstance(value, str) and value != for_display(value):
        yield Fault(f"{place} is text that is not valid Unicode", "Escape it, such as with `ascii`.")
    elif type(value) is int and value not in _INTEGERS:
        yield Fault(f"{place} is a whole number of more than 64 bits", "Give it as a string.")
