"""Why evidence cannot be trusted to answer the question. Any one of these reasons means HOLD."""

from collections import Counter
from collections.abc import Collection, Iterator

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Evidence, TaskEvidence, claimed_revision
from verdag.core.model.reasons import label, listing
from verdag.core.model.states import RUN_ENDED, TERMINAL, UNFINISHED, RunState, TaskState
from verdag.core.model.topology import Topology
from verdag.gate.evidence_by_task import IN_FULL, Rows, capped, labels, named, was

_UNENDED_RUN = frozenset(RunState) - RUN_ENDED
# Airflow has two states more than we do, and reports `none` as null.
_UNENDED_TASK = {*UNFINISHED, "restarting", "awaiting_input", None}


def identity(contract: Contract, evidence: Evidence, run_id: str) -> Iterator[str]:
    if evidence.dag_id != contract.dag_id:
        yield f"The evidence's DAG id is {_shown(evidence.dag_id)}, and the contract's is `{contract.dag_id}`."
    if evidence.run_id != run_id:
        yield f"The evidence's run id is {_shown(evidence.run_id)}, and `{run_id}` was asked for."
    yield from _revision(contract, evidence)


def _revision(contract: Contract, evidence: Evidence) -> Iterator[str]:
    """Of the revision and the source's hash, one must be shown, and none that is shown may differ."""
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


def unended(evidence: Evidence) -> Iterator[str]:
    if evidence.run_state in _UNENDED_RUN:
        yield f"The run has not ended: its state is `{evidence.run_state}`."
    elif evidence.run_state not in RUN_ENDED:
        yield f"The run's state is {_shown(evidence.run_state)}, which is not a known state."
    if evidence.complete is not True:
        yield "The evidence is not complete: `complete` is not exactly true."


def unsound_rows(evidence: Evidence) -> Iterator[str]:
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


def inventory(expected: Collection[str], rows: Rows) -> Iterator[str]:
    if not rows:
        yield "The evidence has no tasks."
    if differences := inventory_differences(expected, rows):
        yield f"The task inventory differs: {differences}."


def inventory_differences(expected: Collection[str], found: Collection[str]) -> str:
    kinds = {"missing": set(expected).difference(found), "unexpected": set(found).difference(expected)}
    return "; ".join(f"{kind} {listing(sorted(names), most=IN_FULL)}" for kind, names in kinds.items() if names)


def expansions(tasks: Collection[str], evidence: Evidence, rows: Rows, topology: Topology | None) -> list[str]:
    lengths, shapes = evidence.map_lengths or {}, topology.tasks if topology else {}
    sentences = [
        f"The mapped task `{task_id}` {problem}."
        for task_id, own in rows.items()
        if task_id in tasks
        for problem in _expansion(own, lengths.get(task_id), task_id in shapes and shapes[task_id].mapped)
    ]
    return capped(sentences, "{} more expansions are not whole.")


def _expansion(rows: list[TaskEvidence], length: int | None, known_mapped: bool) -> Iterator[str]:
    indexes = sorted({row.map_index for row in rows if row.map_index != -1})
    # One row at -1 that did not succeed is a task that never expanded, and its state tells the rest.
    if length is None and (indexes or (known_mapped and rows[0].state == TaskState.SUCCESS)):
        yield "has no length in `map_lengths`, so its last instances may be missing"
    if indexes and any(row.map_index == -1 for row in rows):
        yield "has a row without an index beside its instances"
    if (gap := next((place for place, index in enumerate(indexes) if place != index), None)) is not None:
        yield f"has a gap at index {gap}"
    if length is not None and len(indexes) != length:
        yield f"has {len(indexes):,} instances, and its length in `map_lengths` is {length:,}"


def marks(contract: Contract, rows: Rows) -> Iterator[str]:
    """The marks that the contract would rest on."""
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


def succeeded(rows: list[TaskEvidence] | None) -> bool:
    return bool(rows) and all(row.state == TaskState.SUCCESS for row in rows or ())


def _shown(value: str | None) -> str:
    return "missing" if value is None else f"`{value}`"
