"""Judges a green run of the past: did it hide work that failed or was skipped?"""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import UNSET, Struct
from msgspec.structs import replace

from verdag.core.model.contract import Contract, load_contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import Decision, Verdict
from verdag.core.model.observation import Observation, RunOrigin
from verdag.core.model.states import RunState
from verdag.gate.evidence_by_task import by_task, must_not_break
from verdag.gate.judging import judge


class AuditFinding(Struct, frozen=True, kw_only=True):
    dag_id: str
    run_id: str
    decision: Decision
    graph_revision: str | None
    source_sha256: str | None
    first_cause: str
    window_start: datetime | None
    window_end: datetime | None
    reasons: list[str]


def contracts_by_dag(paths: Sequence[Path]) -> dict[str, Contract]:
    contracts = {contract.dag_id: contract for contract in map(load_contract, paths)}
    if len(contracts) < len(paths):
        raise InvalidInput("Two contracts are for the same DAG.", "Give one for each DAG.")
    return contracts


def audit_run(contract: Contract | None, seen: Observation, dag_id: str, run_id: str) -> AuditFinding | None:
    if seen.evidence.run_state == RunState.FAILED:  # it turned red after it was listed, and so hides nothing
        return None
    verdict = _verdict(contract, seen, run_id)
    if verdict.accepted:
        return None
    start, end = _window(seen.trigger or RunOrigin())
    return AuditFinding(
        dag_id=dag_id,
        run_id=run_id,
        decision=verdict.decision,
        graph_revision=seen.evidence.graph_revision,
        source_sha256=seen.evidence.source_sha256,
        first_cause=verdict.reasons[0],
        window_start=start,
        window_end=end,
        reasons=verdict.reasons,
    )


def _verdict(contract: Contract | None, seen: Observation, run_id: str) -> Verdict:
    """History spans revisions, so a contract is asked only about the tasks that this run had."""
    rows = [replace(row, ran_on=UNSET) if row.ran_on else row for row in seen.evidence.tasks]
    evidence = replace(seen.evidence, graph_revision="any", conf=None, tasks=rows)
    had = {row.task_id for row in evidence.tasks}
    if contract is None or had.isdisjoint(contract.constrained()):
        return judge(None, seen, run_id)
    # A task that the contract has never heard of has not been allowed to fail.
    unknown = must_not_break(by_task(evidence), seen.topology) - set(contract.task_inventory)
    fitted = replace(
        contract,
        graph_revision="any",
        source_sha256=None,
        bundle_version=None,
        expected_run_state=RunState.SUCCESS.value,
        task_inventory=tuple(seen.topology.tasks if seen.topology else had),
        not_failed=(*contract.not_failed, *unknown),
        one_of=tuple(group for group in contract.one_of if had.issuperset(group)),
    )
    return judge(fitted, replace(seen, evidence=evidence), run_id)


def _window(trigger: RunOrigin) -> tuple[datetime | None, datetime | None]:
    """The period of data that the run covered or, if it had none, the time for which it ran."""
    start, end = trigger.data_interval_start, trigger.data_interval_end
    if start and end and start < end:
        return start, end
    return min(filter(None, [trigger.logical_date, trigger.start_date]), default=None), trigger.end_date
