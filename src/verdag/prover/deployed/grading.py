"""The severity of a deployed DAG's findings: a guess makes no error, and what has really happened is one."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from verdag.core.model.contract import Contract
from verdag.core.model.spec import DagSpec
from verdag.core.planner import Graph
from verdag.prover.code_hints import with_hints
from verdag.prover.deployed.guesses import Guess, with_tasks
from verdag.prover.deployed.history import Count, History
from verdag.prover.findings import Finding, Proof, Severity, urgency
from verdag.prover.properties import FindingKind, Property
from verdag.prover.questions import ask
from verdag.prover.severity import GraphAlone
from verdag.prover.time_limit import TimeLimit

_NEVER = Count(0, 0)


def regraded(
    proof: Proof,
    guesses: Sequence[Guess],
    history: History | None,
    contract: Contract | None,
    baseline: Mapping[Property, Severity],
    limit: TimeLimit,
) -> Proof:
    counts = history.counts if history else {}

    def happened(finding: Finding) -> int:
        return counts.get(finding.property, _NEVER).times * (finding.kind != FindingKind.NEVER_RUNS)

    errors = [each.property for each in proof.findings if each.severity == Severity.ERROR and not happened(each)]
    resting = _resting_on_guesses(
        proof.spec, [each for each in guesses if each.tasks or each.hints], errors, contract, limit
    )
    ran = (each for each, count in counts.items() if each.kind == FindingKind.NEVER_RUNS and count.times)
    resting |= dict.fromkeys(ran, "an assumption that may be wrong, since the task did run")

    def graded(finding: Finding) -> Finding:
        if happened(finding):
            finding = replace(finding, severity=Severity.ERROR, rests_on=None)
        elif why := resting.get(finding.property):
            finding = replace(finding, severity=Severity.WARNING, rests_on=why)
        known = baseline.get(finding.property)
        return replace(finding, in_baseline=bool(known and known.rank <= finding.severity.rank))

    def order(finding: Finding) -> tuple[object, ...]:
        return finding.in_baseline, -happened(finding), -counts.get(finding.property, _NEVER).earlier, urgency(finding)

    causes = [replace(cause, findings=sorted(map(graded, cause.findings), key=order)) for cause in proof.causes]
    return replace(proof, causes=sorted(causes, key=lambda cause: order(cause.findings[0])))


def _resting_on_guesses(
    spec: DagSpec, guesses: Sequence[Guess], errors: Collection[Property], contract: Contract | None, limit: TimeLimit
) -> dict[Property, str]:
    """The errors that are not shown again with each guess wrong, and then with all wrong, and what they rest on."""
    resting: dict[Property, str] = {}
    for wrong in [*([each] for each in guesses), *[guesses] * (len(guesses) > 1)]:
        if not (asked := [each for each in errors if each not in resting]):
            break
        other = spec
        for guess in wrong:
            other = with_hints(with_tasks(other, guess.tasks), guess.hints)
        found = ask(GraphAlone(Graph.for_its_airflow(other), contract), asked, limit).findings
        why = f"the guess that {wrong[0].claim}" if len(wrong) == 1 else "several guesses at what is not shown"
        resting |= dict.fromkeys(set(asked).difference(each.property for each in found), why)
    return resting
