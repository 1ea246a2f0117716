"""What follows from a run's verdict: its held asset events go out, or the webhook is told."""

import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from verdag.core.model.evidence import Verdict
from verdag.core.model.runs import Run
from verdag.core.model.versions import Version
from verdag.engine.store import asset_events, notices


def act_on_verdict(
    tx: Connection, run: Run, version: Version, verdict: Verdict, now: datetime, *, notify: bool
) -> None:
    """Leave `notify` on in a process that cannot know whether the server has a webhook."""
    if run.standalone:
        return
    if not verdict.accepted:
        if notify:
            notices.add_notice(tx, _notice(run, version, verdict, now), now)
    elif "assets" in version.spec.requires or (version.contract and version.contract.hold_asset_events):
        for source, updates in asset_events.take_held(tx, run):
            asset_events.emit(tx, source, updates, now)


def _notice(run: Run, version: Version, verdict: Verdict, now: datetime) -> dict[str, Any]:
    """`text` is what chat services show. It leaves out the reasons, in which they would find markup."""
    owners = version.contract and version.contract.owners
    return {
        "format": 1,
        "id": uuid.uuid4().hex,
        "event": "run_not_accepted",
        "text": f"{run.dag_id} {run.run_id} ended {run.state} and was not accepted: {verdict.decision}.",
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "logical_date": run.logical_date,
        "ended_at": now,
        "state": run.state,
        "decision": verdict.decision,
        "reasons": verdict.reasons,
        "owners": owners or {},
    }
