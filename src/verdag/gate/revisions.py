"""Why a run, or some of its work, is not shown to be of the code that a contract names."""

from collections.abc import Iterator

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Evidence, TaskEvidence, claimed_revision
from verdag.core.model.reasons import listing
from verdag.core.model.revisions import Revision, is_commit
from verdag.gate.evidence_by_task import labels, named, them
from verdag.gate.question import GateQuestion

_BEFORE_A_CLEAR = "a commit that Airflow does not show, since a clear may have moved the run afterwards"


def other_revisions(question: GateQuestion) -> Iterator[str]:
    contract, evidence = question.contract, question.seen.evidence
    if evidence.revision_tags:
        yield f"The DAG has several `graph_revision` tags: {listing(evidence.revision_tags)}. Keep one."
    elif contract and (of_run := list(_of_run(contract, evidence))):
        yield from of_run
    elif contract:
        yield from _of_tasks(contract, evidence, question.relied_on())


def _shown(contract: Contract, revision: Revision) -> dict[str, tuple[str, str]]:
    """What the contract pins and the evidence shows. One must be shown, and none that is shown may differ."""
    pins = {
        "revision": (contract.graph_revision, revision.graph_revision),
        "source hash": (contract.source_sha256, revision.source_sha256),
        "commit": (contract.bundle_version, revision.bundle_version),
    }
    return {what: (expected, found) for what, (expected, found) in pins.items() if expected and found}


def _differing(shown: dict[str, tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    for what, (expected, found) in shown.items():
        if not (is_commit(expected, found) if what == "commit" else found == expected):
            yield what, expected, found


def _of_run(contract: Contract, evidence: Evidence) -> Iterator[str]:
    shown = _shown(contract, Revision(evidence.graph_revision, evidence.source_sha256, evidence.bundle_version))
    for what, expected, found in _differing(shown):
        yield f"The run's {what} is `{found}`, and the contract's is `{expected}`."
    if contract.bundle_version and not evidence.bundle_version:  # which says more than the other two can
        yield (
            f"Nothing shows that the run is of the commit `{contract.bundle_version}`. "
            "Only a run of a versioned DAG bundle has one, and Airflow's command line does not show it."
        )
    elif not shown and contract.graph_revision:
        yield (
            f"Nothing shows that the run is of the revision `{contract.graph_revision}`. "
            "Put `graph_revision` in the run's conf, or `source_sha256` in the contract."
        )
    elif not shown:
        yield "The evidence has no source hash to compare with the contract's `source_sha256`."
    claim, revision = claimed_revision(evidence.conf), contract.graph_revision or evidence.graph_revision
    if claim is not None and revision and claim != revision:
        yield f"The run's conf says `graph_revision` is `{claim}`, which disagrees with `{revision}`."


def _of_tasks(contract: Contract, evidence: Evidence, rows: list[TaskEvidence]) -> Iterator[str]:
    by_objection: dict[str, list[TaskEvidence]] = {}
    for row in rows:
        objections = (_objection(contract, evidence, revision) for revision in row.ran_on or ())
        if objection := next(filter(None, objections), None):
            by_objection.setdefault(objection, []).append(row)
        elif contract.bundle_version and row.bundle_version_unknown:
            by_objection.setdefault(_BEFORE_A_CLEAR, []).append(row)
    for objection, others in by_objection.items():
        onto = "keeping the run's commit" if contract.bundle_version else "onto the latest version"
        advice = f"Clear {them(others)} with the tasks downstream, {onto}."
        yield f"{named(labels(others))} ran on {objection}. {advice}"


def _objection(contract: Contract, evidence: Evidence, revision: Revision) -> str | None:
    shown = _shown(contract, revision)
    for what, expected, found in _differing(shown):
        return f"the {what} `{found}`, and the contract's is `{expected}`"
    if contract.bundle_version and not revision.bundle_version:
        return "an earlier version of the DAG, whose commit is not shown"
    is_same_file = revision.source_sha256 and revision.source_sha256 == evidence.source_sha256
    return None if shown or is_same_file else "an earlier version of the DAG, whose revision is not shown"
