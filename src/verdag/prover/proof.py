"""One DAG's proof: the search, then severities, causes, repairs and what it rests on."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from verdag.core.model.contract import Contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.reasons import listing
from verdag.core.model.spec import DagSpec
from verdag.core.planner import Graph
from verdag.core.planner.differences import Unmodelled, erasable_failures, unmodelled
from verdag.prover.allowances import Allowance
from verdag.prover.assumptions import assumptions_of
from verdag.prover.causes import Blamer
from verdag.prover.code_hints import with_written_code
from verdag.prover.findings import Proof, Severity
from verdag.prover.propagation import Propagation
from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.questions import Answers, ask
from verdag.prover.repairs import Repairer
from verdag.prover.severity import graded
from verdag.prover.time_limit import TimeLimit
from verdag.prover.unfollowed import risky_skips

TIME_LIMIT = 60.0


def prove(
    spec: DagSpec,
    contract: Contract | None = None,
    allowances: Sequence[Allowance] = (),
    *,
    baseline: Mapping[Property, Severity] | None = None,
    time_limit: float = TIME_LIMIT,
    repairs: bool = True,
) -> Proof:
    graph, limit = Graph.for_its_airflow(with_written_code(spec)), TimeLimit(time_limit)
    if contract:
        _check_fit(graph, contract)
    properties = Properties(graph, contract)
    assumptions = assumptions_of(properties)
    if unknown := unmodelled(graph):
        return Proof(graph.spec, [], [], list(properties.every()), assumptions, unmodelled=unknown)
    found = ask(properties, properties.every(), limit)
    findings, ungraded = graded(properties, found.findings, limit)
    undecided, reported, allowed = [*found.undecided, *ungraded], [], []
    for finding in findings:
        if allowance := next((a for a in allowances if a.covers(spec.dag_id, finding.kind, finding.task_id)), None):
            allowed.append((finding, allowance))
        else:
            known = (baseline or {}).get(finding.property)  # one that has become worse is new
            reported.append(replace(finding, in_baseline=bool(known and known.rank <= finding.severity.rank)))
    never_run = {finding.task_id for finding in findings if finding.kind == FindingKind.NEVER_RUNS}
    causes = Blamer(properties, never_run).causes(reported)
    if repairs and not undecided:
        Repairer(properties, findings, limit).mend(causes)
    unless = [] if undecided else risky_skips(properties, {finding.property for finding in findings}, limit)
    # A DAG with an error is not called proved anyway.
    erasable = [] if any(finding.fails(Severity.ERROR) for finding in reported) else _erasable(properties, found)
    undecided += [Property(FindingKind.HIDDEN_FAILURE, each.task_id) for each in erasable if each.task_id]
    return Proof(graph.spec, [cause for cause, _ in causes], allowed, list(undecided), assumptions, unless, erasable)


def _erasable(properties: Properties, found: Answers) -> list[Unmodelled]:
    graph, possible = properties.graph, [*(finding.property for finding in found.findings), *found.undecided]
    may_fail = {task_id for kind, task_id in possible if kind == FindingKind.HIDDEN_FAILURE}
    may_fail |= {task_id for task_id, task in graph.tasks.items() if task.type != "empty"} - properties.may_not_fail
    unfollowed = {task_id for task_id in graph.tasks if graph.spec.about_task(task_id).unfollowed}
    return erasable_failures(graph, may_fail, Propagation(graph, properties.assumed_to_skip | unfollowed).may_skip)


def _check_fit(graph: Graph, contract: Contract) -> None:
    if contract.dag_id != graph.spec.dag_id:
        raise InvalidInput(
            f"The contract is for `{contract.dag_id}`, not `{graph.spec.dag_id}`.", "Give this DAG's contract."
        )
    if unknown := sorted(contract.constrained().difference(graph.tasks)):
        raise InvalidInput(
            f"The contract of `{contract.dag_id}` counts on {listing(unknown)}, which the DAG does not have.",
            "Correct the contract. `verdag contract init` drafts one.",
        )
