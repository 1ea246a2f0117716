"""What a repair leaves out of date in the contracts beside its file."""

from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from verdag.core.model.contract import SUFFIX, Contract, contract_beside
from verdag.core.model.errors import VerdagError
from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import graph_revision, spec_hash


def contract_note(file: Path, specs: Sequence[DagSpec], repaired: Set[str]) -> str | None:
    """A contract is somebody's decision, so it is not edited. That of another DAG can name the file's hash too."""
    notes = []
    for spec in specs:
        try:
            contract = contract_beside(file, spec.dag_id)
        except VerdagError:  # the proof tells of that
            continue
        if contract and (updates := list(_updates(contract, spec, is_repaired=spec.dag_id in repaired))):
            notes.append(f"In {file.with_name(spec.dag_id + SUFFIX)}, {', and '.join(updates)}.")
    return " ".join(notes) or None


def _updates(contract: Contract, spec: DagSpec, *, is_repaired: bool) -> Iterator[str]:
    if contract.source_sha256:
        yield f"set `source_sha256` to {spec.about.source_sha256}"
    if not is_repaired:
        return
    if missing := [task.task_id for task in spec.tasks if task.task_id not in contract.task_inventory]:
        yield f"add {listing(missing, most=len(missing))} to `task_inventory`"
    if contract.graph_revision and graph_revision(spec) == spec_hash(spec):
        yield f"set `graph_revision` to {graph_revision(spec)}"
    elif contract.graph_revision:
        yield "give a new `graph_revision`, the same as in the DAG's tag"
