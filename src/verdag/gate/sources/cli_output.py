"""What Airflow's commands print, among their warnings."""

import re
import shlex
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from verdag.gate.sources.replies import Reply, Unreadable, decoded

T = TypeVar("T")

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")  # under `docker exec -t`
_JSON_LIST = re.compile(rb"^\[\s*(\{.*\}\s*)?\]$", re.MULTILINE | re.DOTALL)


def request_for(command: str, ids: list[str], *options: str) -> str:
    dashed = any(name.startswith("-") for name in ids)  # which would be taken for an option
    return shlex.join([*command.split(), *([*options, "--", *ids] if dashed else [*ids, *options])])


def lines_of(reply: Reply) -> list[bytes]:
    if reply.status is None:
        raise Unreadable(reply.text)
    lines = [line.strip() for line in _COLOUR.sub(b"", reply.body).splitlines() if line.strip()]
    if reply.status:
        said = lines[-1].decode(errors="replace")[:300].rstrip(".") if lines else "it printed nothing"
        raise Unreadable(f"`airflow {reply.request}` exited with {reply.status}: {said}.")
    return lines


def json_in(reply: Reply, into: type[T]) -> T:
    found = _JSON_LIST.search(b"\n".join(lines_of(reply)))
    return decoded(found[0] if found else b"", into, f"airflow {reply.request}")


def moment_in(text: str | None) -> datetime | None:
    try:
        return msgspec.convert(text, datetime).astimezone(UTC) if text else None
    except msgspec.ValidationError:
        raise Unreadable(f"Airflow's date `{text}` cannot be decoded.") from None
