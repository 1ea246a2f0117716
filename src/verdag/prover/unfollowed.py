"""Of the tasks whose code could not be followed, finds those that would open a false green if they skipped."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from verdag.core.planner import Graph
from verdag.prover import code_hints
from verdag.prover.findings import Finding
from verdag.prover.properties import FindingKind, Properties, Property
from verdag.prover.questions import ask
from verdag.prover.simulation.lockstep import Lockstep, fits_lockstep
from verdag.prover.simulation.scenario import split_name
from verdag.prover.time_limit import OutOfTime, TimeLimit

_FALSE_GREENS = FindingKind.HIDDEN_FAILURE, FindingKind.SILENT_SKIP


def risky_skips(properties: Properties, known: Collection[Property], time_limit: TimeLimit) -> list[str]:
    """While none of these skips, there is no other false green, whatever the rest do. Out of time, it names all."""
    spec = properties.graph.spec
    doubted = [name for name in code_hints.unfollowed(spec) if name not in properties.assumed_to_skip]
    harmless = set(doubted)
    while harmless:
        widened = Properties(Graph(code_hints.if_they_skip(spec, harmless)), properties.contract)
        asked = [each for each in widened.every() if each.kind in _FALSE_GREENS and each not in known]
        answers = ask(widened, asked, time_limit, until_a_finding=True)
        if not (answers.findings or answers.undecided):
            break
        try:
            risky = _skipping(answers.findings) & harmless
            risky |= _in_their_place(widened, answers.findings[:1], harmless, time_limit)
        except OutOfTime:
            risky = set()
        harmless -= risky or harmless
    return [name for name in doubted if name not in harmless]


def _skipping(findings: Iterable[Finding]) -> set[str]:
    outcomes = (said for finding in findings for said in finding.witness.scenario.outcomes.items())
    return {split_name(name)[0] for name, outcome in outcomes if outcome == "skip"}


def _in_their_place(
    properties: Properties, findings: Sequence[Finding], candidates: set[str], time_limit: TimeLimit
) -> set[str]:
    """Those whose skip does as well in the same run. It saves a search for each of a join's thousand parents."""
    risky = set[str]()
    for finding in (each for each in findings if fits_lockstep(each.witness.scenario)):
        scenario, skipping = finding.witness.scenario, _skipping([finding]) & candidates
        kept = {name: outcome for name, outcome in scenario.outcomes.items() if name not in skipping}
        others = sorted(candidates.difference(kept))
        trials = [replace(scenario, outcomes=kept | {name: "skip"}) for name in others]
        holds = properties.holds(finding.property, Lockstep(properties.graph, trials, time_limit))
        risky.update(name for number, name in enumerate(others) if holds >> number & 1)
    return risky
