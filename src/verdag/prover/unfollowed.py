"""Of the tasks whose code could not be followed, finds those that would open a false green if they skipped."""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from operator import or_

from msgspec.structs import replace

from verdag.core.planner import Graph
from verdag.prover import code_hints
from verdag.prover.findings import Finding
from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.questions import ask
from verdag.prover.simulation.lockstep import Lockstep, fits_lockstep
from verdag.prover.simulation.scenario import Scenario, split_name
from verdag.prover.time_limit import OutOfTime, TimeLimit

_FALSE_GREENS = FindingKind.HIDDEN_FAILURE, FindingKind.SILENT_SKIP


def risky_skips(properties: Properties, known: Collection[Property], time_limit: TimeLimit) -> list[str]:
    """While none of these skips, there is no other false green, whatever the rest do. Out of time, it names all."""
    spec = properties.graph.spec
    doubted = [name for name in code_hints.unfollowed(spec) if name not in properties.assumed_to_skip]
    harmless = set(doubted)
    while harmless:
        widened = Properties(Graph.for_its_airflow(code_hints.if_they_skip(spec, harmless)), properties.contract)
        asked = [each for each in widened.every() if each.kind in _FALSE_GREENS and each not in known]
        try:
            if not (risky := _at_joins(widened, asked, harmless, time_limit)):
                answers = ask(widened, asked, time_limit, until_a_finding=True)
                if not (answers.findings or answers.undecided):
                    break
                risky = _skipping(answers.findings) & harmless
                risky |= _in_their_place(widened, answers.findings[:1], harmless, time_limit)
        except OutOfTime:
            risky = set()
        harmless -= risky or harmless
    return [name for name in doubted if name not in harmless]


def _skipping(findings: Iterable[Finding]) -> set[str]:
    outcomes = (said for finding in findings for said in finding.witness.scenario.outcomes.items())
    return {split_name(name)[0] for name, outcome in outcomes if outcome == "skip"}


def _at_joins(properties: Properties, asked: Sequence[Property], candidates: set[str], limit: TimeLimit) -> set[str]:
    """The usual way, tried for all at once: the skip reaches the next join, and another of its parents fails."""
    graph, rivals = properties.graph, dict[str, str]()
    for task_id in reversed(graph.order) if asked else ():
        for child in graph.children[task_id]:
            others = (each for each in graph.parents[child] if each != task_id and graph.tasks[each].type != "empty")
            if rival := next(others, None) or rivals.get(child):
                rivals.setdefault(task_id, rival)
    names = [name for name in rivals if name in candidates and name != rivals[name]]
    endings = Lockstep(graph, [Scenario({name: "skip", rivals[name]: "fail"}) for name in names], limit)
    holds = reduce(or_, (properties.holds(each, endings) for each in asked), 0)
    return {name for number, name in enumerate(names) if holds >> number & 1}


def _in_their_place(
    properties: Properties, findings: Sequence[Finding], candidates: set[str], time_limit: TimeLimit
) -> set[str]:
    """Those whose skip does as well in the same run. It saves a search for each of them."""
    risky = set[str]()
    for finding in (each for each in findings if fits_lockstep(each.witness.scenario)):
        scenario, skipping = finding.witness.scenario, _skipping([finding]) & candidates
        kept = {name: outcome for name, outcome in scenario.outcomes.items() if name not in skipping}
        others = sorted(candidates.difference(kept))
        trials = [replace(scenario, outcomes=kept | {name: "skip"}) for name in others]
        holds = properties.holds(finding.property, Lockstep(properties.graph, trials, time_limit))
        risky.update(name for number, name in enumerate(others) if holds >> number & 1)
    return risky
