"""Why evidence cannot be trusted to answer the question. Any one of these reasons means HOLD."""

from collections import Counter
from collections.abc import Collection, Iterator

from verdag.core.model.evidence import TaskEvidence
from verdag.core.model.reasons import label, listing
from verdag.core.model.states import RUN_ENDED, TERMINAL, UNFINISHED, RunState, TaskState
from verdag.gate.evidence_by_task import IN_FULL, capped, must_not_break, named
from verdag.gate.marks import marks_that_hold
from verdag.gate.outdated import outdated_work
from verdag.gate.question import GateQuestion
from verdag.gate.revisions import other_revisions

_UNENDED_RUN = frozenset(RunState) - RUN_ENDED
# Airflow has one state more than we do, and reports `none` as null.
_UNENDED_TASK = {*UNFINISHED, "restarting", None}


def reasons_to_hold(question: GateQuestion) -> list[str]:
    """The one list, with or without a contract."""
    doubts = [
        each for check in (_unread, _provenance, _identity, other_revisions, _unended) for each in check(question)
    ]
    gaps = [each for check in (_inventory, _unsound_rows, _expansions) for each in check(question)]
    # What is missing or unfinished comes first, and only then is it known what is left to clear.
    return [*doubts, *gaps, *marks_that_hold(question), *(() if gaps else outdated_work(question))]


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


def _unended(question: GateQuestion) -> Iterator[str]:
    evidence = question.seen.evidence
    if evidence.run_state in _UNENDED_RUN:
        yield f"The run has not ended: its state is `{evidence.run_state}`."
        return
    if evidence.run_state not in RUN_ENDED:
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
    sentences = [_not_ended(names, state, evidence.run_state) for state, names in by_state.items()]
    yield from capped(sentences, "{} more states are not terminal or not known.")


def _not_ended(names: list[str], state: str | None, run_state: str | None) -> str:
    if state not in _UNENDED_TASK:
        return f"The state of {named(names)} is `{state}`, which is not a known state."
    if run_state not in _UNENDED_RUN:
        return f"The state of {named(names)} is `{state or TaskState.NONE}`, which is not terminal."
    if state in (None, TaskState.NONE):
        return f"{named(names)} {'has' if len(names) == 1 else 'have'} not started."
    return f"{named(names)} {'is' if len(names) == 1 else 'are'} `{state}`."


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
    # A clear onto a version that lacks a task leaves its rows as `removed`.
    dropped = {
        task_id
        for task_id, own in question.rows.items()
        if topology and task_id not in topology.tasks and all(row.state == TaskState.REMOVED for row in own)
    }.difference(expected)
    if differences := inventory_differences(expected, question.rows.keys() - dropped):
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


def _shown(value: str | None) -> str:
    return "missing" if value is None else f"`{value}`"
