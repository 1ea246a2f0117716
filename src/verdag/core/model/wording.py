"""Phrases that messages share, and the characters that none may show."""

import difflib
import re
from collections.abc import Iterable, Sequence

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but tab and line feed


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def did_you_mean(wanted: str, names: Iterable[str]) -> str:
    """Empty if no name is close."""
    close = difflib.get_close_matches(wanted.lower(), names, n=1)
    return f"Did you mean `{close[0]}`?" if close else ""


def first_of(names: Sequence[str], most: int) -> str:
    """a, b and 998 more. `reasons.listing` is for names in backticks."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
