"""Runs a ledger's cases one after another, since they may share data, and keeps a bundle of each."""

import re
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.contract import Contract, contract_beside, load_contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.evidence import REVISION_KEY, Decision
from verdag.gate import judge
from verdag.gate.bundle import write_bundle
from verdag.gate.campaigns.checking import mismatches_of
from verdag.gate.campaigns.ledger import Case, Ledger, LedgerDag
from verdag.gate.sources.files import read_evidence
from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.source import Airflow, Source, read


class Subject(Struct, frozen=True):
    """A DAG of the ledger, with the files that it names."""

    dag: LedgerDag
    file: Path | None
    contract: Contract | None


class CaseResult(Struct, frozen=True, kw_only=True):
    dag_id: str
    case: str
    run_id: str
    expected: str
    decision: Decision = Decision.HOLD  # the gate's, unless there is a mismatch
    mismatches: list[str] = []
    reasons: list[str] = []  # the gate's
    topology_checked: bool = False  # Airflow's command line shows none
    bundle: str | None = None
    seconds: float = 0.0


Start = Callable[[Subject, str, dict[str, Any]], None]
"""Starts a run with this id and conf. It need not wait for its end."""


def subjects_of(ledger: Ledger, folder: Path) -> list[Subject]:
    return [_subject(dag, folder) for dag in ledger.dags]


def _subject(dag: LedgerDag, folder: Path) -> Subject:
    file = folder / dag.file if dag.file else None
    if dag.contract is None:
        return Subject(dag, file, contract_beside(file, dag.dag_id) if file else None)
    contract = load_contract(folder / dag.contract)
    if contract.dag_id != dag.dag_id:
        raise InvalidInput(f"{dag.contract} is for `{contract.dag_id}`, not `{dag.dag_id}`.", "Correct the ledger.")
    return Subject(dag, file, contract)


def starting_on(airflow: Airflow) -> Start:
    unpaused: set[str] = set()

    def start(subject: Subject, run_id: str, conf: dict[str, Any]) -> None:
        dag_id = subject.dag.dag_id
        if dag_id not in unpaused:
            airflow.unpause(dag_id)
            unpaused.add(dag_id)
        revision = subject.dag.graph_revision or (subject.contract.graph_revision if subject.contract else None)
        airflow.trigger(dag_id, run_id, {REVISION_KEY: revision, **conf} if revision else conf)

    return start


class Campaign(Struct, frozen=True):
    source: Source
    start: Start
    bundles: Path
    wait: float  # for each case

    def results(self, subjects: list[Subject]) -> Iterator[CaseResult]:
        for subject in subjects:
            for case in subject.dag.cases:
                began = time.monotonic()
                yield replace(self._result(subject, case), seconds=round(time.monotonic() - began, 3))

    def _result(self, subject: Subject, case: Case) -> CaseResult:
        dag_id, run_id = subject.dag.dag_id, _run_id(case)
        result = CaseResult(dag_id=dag_id, case=case.name, run_id=run_id, expected=case.decision)
        try:
            self.start(subject, run_id, case.conf)
        except Unreadable as error:
            return replace(result, mismatches=[f"The run could not be started. {error}"])
        reading = read(self.source, dag_id, run_id, self.wait)
        bundle = write_bundle(self.bundles, self.source, reading, subject.contract)
        seen = read_evidence(bundle)  # what is judged is what is kept
        verdict = judge(subject.contract, seen, run_id)
        mismatches = mismatches_of(case, subject.dag.topology, seen, verdict)
        return replace(
            result,
            decision=Decision.HOLD if mismatches else verdict.decision,
            mismatches=mismatches,
            reasons=verdict.reasons,
            topology_checked=seen.topology is not None,
            bundle=str(bundle),
        )


def _run_id(case: Case) -> str:
    """Within what Airflow allows of a run id by default."""
    name = "-".join(re.findall(r"[A-Za-z0-9]+", case.name))[:60]
    return f"test__{datetime.now(UTC):%Y%m%dT%H%M%S}_{uuid.uuid4().hex[:6]}_{name}"
