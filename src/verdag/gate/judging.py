"""The decision. HOLD outranks REPAIR, and ACCEPT is what is left when there is no reason for either."""

from collections.abc import Iterator

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Decision, Evidence, TaskEvidence, Verdict
from verdag.core.model.observation import Observation
from verdag.core.model.states import BROKEN, RUN_ENDED, TERMINAL, RunState, TaskState
from verdag.core.model.topology import Topology
from verdag.gate.causes import Account
from verdag.gate.evidence_by_task import (
    IN_BRIEF,
    IN_FULL,
    Rows,
    by_task,
    capped,
    labels,
    must_not_break,
    named,
    succeeded,
)
from verdag.gate.holds import reasons_to_hold
from verdag.gate.marks import marks_accepted, who_and_when
from verdag.gate.outdated import outdated_accepted
from verdag.gate.question import GateQuestion

_NOT_SUCCESS = TERMINAL - {TaskState.SUCCESS}
_NEITHER_SUCCESS_NOR_SKIP = _NOT_SUCCESS - {TaskState.SKIPPED}


def judge(contract: Contract | None, seen: Observation, run_id: str) -> Verdict:
    """Without a contract, the run must be `success` and no task may have broken, teardowns that may fail aside."""
    if seen.problems and not seen.evidence.tasks:  # all else that could be said follows from these
        return Verdict(Decision.HOLD, list(seen.problems))
    rows = by_task(seen.evidence)
    repairs = list(_reasons_to_repair(contract, seen.evidence, rows, seen.topology))
    question = GateQuestion(contract, seen, run_id, rows, needs_repair=bool(repairs))
    if holds := reasons_to_hold(question):
        return Verdict(Decision.HOLD, holds + repairs)
    if repairs:
        return Verdict(Decision.REPAIR, repairs)
    return Verdict(Decision.ACCEPT, marks_accepted(question) + outdated_accepted(question))


def _reasons_to_repair(
    contract: Contract | None, evidence: Evidence, rows: Rows, topology: Topology | None
) -> Iterator[str]:
    if contract:
        yield from _story(list(_shortfalls(contract, rows)), evidence, rows, topology, IN_FULL)
        yield from capped(list(_unmet(contract, evidence, rows)), "{} more requirements are not met.")
    else:
        counted = must_not_break(rows, topology)
        faults = [row for row in evidence.tasks if row.state in BROKEN and row.task_id in counted]
        yield from _story(faults, evidence, rows, topology, IN_BRIEF)
    yield from _wrong_run_state(evidence, contract.expected_run_state if contract else RunState.SUCCESS)


def _shortfalls(contract: Contract, rows: Rows) -> Iterator[TaskEvidence]:
    refused = dict.fromkeys(contract.not_failed, _NEITHER_SUCCESS_NOR_SKIP)
    refused |= dict.fromkeys(contract.required_success, _NOT_SUCCESS)
    for group in _lost_groups(contract, rows):
        refused |= dict.fromkeys(group, _NOT_SUCCESS)
    for task_id, own in rows.items():
        if task_id in refused:
            yield from (row for row in own if row.state in refused[task_id])


def _lost_groups(contract: Contract, rows: Rows) -> list[tuple[str, ...]]:
    return [group for group in contract.one_of if not any(succeeded(rows.get(t)) for t in group)]


def _unmet(contract: Contract, evidence: Evidence, rows: Rows) -> Iterator[str]:
    empty = {task_id for task_id, length in (evidence.map_lengths or {}).items() if length == 0}
    for task_id in sorted(empty.intersection(contract.required_success)):
        yield f"The mapped task `{task_id}` has no instance, and needs at least one."
    for group in contract.one_of:
        if not any(succeeded(rows.get(task_id)) for task_id in group if task_id not in empty):
            yield f"One of {named(group)} must succeed, and none did."


def _story(
    faults: list[TaskEvidence], evidence: Evidence, rows: Rows, topology: Topology | None, most: int
) -> list[str]:
    if not faults:
        return []
    story = Account(faults, rows, topology, most).sentences(green=evidence.run_state == RunState.SUCCESS)
    # A source that reports a cycle leaves no first cause, and that must not turn into ACCEPT.
    return story or [f"{named(labels(faults))} did not succeed."]


def _wrong_run_state(evidence: Evidence, expected: str) -> Iterator[str]:
    if evidence.run_state in RUN_ENDED and evidence.run_state != expected:
        mark = f", as marked {who_and_when(evidence.marked_by, evidence.marked_at)}" if evidence.marked_by else ""
        yield f"The run's state is `{evidence.run_state}`{mark}, not `{expected}`."
