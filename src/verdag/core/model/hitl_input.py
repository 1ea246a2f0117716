"""Reads the fields of a request's form from a command line."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from verdag.core.model.documents import parse_json
from verdag.core.model.errors import InvalidInput
from verdag.core.model.hitl import Request
from verdag.core.model.params import schema_problem
from verdag.core.model.reasons import listing


def typed_input(request: Request, pairs: Iterable[str], flag: str) -> dict[str, Any]:
    """The whole form, with its defaults. It is checked here, since a bad answer would fail the task for good."""
    form, values = request.form, request.default_input
    for pair in pairs:
        name, assigned, text = pair.partition("=")
        if not assigned:
            raise InvalidInput(f"{flag} takes NAME=VALUE.", f"Write it like {flag} reason=late.")
        if name not in form:
            raise InvalidInput(f"The request has no param `{name}`.", f"It has {listing(list(form)) or 'none'}.")
        values[name] = _typed(text, form[name]["schema"] or {})
    for name, value in values.items():
        if form[name]["schema"] and (problem := schema_problem(value, form[name]["schema"])):
            raise InvalidInput(f"The param `{name}` is not valid: {problem}.", f"Give {flag} {name}=VALUE.")
    return values


def _typed(text: str, schema: dict[str, Any]) -> Any:
    """It is JSON if it reads as that, unless the param is a string."""
    kinds = schema.get("type", ())
    if "string" not in ([kinds] if isinstance(kinds, str) else kinds):
        with suppress(InvalidInput):
            return parse_json(text, "The value")
    return text
