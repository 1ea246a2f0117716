"""Why evidence cannot be trusted to answer the question. Any one of these reasons means HOLD."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import TaskEvidence, claimed_revision
from verdag.core.model.observation import Observation
from verdag.core.model.reasons import label, listing
from verdag.core.model.states import RUN_ENDED, TERMINAL, UNFINISHED, RunState, TaskState
from verdag.gate.evidence_by_task import IN_FULL, Rows, capped, labels, must_not_break, named, succeeded, was

_UNENDED_RUN = frozenset(RunState) - RUN_ENDED
# Airflow has two states more than we do, and reports `none` as null.
_UNENDED_TASK = {*UNFINISHED, "restarting", "awaiting_input", None}


class GateQuestion(NamedTuple):
    """What the gate is asked about."""

    contract: Contract | None
    seen: Observation
    run_id: str
    rows: Rows
    needs_repair: bool


def reasons_to_hold(question: GateQuestion) -> list[str]:
    """The one list, with or without a contract."""
    checks = (_unread, _provenance, _identity, _revision, _unended, _inventory, _unsound_rows, _expansions, _marks)
    return [reason for check in checks for reason in check(question)]


def _unread(question: GateQuestion) -> Iterator[str]:
    yield from question.seen.problems


def _provenance(question: GateQuestion) -> Iterator[str]:
    if question.contract and question.contract.require_provenance and not question.seen.has_provenance:
        yield "The evidence is a bare file, and the contract has `require_provenance`."


def _identity(question: GateQuestion) -> Iterator[str]:
    contract, evidence = question.contract, question.seen.evidence
    if contract and evidence.dag_id != contract.dag_id:
        yield f"The evidence's DAG id is {_shown(evidence.dag_id)}, and the contract's is `{contract.dag_id}`."
    if evidence.run_id != question.run_id:
        yield f"The evidence's run id is {_shown(evidence.run_id)}, and `{question.run_id}` was asked for."


def _revision(question: GateQuestion) -> Iterator[str]:
    """Of the revision and the source's hash, one must be shown, and none that is shown may differ."""
    contract, evidence = question.contract, question.seen.evidence
    if contract is None:
        return
    pins = {
        "revision": (contract.graph_revision, evidence.graph_revision),
        "source hash": (contract.source_sha256, evidence.source_sha256),
    }
    shown = {what: pair for what, pair in pins.items() if all(pair)}
    for what, (expected, found) in shown.items():
        if found != expected:
            yield f"The run's {what} is `{found}`, and the contract's is `{expected}`."
    if not shown and contract.graph_revision:
        yield (
            f"Nothing shows that the run is of the revision `{contract.graph_revision}`. "
            "Put `graph_revision` in the run's conf, or `source_sha256` in the contract."
        )
    elif not shown:
        yield "The evidence has no source hash to compare with the contract's `source_sha256`."
    claim, revision = claimed_revision(evidence.conf), contract.graph_revision or evidence.graph_revision
    if claim is not None and revision and claim != revision:
        yield f"The run's conf says `graph_revision` is `{claim}`, which disagrees with `{revision}`."


def _unended(question: GateQuestion) -> Iterator[str]:
    evidence = question.seen.evidence
    if evidence.run_state in _UNENDED_RUN:
        yield f"The run has not ended: its state is `{evidence.run_state}`."
    elif evidence.run_state not in RUN_ENDED:
        yield f"The run's state is {_shown(evidence.run_state)}, which is not a known state."
    if evidence.complete is not True:
        yield "The evidence is not complete: `complete` is not exactly true."


def _unsound_rows(question: GateQuestion) -> Iterator[str]:
    evidence = question.seen.evidence
    seen = Counter((row.task_id, max(row.map_index, -1)) for row in evidence.tasks)
    if repeated := [label(*key) for key, count in seen.items() if count > 1]:
        yield f"The evidence has duplicate rows for {named(repeated)}."
    by_state: dict[str | None, list[str]] = {}
    for row in evidence.tasks:
        if row.state not in TERMINAL:
            by_state.setdefault(row.state, []).append(row.label)
    sentences = [
        f"The state of {named(names)} is `{state or TaskState.NONE}`, which is not terminal."
        if state in _UNENDED_TASK
        else f"The state of {named(names)} is `{state}`, which is not a known state."
        for state, names in by_state.items()
    ]
    yield from capped(sentences, "{} more states are not terminal or not known.")


def _inventory(question: GateQuestion) -> Iterator[str]:
    topology = question.seen.topology
    # Without a contract, a task that a later version dropped may have left a row.
    expected = (
        question.contract.task_inventory
        if question.contract
        else {*(topology.tasks if topology else ()), *question.rows}
    )
    if not question.rows and (expected or topology is None):
        yield "The evidence has no tasks."
    if differences := inventory_differences(expected, question.rows):
        yield f"The task inventory differs: {differences}."


def inventory_differences(expected: Collection[str], found: Collection[str]) -> str:
    kinds = {"missing": set(expected).difference(found), "unexpected": set(found).difference(expected)}
    return "; ".join(f"{kind} {listing(sorted(names), most=IN_FULL)}" for kind, names in kinds.items() if names)


def _expansions(question: GateQuestion) -> Iterator[str]:
    topology = question.seen.topology
    lengths, shapes = question.seen.evidence.map_lengths or {}, topology.tasks if topology else {}
    counted = question.contract.constrained() if question.contract else must_not_break(question.rows, topology)
    sentences = [
        f"The mapped task `{task_id}` {problem}."
        for task_id, own in question.rows.items()
        if task_id in counted
        for problem in _expansion(own, lengths.get(task_id), task_id in shapes and shapes[task_id].mapped)
    ]
    yield from capped(sentences, "{} more expansions are not whole.")


def _expansion(rows: list[TaskEvidence], length: int | None, known_mapped: bool) -> Iterator[str]:
    indexes = sorted({row.map_index for row in rows if row.map_index != -1})
    # One row at -1 that did not succeed is a task that never expanded, and its state tells the rest.
    is_green_unexpanded = known_mapped and not indexes and rows[0].state == TaskState.SUCCESS
    if length is None and is_green_unexpanded and rows[0].marked_by:
        yield f"was marked `success` by {rows[0].marked_by} before it expanded, so none of its instances ran"
    elif length is None and (indexes or is_green_unexpanded):
        yield "has no length in `map_lengths`, so its last instances may be missing"
    # A task that is no longer mapped leaves its old instances as `removed`.
    if {row.map_index == -1 for row in rows if row.state != TaskState.REMOVED} == {True, False}:
        yield "has a row without an index beside its instances"
    if (gap := next((place for place, index in enumerate(indexes) if place != index), None)) is not None:
        yield f"has a gap at index {gap}"
    if length is not None and len(indexes) != length:
        yield f"has {len(indexes):,} instances, and its length in `map_lengths` is {length:,}"


def _marks(question: GateQuestion) -> Iterator[str]:
    contract, evidence = question.contract, question.seen.evidence
    if contract is None:
        skipped = [row for row in evidence.tasks if row.marked_by and row.state == TaskState.SKIPPED]
        if skipped and not question.needs_repair and not any(row.state == TaskState.SUCCESS for row in evidence.tasks):
            person = skipped[0].marked_by
            yield f"No task succeeded: {named(labels(skipped))} {was(skipped)} marked `skipped` by {person}."
    elif not contract.allow_marked:
        yield from _marks_relied_on(contract, question.rows)
        if evidence.marked_by and not question.needs_repair:
            yield (
                f"The run was marked `{evidence.run_state}` by {evidence.marked_by}, "
                "and the contract does not have `allow_marked`."
            )


def _marks_relied_on(contract: Contract, rows: Rows) -> Iterator[str]:
    relied_on = {*contract.required_success, *contract.not_failed}
    for group in contract.one_of:
        winners = [task_id for task_id in group if succeeded(rows.get(task_id))]
        if all(any(row.marked_by for row in rows[task_id]) for task_id in winners):
            relied_on.update(winners)
    by_mark: dict[tuple[str | None, object], list[TaskEvidence]] = {}
    for row in (row for task_id, own in rows.items() if task_id in relied_on for row in own):
        if row.marked_by and row.state in (TaskState.SUCCESS, TaskState.SKIPPED):
            by_mark.setdefault((row.state, row.marked_by), []).append(row)
    for (state, person), marked in by_mark.items():
        yield (
            f"{named(labels(marked))} {was(marked)} marked `{state}` by {person}, "
            "and the contract does not have `allow_marked`."
        )


def _shown(value: str | None) -> str:
    return "missing" if value is None else f"`{value}`"
