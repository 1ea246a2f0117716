"""Passes what listeners wrote on to this process's log, as Airflow's scheduler would have it in its own."""

import logging

import msgspec

from verdag.core.model.listeners import CALL_LOGGER
from verdag.core.model.logs import LogLine
from verdag.reports.log_view import readable

log = logging.getLogger("verdag.listeners")

_decode = msgspec.json.Decoder(LogLine).decode


def pass_on(lines: bytes) -> None:
    """Each line goes under the call that wrote it. What the imports wrote before the first call is left out."""
    call = None
    for text in lines.splitlines():
        try:
            line = _decode(text)
        except (msgspec.DecodeError, UnicodeDecodeError):  # the end of a log that was cut short
            continue
        if line.logger == CALL_LOGGER:
            call = line.event
        elif call or line.level == "error" or line.logger == "listener":
            level = logging.getLevelNamesMapping().get(line.level.upper(), logging.INFO)
            message = readable(text).partition(line.level.upper())[2].lstrip(" ")
            log.log(level, "%s: %s", call or "Listeners", message)
