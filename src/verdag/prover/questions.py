"""Puts properties to the search, and turns its answers into findings."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from verdag.core.planner import Graph
from verdag.prover.code_hints import if_all_can_succeed
from verdag.prover.findings import Finding
from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.search import Search, SearchResult
from verdag.prover.simulation.scenario import usual_outcome
from verdag.prover.time_limit import TimeLimit


class Answers(NamedTuple):
    findings: list[Finding]
    undecided: list[Property]


def ask(
    properties: Properties, asked: Sequence[Property], time_limit: TimeLimit, *, until_a_finding: bool = False
) -> Answers:
    """A task below one that always raises is no flaw of the graph, so `never_runs` is asked as if all could succeed."""
    graph, parts = properties.graph, [(properties, asked)]
    if raising := [task_id for task_id in graph.order if usual_outcome(graph, task_id) != "success"]:
        dead = [each for each in asked if each.kind == FindingKind.NEVER_RUNS]
        others = [each for each in asked if each.kind != FindingKind.NEVER_RUNS]
        parts = [
            (properties, others),
            (Properties(Graph.for_its_airflow(if_all_can_succeed(graph.spec)), properties.contract), dead),
        ]
    findings, undecided = list[Finding](), list[Property]()
    for own, questions in parts:
        if questions and not (until_a_finding and findings):
            search = Search(own, questions, time_limit).run(until_a_finding=until_a_finding)
            found = {each: result for each, result in search.results.items() if each.kind != FindingKind.NEVER_RUNS}
            found |= {each: search.usual for each in search.impossible if each.kind == FindingKind.NEVER_RUNS}
            findings += [Finding(*each, _spelled_out(result, raising)) for each, result in found.items()]
            undecided += search.undecided
    kinds = list(FindingKind)
    return Answers(sorted(findings, key=lambda each: (kinds.index(each.kind), graph.rank[each.task_id])), undecided)


def _spelled_out(result: SearchResult, raising: Sequence[str]) -> SearchResult:
    """A scenario need not say how a task ends that can only raise, but its reader needs to know."""
    said = result.scenario.outcomes
    ran = [name for name in raising if name not in said and result.endings.ran(name) >> result.number & 1]
    if not (unsaid := {name: usual_outcome(result.endings.graph, name) for name in ran}):
        return result
    other = result.other and result.other._replace(scenario=replace(result.other.scenario, outcomes=said | unsaid))
    return result._replace(scenario=replace(result.scenario, outcomes=said | unsaid), other=other)
