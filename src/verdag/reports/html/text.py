"""How sentences, states and times are written into a page."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from markupsafe import Markup, escape

from verdag.core.model.states import TaskState

_TIME = re.compile(r"((?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d(?: UTC)?)")


def prose(sentence: str, moments: Mapping[str, datetime] = {}) -> Markup:
    """The `quoted` parts are code. A time in UTC, or one that is among `moments`, is shown in the browser's zone."""
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else _with_times(part, moments)
        for at, part in enumerate(sentence.split("`"))
    )


def time_tag(moment: datetime, *, clock_only: bool = False) -> Markup:
    """In UTC, until `scripts/times.js` writes it in the browser's zone."""
    moment = moment.astimezone(UTC)
    tag = Markup('<time datetime="{}"{}>{}</time>')
    return tag.format(
        moment.isoformat(timespec="milliseconds"), " data-clock" * clock_only, f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    )


def state_name(state: str) -> str:
    return "not started" if state == TaskState.NONE else state


def tally(states: Iterable[TaskState]) -> str:
    return ", ".join(f"{count:,} {state_name(state)}" for state, count in Counter(states).most_common())


def _with_times(text: str, moments: Mapping[str, datetime]) -> Markup:
    parts = ((part, at % 2 and (moments.get(part) or _in_utc(part))) for at, part in enumerate(_TIME.split(text)))
    return Markup().join(time_tag(moment) if moment else escape(part) for part, moment in parts)


def _in_utc(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d %H:%M:%S UTC").replace(tzinfo=UTC)
    except ValueError:
        return None
