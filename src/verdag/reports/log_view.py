"""A stored log as a person reads it."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from verdag.masking.records import masked_record
from verdag.reports.terminal import printable

TAIL_ENTRIES = 40
ENTRY_CHARS = 2_000
_SHOWN_APART = {"timestamp", "level", "event", "logger", "error_detail", "filename", "lineno"}


class LogEntry(NamedTuple):
    offset: int  # in the log
    time: datetime | None
    level: str
    text: str


def readable(line: bytes) -> str:
    if (fields := _fields(line)) is None:
        return printable(line.decode(errors="replace"))
    time, level = str(fields.get("timestamp", ""))[:23].replace("T", " "), str(fields.get("level", "info")).upper()
    return printable("\n".join([f"{time} {level:<7} {_message(fields)}", *map(_traceback, _errors(fields))]))


def last_entries(piece: bytes, start: int) -> list[LogEntry]:
    """Of the piece of a log that goes from `start` to its end, masked as the API masks it.

    An error is given without its frames, which would push out what a command printed before it failed.
    """
    entries: list[LogEntry] = []
    offset = start + len(piece.rstrip()) + 1
    for line in reversed(piece.rstrip().split(b"\n")):
        offset -= len(line) + 1
        if offset == start > 0:  # a line without its beginning cannot be masked
            return entries[::-1] or [LogEntry(offset, None, "info", "The last line is too long to show here.")]
        if len(entries) == TAIL_ENTRIES:
            break
        line = masked_record(line)
        shown = masked_record(line)
        fields = _fields(shown) or {"event": shown.decode(errors="replace")}
        text = printable("\n".join([_message(fields), *map(_exception, _errors(fields))]))
        if text.strip() and not text.startswith(("::group::", "::endgroup::")):  # these only fold Airflow's view
            entries.append(LogEntry(offset, _time(fields), str(fields.get("level", "info")), _abridged(text)))
    return entries[::-1]


def _fields(line: bytes) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):  # the last line, while it is being written
        return None


def _time(fields: dict[str, Any]) -> datetime | None:
    try:
        return msgspec.convert(fields.get("timestamp"), datetime)
    except msgspec.ValidationError:
        return None


def _message(fields: dict[str, Any]) -> str:
    extras = "".join(f" {name}={value!r}" for name, value in fields.items() if name not in _SHOWN_APART)
    return f"{fields.get('event', '')}{extras}"


def _abridged(text: str) -> str:
    return text if len(text) <= ENTRY_CHARS else f"{text[: ENTRY_CHARS // 2]} … {text[-ENTRY_CHARS // 2 :]}"


class _Frame(msgspec.Struct):
    filename: str
    lineno: int
    name: str


class _Error(msgspec.Struct):
    exc_type: str
    exc_value: str
    frames: list[_Frame]


def _errors(fields: dict[str, Any]) -> list[_Error]:
    """The first one raised comes first. A task can log anything else under the same name."""
    try:
        return msgspec.convert(fields.get("error_detail") or [], list[_Error])[::-1]
    except msgspec.ValidationError:
        return []


def _traceback(error: _Error) -> str:
    frames = [f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}' for frame in error.frames]
    return "\n".join(["Traceback (most recent call last):", *frames, _exception(error)])


def _exception(error: _Error) -> str:
    return f"{error.exc_type}: {error.exc_value}"
