"""The decision. HOLD outranks REPAIR, and ACCEPT is what is left when there is no reason for either."""

from collections.abc import Iterator, Sequence

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Decision, Evidence, TaskEvidence, Verdict
from verdag.core.model.observation import Observation
from verdag.core.model.states import BROKEN, RUN_ENDED, TERMINAL, RunState, TaskState
from verdag.core.model.topology import Topology
from verdag.gate import holds
from verdag.gate.causes import Account
from verdag.gate.evidence_by_task import IN_BRIEF, IN_FULL, Rows, by_task, capped, labels, named

_NOT_SUCCESS = TERMINAL - {TaskState.SUCCESS}
_NEITHER_SUCCESS_NOR_SKIP = _NOT_SUCCESS - {TaskState.SKIPPED}


def judge(
    contract: Contract,
    evidence: Evidence,
    run_id: str,
    topology: Topology | None = None,
    problems: Sequence[str] = (),
) -> Verdict:
    """`problems` are what went wrong in getting the evidence. Each is a reason to HOLD."""
    rows = by_task(evidence)
    held = [
        *problems,
        *holds.identity(contract, evidence, run_id),
        *holds.unended(evidence),
        *holds.inventory(contract.task_inventory, rows),
        *holds.unsound_rows(evidence),
        *holds.expansions(contract.constrained(), evidence, rows, topology),
        *(() if contract.allow_marked else holds.marks(contract, rows)),
    ]
    repairs = [
        *_story(list(_shortfalls(contract, rows)), evidence, rows, topology, IN_FULL),
        *capped(list(_unmet(contract, evidence, rows)), "{} more requirements are not met."),
        *_wrong_run_state(evidence, contract.expected_run_state),
    ]
    if evidence.marked_by and not (repairs or contract.allow_marked):
        held.append(
            f"The run was marked `{evidence.run_state}` by {evidence.marked_by}, "
            "and the contract does not have `allow_marked`."
        )
    return _verdict(held, repairs)


def judge_without_contract(
    evidence: Evidence, topology: Topology | None = None, problems: Sequence[str] = ()
) -> Verdict:
    """ACCEPT when the run is `success` and no task broke, teardowns that may fail aside."""
    rows, shapes = by_task(evidence), topology.tasks if topology else {}
    excused = {task_id for task_id, shape in shapes.items() if shape.may_fail}
    faults = [row for row in evidence.tasks if row.state in BROKEN and row.task_id not in excused]
    repairs = [*_story(faults, evidence, rows, topology, IN_BRIEF), *_wrong_run_state(evidence, RunState.SUCCESS)]
    held = [*problems, *holds.unended(evidence)]
    if held or not repairs:  # a run that ended badly needs repair, whatever it left unfinished
        held += holds.unsound_rows(evidence)
        if topology is None or shapes:
            held += holds.inventory({*shapes, *rows}, rows)
    return _verdict(held, repairs)


def judge_observation(contract: Contract | None, seen: Observation, run_id: str) -> Verdict:
    if seen.problems and not seen.evidence.tasks:  # all else that could be said follows from these
        return Verdict(Decision.HOLD, list(seen.problems))
    problems = list(seen.problems)
    if contract is None:
        return judge_without_contract(seen.evidence, seen.topology, problems)
    if contract.require_provenance and not seen.has_provenance:
        problems.append("The evidence is a bare file, and the contract has `require_provenance`.")
    return judge(contract, seen.evidence, run_id, seen.topology, problems)


def _verdict(held: list[str], repairs: list[str]) -> Verdict:
    decision = Decision.HOLD if held else Decision.REPAIR if repairs else Decision.ACCEPT
    return Verdict(decision, held + repairs)


def _shortfalls(contract: Contract, rows: Rows) -> Iterator[TaskEvidence]:
    refused = dict.fromkeys(contract.not_failed, _NEITHER_SUCCESS_NOR_SKIP)
    refused |= dict.fromkeys(contract.required_success, _NOT_SUCCESS)
    for group in _lost_groups(contract, rows):
        refused |= dict.fromkeys(group, _NOT_SUCCESS)
    for task_id, own in rows.items():
        if task_id in refused:
            yield from (row for row in own if row.state in refused[task_id])


def _lost_groups(contract: Contract, rows: Rows) -> list[tuple[str, ...]]:
    return [group for group in contract.one_of if not any(holds.succeeded(rows.get(t)) for t in group)]


def _unmet(contract: Contract, evidence: Evidence, rows: Rows) -> Iterator[str]:
    empty = {task_id for task_id, length in (evidence.map_lengths or {}).items() if length == 0}
    for task_id in sorted(empty.intersection(contract.required_success)):
        yield f"The mapped task `{task_id}` has no instance, and needs at least one."
    for group in contract.one_of:
        if not any(holds.succeeded(rows.get(task_id)) for task_id in group if task_id not in empty):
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
        mark = f", as marked by {evidence.marked_by}" if evidence.marked_by else ""
        yield f"The run's state is `{evidence.run_state}`{mark}, not `{expected}`."
