"""What is told of a run, and its forms as a line, a Slack message and a note."""

import html
from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct

from verdag.core.model import limits
from verdag.core.model.evidence import Decision
from verdag.reports.terminal import one_line

NOTE_PREFIX = "[verdag watch] "
_SLACK_CHARS = 3_000  # in the text of one section
_SLACK_REASONS = 10


class Event(StrEnum):
    NOT_ACCEPTED = "run_not_accepted"
    # These two are only for a run that was told of as not accepted.
    ACCEPTED = "run_accepted"
    FAILED = "run_failed"


class Notice(Struct, frozen=True, kw_only=True):
    """The body that `verdag serve` sends to its webhook, with the last three keys added."""

    format: int = 1
    id: str
    event: Event
    text: str
    dag_id: str
    run_id: str
    logical_date: datetime | None
    ended_at: datetime | None
    state: str
    decision: Decision
    reasons: list[str]
    owners: dict[str, str]
    airflow_url: str
    run_url: str
    warnings: list[str]


def as_lines(notice: Notice) -> str:
    return "\n".join([one_line(notice.text), *(f"  {one_line(reason)}" for reason in notice.reasons)])


def for_slack(notice: Notice) -> dict[str, Any]:
    """Slack finds no mention, link or style in `plain_text`."""
    reasons = [f"• {one_line(reason)}" for reason in notice.reasons[:_SLACK_REASONS]]
    if more := len(notice.reasons) - len(reasons):
        reasons.append(f"… and {more:,} more")
    owners = ", ".join(f"{one_line(name)} ({role})" for role, name in notice.owners.items())
    headline = _escaped(one_line(notice.text))
    texts = [headline, _escaped("\n".join(reasons)), _escaped(owners and f"Owners: {owners}")]
    sections = [{"type": "plain_text", "text": text, "emoji": False} for text in texts if text]
    link = f"<{html.escape(notice.run_url, quote=False)}|Open the run>"
    if len(link) <= _SLACK_CHARS:
        sections.append({"type": "mrkdwn", "text": link, "verbatim": True})
    return {"text": headline, "mrkdwn": False, "blocks": [{"type": "section", "text": each} for each in sections]}


def _escaped(text: str) -> str:
    escaped = html.escape(text, quote=False)
    if len(escaped) <= _SLACK_CHARS:
        return escaped
    kept = escaped[: _SLACK_CHARS - 1]
    return (kept[: kept.rfind("&")] if kept.rfind("&") > kept.rfind(";") else kept) + "…"


def note_with(notice: Notice, note: str) -> str | None:
    """The run's note with our line in place of our earlier one. None if what people wrote leaves no room."""
    theirs = "\n".join(line for line in note.split("\n") if not line.startswith(NOTE_PREFIX))
    if theirs != note:
        theirs = theirs.rstrip("\n")
    if notice.event == Event.FAILED:  # a red run hides nothing
        return theirs
    start = f"{theirs}\n\n" if theirs else ""
    if notice.event == Event.ACCEPTED:
        written = f"{start}{NOTE_PREFIX}Accepted now, after it was not."
    else:
        written = f"{start}{NOTE_PREFIX}Green, but not accepted: {notice.decision}."
        # The UI reads a note as Markdown, in which only code stays text.
        why, room = " ".join(one_line(" ".join(notice.reasons)).replace("`", "'").split()), _room(written) - len(" ``")
        if room > 20:
            written += f" `{why if len(why) <= room else why[: room - 1] + '…'}`"
    return written if _room(written) >= 0 else None


def _room(note: str) -> int:
    return limits.NOTE_CHARS - len(note)
