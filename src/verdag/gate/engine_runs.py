"""The evidence and the verdict of a run on Verdag's own engine."""

from collections.abc import Iterable

from msgspec.structs import replace

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import Evidence, Outline, Verdict, stored_evidence
from verdag.core.model.instances import Instance
from verdag.core.model.runs import Run
from verdag.core.model.spec import DagSpec
from verdag.core.model.spec_format import graph_revision
from verdag.core.model.topology import Topology
from verdag.gate.judging import judge, judge_without_contract


def evidence_of(spec: DagSpec, run: Run, instances: Iterable[Instance]) -> Evidence:
    return stored_evidence(Outline.of(spec, graph_revision(spec)), run, instances)[0]


def verdict_of(spec: DagSpec, contract: Contract | None, run: Run, instances: Iterable[Instance]) -> Verdict:
    # Only a contract asks for the revision, which may mean hashing the whole spec.
    outline = Outline.of(spec, graph_revision(spec) if contract else None)
    return _judged(contract, run, *stored_evidence(outline, run, instances))


def judged_evidence(spec: DagSpec, contract: Contract | None, run: Run, instances: Iterable[Instance]) -> Evidence:
    """The evidence with its decision and reasons, as `verdag run --json` prints it."""
    evidence, topology = stored_evidence(Outline.of(spec, graph_revision(spec)), run, instances)
    verdict = _judged(contract, run, evidence, topology)
    return replace(evidence, decision=verdict.decision.value, reasons=verdict.reasons)


def _judged(contract: Contract | None, run: Run, evidence: Evidence, topology: Topology) -> Verdict:
    if contract is None:
        return judge_without_contract(evidence, topology)
    return judge(contract, evidence, run.run_id, topology)
