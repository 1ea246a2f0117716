"""A task's request for input as a terminal shows it, with the command that answers it."""

import json
import shlex
import textwrap
from collections.abc import Iterator
from typing import Any

from verdag.core.model.hitl import Answer, Request, quoted
from verdag.core.model.reasons import listing
from verdag.masking import hidden
from verdag.reports.terminal import one_line, printable

_INPUT_CHARS = 200


def request_lines(name: str, request: Request) -> Iterator[str]:
    """`name` is the instance's label."""
    yield f"{name} asks: {one_line(request.subject).strip()}"
    if body := textwrap.dedent(request.body or "").strip():
        yield from (f"  {line}".rstrip() for line in printable(body).split("\n"))
    options = listing(request.options, most=len(request.options), word="or")
    yield one_line(f"  Choose {'one or more of ' * request.multiple}{options}.")
    if request.defaults:
        yield one_line(f"  The default is {listing(request.defaults)}.")
    defaults = hidden(request.default_input)
    for param, field in request.form.items():
        about = f" ({field['description']})" if field["description"] else ""
        yield one_line(f"  The param `{param}`{about} is {_as_json(defaults[param])} unless you give it.")
    if assigned := [each.id for each in request.assigned_users]:
        yield one_line(f"  It is assigned to {listing(assigned)}.")


def answer_command(dag_id: str, run_id: str, name: str, request: Request | None = None) -> str:
    words = ["verdag", "hitl", "answer", dag_id, run_id, name, "OPTION"]
    if request:
        words += [word for param in request.form for word in ("--param", f"{param}=VALUE")]
    return one_line(shlex.join(words))


def answers_told(answers: tuple[Answer, ...]) -> str:
    return "; ".join(f"it asked {quoted(each.subject)}, and {each.told()}{_input(each)}" for each in answers)


def _input(answer: Answer) -> str:
    return f", with the input {_as_json(answer.params_input)}" if answer.params_input else ""


def _as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _INPUT_CHARS else f"{text[:_INPUT_CHARS]}…"
