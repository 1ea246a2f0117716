"""Human in the loop (HITL): what a task asks of a person, and the answer."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from verdag.core.model.dates import utc_text
from verdag.core.model.errors import InvalidInput
from verdag.core.model.reasons import listing

_SUBJECT_CHARS = 200
_NAMED_OPTIONS = 10
# The Task SDK would take an object with one of these keys for a class to import and build.
_RESERVED_KEYS = frozenset(
    {"__classname__", "__version__", "__data__", "__id__", "__cache__", "__type", "__source", "__var"}
)


class Person(Struct, frozen=True):
    id: str
    name: str


class Request(Struct, frozen=True, kw_only=True):
    subject: str
    options: tuple[str, ...]
    body: str | None = None
    defaults: tuple[str, ...] | None = None  # the options that a timeout chooses
    multiple: bool = False
    params: dict[str, Any] = {}  # the form: for each name its "value", "description" and "schema"
    assigned_users: tuple[Person, ...] = ()  # anyone may answer if there are none

    @property
    def headline(self) -> str:
        return f"{quoted(self.subject)} ({listing(self.options, most=_NAMED_OPTIONS, word='or')})"

    @property
    def form(self) -> dict[str, dict[str, Any]]:
        """An operator of the user's own may give a bare value in place of a param."""
        return {
            name: param
            if isinstance(param, dict) and param.keys() >= {"value", "description", "schema"}
            else {"value": param, "description": None, "schema": {}}
            for name, param in self.params.items()
        }

    @property
    def default_input(self) -> dict[str, Any]:
        return {name: param["value"] for name, param in self.form.items()}

    def is_for(self, user_id: str) -> bool:
        return not self.assigned_users or any(each.id == user_id for each in self.assigned_users)

    def check_choice(self, chosen: Sequence[str]) -> None:
        options = listing(self.options, most=_NAMED_OPTIONS, word="or")
        if unknown := [each for each in chosen if each not in self.options]:
            raise InvalidInput(f"The request does not offer {listing(unknown)}.", f"Choose {options}.")
        if not chosen or (len(chosen) > 1 and not self.multiple):
            many = "at least one option" if self.multiple else "exactly one option"
            raise InvalidInput(f"The request takes {many}.", f"Choose {options}.")


class Answer(Struct, frozen=True, kw_only=True):
    """It is part of the evidence and of `rows.json`, so a field is never renamed, and a new one needs a default."""

    subject: str
    chosen_options: tuple[str, ...]
    params_input: dict[str, Any] = {}
    responded_by: Person | None  # None for the defaults, after a timeout
    responded_at: datetime

    def told(self) -> str:
        chosen, when = listing(self.chosen_options) or "nothing", utc_text(self.responded_at)
        if self.responded_by:
            return f"{self.responded_by.name} answered {chosen} at {when}"
        return f"nobody answered in time, so the default {chosen} was taken at {when}"


def quoted(subject: str) -> str:
    text = " ".join(subject.split())
    return f'"{text if len(text) <= _SUBJECT_CHARS else text[:_SUBJECT_CHARS] + "…"}"'


def resume_event(answer: Answer | None) -> dict[str, Any]:
    """What the task goes on with, in JSON's own types. None stands for a timeout without defaults."""
    if answer is None:
        return {"error": "Nobody answered before the response timeout.", "error_type": "timeout"}
    person = answer.responded_by
    return {
        "chosen_options": list(answer.chosen_options),
        "params_input": answer.params_input,
        "responded_at": answer.responded_at.isoformat(),
        "responded_by_user": person and {"id": person.id, "name": person.name},
        "timedout": person is None,
    }


def reserved_key_in(value: object) -> str | None:
    if isinstance(value, Mapping):
        return min(_RESERVED_KEYS & value.keys(), default=None) or reserved_key_in(list(value.values()))
    return next(filter(None, map(reserved_key_in, value)), None) if isinstance(value, list) else None
