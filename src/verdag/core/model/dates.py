"""Reads the dates that people type, and writes those in our sentences."""

import re
from datetime import UTC, datetime, tzinfo

from verdag.core.model.errors import InvalidInput

_LONGEST = 100
_REMEDY = "Write it like 2026-01-31, 2026-01-31T06:00 or 2026-01-31T06:00+01:00."
# Whatever the parser has to take from one of these was not in the text.
_DEFAULTS = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03")


def parse_moment(text: str, source: str, zone: tzinfo = UTC) -> datetime:
    """An aware time, in `zone` unless the text has an offset. `source` names the flag or field for errors."""
    text = text.strip()
    try:
        try:
            moment = datetime.fromisoformat(text.upper())
        except ValueError:
            moment = _spelled_otherwise(text, source)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput(f"{source} is not a date: {text[:_LONGEST]!r}.", _REMEDY) from None


def utc_text(moment: datetime | str) -> str:
    """To the second. Text that is not a time with an offset stays as it is, since evidence may hold anything."""
    try:
        parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        return f"{parsed.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if parsed.tzinfo else str(moment)
    except (ValueError, OverflowError):
        return str(moment)


def _spelled_otherwise(text: str, source: str) -> datetime:
    from dateutil import parser

    def offset(name: str | None, seconds: int | None) -> int | None:
        if name and seconds is None:
            raise InvalidInput(f"{source} is ambiguous: {name} names no single time zone.", _REMEDY)
        return seconds

    # In "UTC+2" people mean two hours ahead, and POSIX two hours behind.
    plain = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text.upper())
    if len(plain) > _LONGEST or not re.search(r"(?<![\d:.+])\d{4}(?!\d)|\.\d{4}(?:\s|$)", plain):
        raise ValueError("no year of four digits")
    orders = [False] if re.match(r"\d{4}", plain) else [False, True]
    readings = [
        {parser.parse(plain, default=default, dayfirst=order, tzinfos=offset) for default in _DEFAULTS}
        for order in orders
    ]
    if len(readings[0]) > 1:
        raise ValueError("the day or the month is missing")
    if readings[0] != readings[-1]:
        raise InvalidInput(f"{source} is ambiguous: in {text!r} either the day or the month may come first.", _REMEDY)
    return readings[0].pop()
