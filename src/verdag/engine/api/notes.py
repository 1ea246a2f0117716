"""The warning that a false green shows above its note. It is never stored, so it goes when the verdict changes."""

import re
from urllib.parse import quote

from sqlalchemy import Connection

from verdag.core.model.runs import Run
from verdag.core.model.states import RunState
from verdag.engine.store.runs import verdicts

_OPENING = "**False green"
_REASON_CHARS = 300


def is_false_green(run: Run) -> bool:
    return run.state == RunState.SUCCESS and run.decision not in (None, "ACCEPT")


def verdict_address(dag_id: str, run_id: str) -> str:
    """Of the run's Verdict tab in the UI."""
    return f"/dags/{quote(dag_id, safe='')}/runs/{quote(run_id, safe='')}/plugin/verdict"


def plain(text: str) -> str:
    """Markdown for one line that reads as `text`."""
    return re.sub(r"[\\`*_\[\]<>&~|$]", r"\\\g<0>", " ".join(text.split()))


def shown_note(tx: Connection, run: Run) -> str | None:
    if not is_false_green(run):
        return run.note
    reasons = [reason for verdict in verdicts(tx, run.key)[-1:] for reason in verdict.reasons]
    first = plain(reasons[0].replace("`", "")[:_REASON_CHARS]) if reasons else ""
    warning = f"{_OPENING}: {run.decision}.** {first} [See the verdict]({verdict_address(run.dag_id, run.run_id)})"
    return f"{warning}\n\n{run.note}" if run.note else warning


def own_note(text: str | None) -> str | None:
    """What the person wrote. The UI's forms send the whole note back, with the warning."""
    if text is None:
        return None
    return re.sub(rf"(?m)^{re.escape(_OPENING)}: .*?/plugin/verdict\)(\r?\n){{0,2}}", "", text)
