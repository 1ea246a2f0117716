"""Sends the SDK's and the standard library's logging to standard output, one JSON record a line."""

import io
import logging
import os
import sys
from collections.abc import Callable, Iterable, MutableMapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TextIO

import msgspec
import structlog
from airflow.sdk.configuration import conf

from verdag.runtime import failures
from verdag.runtime.sdk.masking import secrets
from verdag.runtime.sdk.private import configure_logging, redact

EVENT_CHARS = 1_000_000
_encode = msgspec.json.Encoder(enc_hook=repr).encode
_LEVELS = {"exception": "error", "warn": "warning", "fatal": "critical", "msg": "info"}
_DETAIL = structlog.tracebacks.ExceptionDictTransformer(use_rich=False, show_locals=False)
_CHATTER = frozenset({"::group::Post Execute", "::endgroup::", "Pushing xcom"})  # the SDK says it of every task
_PLAIN = (str, int, float, bool, type(None), dict, list, tuple, datetime)


def to_stdout(line: bytes) -> None:
    with suppress(OSError):  # user code has closed it
        while line:
            line = line[os.write(1, line) :]


write: Callable[[bytes], None] = to_stdout
"""Replaced where one process writes to many logs."""

_readable = False


class Masked:
    """A text stream that goes to the terminal, with no agent between."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._stream.write(secrets.hide(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))


def configure(*, readable: bool) -> None:
    """Levels and logger classes stay the SDK's. Its chain of processors costs more than a small task does."""
    global _readable
    _readable = readable
    configure_logging(
        json_output=True,
        log_level=str(conf.get("logging", "logging_level", fallback="INFO")),
        namespace_log_levels=conf.get("logging", "namespace_levels", fallback=None),
        output=io.BytesIO(),  # never written to; without it each new logger needs a real `sys.stdout`
    )
    structlog.configure(processors=[_process])
    logging.getLogger().handlers = [_Handler()]
    sys.excepthook = sys.__excepthook__


def _process(logger: Any, method: str, fields: MutableMapping[str, Any]) -> Any:
    name = fields.pop("logger_name", None) or getattr(logger, "name", None)
    record(_LEVELS.get(method, method), fields.pop("event", ""), name, fields)
    raise structlog.DropEvent


class _Handler(logging.Handler):
    def emit(self, entry: logging.LogRecord) -> None:
        try:
            fields = {"exc_info": entry.exc_info} if entry.exc_info else {}
            record(entry.levelname.lower(), entry.getMessage(), entry.name, fields)
        except Exception:
            self.handleError(entry)


def record(level: str, event: object, logger: str | None, fields: MutableMapping[str, Any] | None = None) -> None:
    event = str(event)
    if logger == "task" and event in _CHATTER:
        return
    if len(event) > EVENT_CHARS:  # such as a large return value, which the PythonOperator logs
        event = f"{secrets.hide(event)[:EVENT_CHARS]}… ({len(event):,} characters in all)"
    timestamp = datetime.now(UTC).isoformat(timespec="microseconds")[:-6] + "Z"
    line: dict[str, Any] = {"timestamp": timestamp, "level": level, "event": event, "logger": logger}
    error = _error_in(fields.pop("exc_info", None)) if fields else None
    for key, value in (fields or {}).items():
        line.setdefault(key, redact(value if isinstance(value, _PLAIN) else repr(value), key))
    if _readable:
        _print(line, error)
        return
    if error:
        line["error_detail"] = _detail_of(error)
    try:
        encoded = _encode(line)
    except (TypeError, ValueError, RecursionError):  # odd keys, a cycle, or half of a surrogate pair
        encoded = _encode({key: failures.storable(str(value)) for key, value in line.items() if key != "error_detail"})
    write(encoded + b"\n")


def _error_in(exc_info: object) -> BaseException | None:
    if isinstance(exc_info, tuple):
        exc_info = exc_info[1]
    return exc_info if isinstance(exc_info, BaseException) else sys.exception() if exc_info else None


def _detail_of(error: BaseException) -> list[dict[str, Any]]:
    stacks = _DETAIL((type(error), error, error.__traceback__))
    for stack in stacks:
        stack["frames"] = failures.users_part(stack["frames"], lambda frame: frame["filename"])
        stack["exc_value"] = failures.storable(stack["exc_value"])
    return stacks


def _print(line: dict[str, Any], error: BaseException | None) -> None:
    timestamp, level, event, _ = (line.pop(key) for key in ("timestamp", "level", "event", "logger"))
    text = " ".join([timestamp[11:19], level.upper(), event, *(f"{key}={value}" for key, value in line.items())])
    if error:
        text += "\n" + failures.traceback_of(error)
    write(failures.storable(secrets.hide(text)).encode() + b"\n")
