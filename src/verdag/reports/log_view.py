"""A stored log line as a person reads it."""

from typing import Any

import msgspec

from verdag.reports.terminal import printable

_SHOWN_APART = {"timestamp", "level", "event", "logger", "error_detail", "filename", "lineno"}


def readable(line: bytes) -> str:
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError):  # the last line, while it is being written
        return printable(line.decode(errors="replace"))
    time, level = str(fields.get("timestamp", ""))[:23].replace("T", " "), str(fields.get("level", "info")).upper()
    extras = "".join(f" {name}={value!r}" for name, value in fields.items() if name not in _SHOWN_APART)
    tracebacks = map(_traceback, reversed(fields.get("error_detail") or ()))
    return printable("\n".join([f"{time} {level:<7} {fields.get('event', '')}{extras}", *tracebacks]))


def _traceback(error: dict[str, Any]) -> str:
    frames = [f'  File "{frame["filename"]}", line {frame["lineno"]}, in {frame["name"]}' for frame in error["frames"]]
    return "\n".join(["Traceback (most recent call last):", *frames, f"{error['exc_type']}: {error['exc_value']}"])
