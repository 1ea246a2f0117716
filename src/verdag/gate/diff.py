"""What changed between two contracts, and between two runs."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from verdag.core.model.contract import Contract
from verdag.core.model.observation import Observation
from verdag.gate.evidence_by_task import named


class ContractChanges(Struct, frozen=True):
    weaker: list[str]  # each lets a run pass that the old contract would have refused
    stricter: list[str]
    other: list[str]


def compare_contracts(old: Contract, new: Contract) -> ContractChanges:
    weaker = [f"{what} no longer {how}." for what, how in _demands_not_implied(old, new)]
    if old.dag_id != new.dag_id:
        weaker.append(f"It is for `{new.dag_id}`, and so asks nothing of `{old.dag_id}`.")
    if old.expected_run_state != new.expected_run_state:
        weaker.append(f"It expects a run to end `{new.expected_run_state}`, not `{old.expected_run_state}`.")
    stricter = [f"{what} now {how}." for what, how in _demands_not_implied(new, old)]
    return ContractChanges(weaker, stricter, list(_other_changes(old, new)))


def _demands_not_implied(first: Contract, second: Contract) -> Iterator[tuple[str, str]]:
    """What `first` asks and `second` does not."""
    required = set(second.required_success) | {group[0] for group in second.one_of if len(set(group)) == 1}
    if tasks := sorted(set(first.required_success) - required):
        yield named(tasks), "must succeed"
    if tasks := sorted(set(first.not_failed) - required - set(second.not_failed)):
        yield named(tasks), "must succeed or skip"
    starting_with: dict[str, list[tuple[str, ...]]] = {}
    for group in second.one_of:
        starting_with.setdefault(group[0], []).append(group)
    for group in first.one_of:
        members = set(group)
        narrower = (other for task_id in members for other in starting_with.get(task_id, ()))
        if members.isdisjoint(required) and not any(map(members.issuperset, narrower)):
            yield f"One of {named(group)}", "must succeed"
    if first.source_sha256 and not second.source_sha256:
        yield "The DAG's source", "must have a given hash"
    if first.bundle_version and not second.bundle_version:
        yield "The run", "must be of a given commit"
    if first.require_provenance and not second.require_provenance:
        yield "Evidence", "must have provenance"
    if second.allow_marked and not first.allow_marked:
        yield "A person's mark", "gives HOLD"
    if second.allow_outdated and not first.allow_outdated:
        yield "Work that rests on an earlier try of a parent", "gives HOLD"
    if first.hold_asset_events and not second.hold_asset_events:
        yield "Asset events", "wait for ACCEPT"


def _other_changes(old: Contract, new: Contract) -> Iterator[str]:
    for name in ("graph_revision", "source_sha256", "bundle_version"):
        if (before := getattr(old, name)) != (after := getattr(new, name)):
            yield f"`{name}` goes from {before or 'none'} to {after or 'none'}."
    if added := sorted(set(new.task_inventory).difference(old.task_inventory)):
        yield f"The inventory gains {named(added)}."
    if removed := sorted(set(old.task_inventory).difference(new.task_inventory)):
        yield f"The inventory loses {named(removed)}."
    if old.owners != new.owners:
        yield "The owners differ."


class Difference(Struct, frozen=True):
    aspect: str
    subject: str | None
    known_good: str | None  # None where that run does not have it
    candidate: str | None


class RunChanges(Struct, frozen=True):
    differences: list[Difference]
    not_compared: list[str]  # the aspects that one of the sources did not give


def compare_runs(known_good: Observation, candidate: Observation) -> RunChanges:
    changes = RunChanges([], [])
    theirs = _aspects(candidate)
    for aspect, before in _aspects(known_good).items():
        if before is None or (after := theirs[aspect]) is None:
            changes.not_compared.append(aspect)
            continue
        changes.differences.extend(
            Difference(aspect, subject or None, before.get(subject), after.get(subject))
            for subject in before | after
            if before.get(subject) != after.get(subject)
        )
    return changes


def _aspects(seen: Observation) -> dict[str, dict[str, str] | None]:
    evidence, topology = seen.evidence, seen.topology
    return {
        "dag_id": _single(evidence.dag_id),
        "graph_revision": _single(evidence.graph_revision),
        "source_sha256": _single(evidence.source_sha256),
        "inventory": _present({row.task_id for row in evidence.tasks}),
        "edges": _present([" >> ".join(edge) for edge in topology.edges()]) if topology else None,
        "rules": {name: task.trigger_rule for name, task in topology.tasks.items()} if topology else None,
        "leaves": _present(topology.childless()) if topology else None,
        "run_state": _single(evidence.run_state),
        "states": {row.label: row.state or "none" for row in evidence.tasks},
    }


def _single(value: str | None) -> dict[str, str] | None:
    return None if value is None else {"": value}


def _present(names: Collection[str]) -> dict[str, str]:
    return dict.fromkeys(sorted(names), "present")
