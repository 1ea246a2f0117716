"""Finds the run that is meant and reads it, for `verdag gate` and `verdag.verdicts` alike."""

from datetime import datetime
from typing import NamedTuple

from verdag.core.model.observation import Observation
from verdag.core.model.states import RUN_ENDED, RunState
from verdag.gate.sources.choosing import chosen_run
from verdag.gate.sources.replies import Lasting, Replies, Unreadable
from verdag.gate.sources.rest_shapes import is_outage
from verdag.gate.sources.source import Reading, Source, read

_UNENDED = frozenset(RunState) - RUN_ENDED


class Observed(NamedTuple):
    run_id: str | None  # None if there is no such run
    seen: Observation
    pending: bool  # the run is yet to come or to end, or the source is away, so a later reading may differ


def observed_run(source: Source, dag_id: str, wanted: str | datetime, wait: float = 0) -> Observed:
    try:
        run_id, wait = chosen_run(source, dag_id, wanted, wait)
    except Unreadable as error:
        return Observed(None, Observation.failed(str(error), dag_id), not isinstance(error, Lasting))
    reading = read(source, dag_id, run_id, wait)
    return Observed(run_id, reading.seen, _is_pending(source, reading))


def must_wait(source: Source, dag_id: str, wanted: str | datetime) -> bool:
    """Whether the run is sure to be pending, from far fewer questions than a reading takes."""
    try:
        return source.run_state(Replies(source.fetch), dag_id, chosen_run(source, dag_id, wanted)[0]) in _UNENDED
    except Unreadable as error:
        return not isinstance(error, Lasting)


def _is_pending(source: Source, reading: Reading) -> bool:
    evidence = reading.seen.evidence
    if evidence.run_state is not None:  # one that has ended is incomplete if it changed while it was read
        return evidence.run_state in _UNENDED or (evidence.run_state in RUN_ENDED and not evidence.complete)
    try:  # once more from the same replies, for the kind of the failure
        source.derive(Replies(kept=reading.replies.kept.items()), reading.dag_id, reading.run_id)
    except Lasting:
        return False
    except Unreadable:
        if reading.polls[-1].run_state not in RUN_ENDED or any(map(is_outage, reading.replies.kept.values())):
            return True
    # The run had ended and the source answered. Only a clear that came meanwhile would explain the failure.
    return must_wait(source, reading.dag_id, reading.run_id)
