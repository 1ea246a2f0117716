"""A proof in words: what the terminal, the page and the API all say of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum

from verdag.core.model.compiled import StandIn
from verdag.core.model.reasons import listing
from verdag.core.model.wording import counted, first_of
from verdag.prover import Finding, FindingKind, Proof, RootCause, Severity
from verdag.prover.located import Proved
from verdag.prover.simulation.scenario import GO_ON, STOP, Order, Scenario

_VERBS = {"fail": "fails", "skip": "skips itself", "success": "succeeds"}
_MOST_SAID = 6
_MOST_NAMED = 4


class Status(StrEnum):
    FLAGGED = "flagged"
    INCOMPLETE = "incomplete"
    CONDITIONAL = "conditional"  # proved, but with stand-ins or unless a task skips itself
    PROVED = "proved"


def status_of(proved: Proved) -> Status:
    proof = proved.proof
    if proof.findings or not proof.complete:
        return Status.FLAGGED if proof.findings else Status.INCOMPLETE
    return Status.CONDITIONAL if proof.unless_skipped or shaping_stand_ins(proved) else Status.PROVED


def standing(proved: Proved) -> str:
    """Nothing is called proved unless the search was complete, nor plainly so if it rests on something unknown."""
    proof, stand_ins = proved.proof, " with stand-ins" * bool(shaping_stand_ins(proved))
    found = counted(len(proof.findings), "finding")
    if len(proof.causes) < len(proof.findings):
        found += f" from {counted(len(proof.causes), 'cause')}"
    if known := sum(finding.in_baseline for finding in proof.findings):
        found += f", {'all' if known == len(proof.findings) else f'{known:,}'} in the baseline"
    allowed = f", {len(proof.allowed):,} allowed" if proof.allowed else ""
    if not proof.complete:
        return f"incomplete: {found} so far{allowed}, and {counted(len(proof.undecided), 'question')} left open"
    if proof.findings:
        return f"{found}{allowed}{',' * bool(stand_ins)}{stand_ins}"
    return f"proved{stand_ins}{f', unless {_skips(proof)}' if proof.unless_skipped else ''}{allowed}"


def shaping_stand_ins(proved: Proved) -> list[StandIn]:
    return [each for each in proved.stand_ins if each.could_change_graph]


def conditions(proved: Proved) -> list[str]:
    """What this result rests on that nobody has checked, in sentences."""
    proof, sentences = proved.proof, []
    if names := [f"{each.kind} `{each.name}`" for each in shaping_stand_ins(proved)]:
        sentences.append(f"These stood in, and could have changed the graph: {first_of(names, _MOST_NAMED)}.")
    if proof.unless_skipped:
        first = proof.unless_skipped[0]
        more = f"There are more false greens if {_skips(proof)}. " * bool(proof.findings)
        why = proof.spec.about_task(first).unfollowed
        sentences.append(f"{more}The code of `{first}` could not be followed: {why}.")
    return sentences


def grouped(cause: RootCause) -> dict[tuple[FindingKind, Severity, bool], list[Finding]]:
    """By kind, by severity, and by whether they are in the baseline."""
    groups = defaultdict(list)
    for finding in cause.findings:
        groups[finding.kind, finding.severity, finding.in_baseline].append(finding)
    return groups


def with_repeats(causes: Iterable[RootCause]) -> Iterator[tuple[RootCause, int | None]]:
    """Each cause, with the index of an earlier one that has the same first repair. That repair is told only once."""
    first: dict[object, int] = {}
    for number, cause in enumerate(causes):
        earlier = first.setdefault(cause.repairs[0].edits, number) if cause.repairs else number
        yield cause, earlier if earlier != number else None


def story(finding: Finding) -> str:
    """The witness in a sentence, and in another what makes it only a warning."""
    return _witnessed(finding) + (f" This rests on {finding.rests_on}." if finding.rests_on else "")


def _skips(proof: Proof) -> str:
    return f"{listing(proof.unless_skipped, most=_MOST_SAID, word='or')} skips itself"


def _witnessed(finding: Finding) -> str:
    scenario, other, name = finding.witness.scenario, finding.witness.other, f"`{finding.task_id}`"
    if finding.kind == FindingKind.NEVER_RUNS:
        state = finding.witness.state(finding.task_id)
        return f"Whatever the other tasks do, {name} does not run. If they all succeed, it is {state}."
    events = _events(scenario) or "every task succeeds"
    if other:
        green, red = (_order(each.order) or "any failure comes last" for each in (scenario, other.scenario))
        return f"If {events}, the run is green when {green}, and red when {red}."
    ending = {
        FindingKind.HIDDEN_FAILURE: "the run ends green",
        FindingKind.SILENT_SKIP: f"the run ends green with {name} skipped",
        FindingKind.NO_INPUT: f"{name} runs without a result from its parents",
    }
    order = f", and {_order(scenario.order)}" if scenario.order else ""
    return f"If {events}{order}, {ending[finding.kind]}."


def _events(scenario: Scenario) -> str:
    events = [
        *([f"the logical date is {scenario.logical_date.isoformat()}"] if scenario.logical_date else []),
        *(
            f"the list for `{name}` has {counted(size, 'item') if size else 'no items'}"
            for name, size in scenario.expand.items()
        ),
        *(f"`{name}` {_choice(chosen)}" for name, chosen in scenario.choices.items()),
        *(f"`{name}` {_VERBS[outcome]}" for name, outcome in scenario.outcomes.items()),
    ]
    if len(events) > _MOST_SAID:
        events[_MOST_SAID - 1 :] = [f"{len(events) - _MOST_SAID + 1} more things happen"]
    return " and ".join(filter(None, [", ".join(events[:-1]), *events[-1:]]))


def _choice(chosen: tuple[str, ...]) -> str:
    return f"is {chosen[0]}" if chosen in (STOP, GO_ON) else f"chooses {listing(chosen) or 'nothing'}"


def _order(order: Order) -> str:
    if len(order) > _MOST_SAID:
        return "the tasks end in the order of the command"
    steps = [listing(step) + " together" * (len(step) > 1) for step in order]
    if len(order) == 1:
        return f"{listing(order[0])} {'end together' if len(order[0]) > 1 else 'ends first'}"
    return f"the order is {', then '.join(steps)}" if order else ""
