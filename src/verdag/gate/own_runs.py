"""The evidence and the verdict of a run on Verdag's own engine."""

from collections.abc import Iterable

from msgspec.structs import replace

from verdag.gate.judging import judge, judge_without_contract
from verdag.model.contract import Contract
from verdag.model.evidence import Evidence, Verdict, stored_evidence
from verdag.model.instances import Instance
from verdag.model.runs import Run
from verdag.model.spec import DagSpec
from verdag.model.spec_format import graph_revision
from verdag.model.topology import Topology


def evidence_of(spec: DagSpec, run: Run, instances: Iterable[Instance]) -> Evidence:
    return stored_evidence(run, instances, Topology.of(spec), graph_revision(spec), spec.about.source_sha256)


def verdict_of(spec: DagSpec, contract: Contract | None, run: Run, instances: Iterable[Instance]) -> Verdict:
    topology = Topology.of(spec)
    # Only a contract asks for the revision, which may mean hashing the whole spec.
    revision = graph_revision(spec) if contract else None
    evidence = stored_evidence(run, instances, topology, revision, spec.about.source_sha256)
    return _judged(contract, evidence, run, topology)


def judged_evidence(spec: DagSpec, contract: Contract | None, run: Run, instances: Iterable[Instance]) -> Evidence:
    """The evidence with its decision and reasons, as `verdag run --json` prints it."""
    evidence = evidence_of(spec, run, instances)
    verdict = _judged(contract, evidence, run, Topology.of(spec))
    return replace(evidence, decision=verdict.decision.value, reasons=verdict.reasons)


def _judged(contract: Contract | None, evidence: Evidence, run: Run, topology: Topology) -> Verdict:
    if contract is None:
        return judge_without_contract(evidence, topology)
    return judge(contract, evidence, run.run_id, topology)
