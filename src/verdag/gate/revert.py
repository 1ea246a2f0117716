"""When a run that needs repair may be answered by going back to an earlier revision."""

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Decision, Verdict
from verdag.core.model.release import Release
from verdag.gate.holds import inventory_differences


def with_release(verdict: Verdict, contract: Contract, release: Release) -> Verdict:
    if verdict.decision != Decision.REPAIR:
        return verdict
    decision, reason = _way_back(contract, release)
    return Verdict(decision, [*verdict.reasons, reason])


def _way_back(contract: Contract, release: Release) -> tuple[Decision, str]:
    restore, current = release.restore, (contract.graph_revision, contract.source_sha256, contract.bundle_version)
    if release.dag_id != contract.dag_id or release.new_revision not in current or restore.revision in current:
        return Decision.REPAIR, (
            f"The release record does not apply: it is for `{release.new_revision}` of `{release.dag_id}`."
        )
    if not (restore.approved_by or "").strip():
        return Decision.REPAIR, f"No one has approved restoring `{restore.revision}`."
    # A rollback never lowers the standard.
    if differences := inventory_differences(contract.task_inventory, restore.task_inventory):
        return Decision.HOLD, f"The graph of `{restore.revision}` does not fit the current contract: {differences}."
    return Decision.REVERT, (
        f"Restore `{restore.revision}`, as approved by {restore.approved_by}. "
        f"The release's owner is {release.owners.release}."
    )
