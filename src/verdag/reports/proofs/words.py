"""A proof in words: what the terminal, the page and the API all say of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from verdag.core.model.compiled import StandIn
from verdag.core.model.reasons import listing
from verdag.core.model.wording import counted, first_of
from verdag.prover import Finding, FindingKind, Proof, RootCause, Severity
from verdag.prover.assumptions import ALWAYS_ASSUMED, whose_rules
from verdag.prover.deployed.guesses import NEVER_SHOWN, OUTLINE_WITHHELD
from verdag.prover.deployed.result import Deployed
from verdag.prover.located import Proved
from verdag.prover.simulation.scenario import GO_ON, STOP, Order, Scenario
from verdag.reports.proofs import deployed

_VERBS = {"fail": "fails", "skip": "skips itself", "success": "succeeds"}
_MOST_SAID = 6
_MOST_NAMED = 4


class Status(StrEnum):
    FLAGGED = "flagged"
    INCOMPLETE = "incomplete"
    UNDECIDED = "undecided"  # its Airflow may decide otherwise than the prover can model
    CONDITIONAL = "conditional"  # proved, but with stand-ins, from a server, or unless a task skips itself
    PROVED = "proved"


def status_of(proved: Proved) -> Status:
    proof = proved.proof
    if proof.findings or deployed.unexplained(proved):
        return Status.FLAGGED
    if not proof.complete:
        return Status.UNDECIDED if proof.unmodelled else Status.INCOMPLETE
    has_conditions = proof.unless_skipped or shaping_stand_ins(proved) or isinstance(proved, Deployed)
    return Status.CONDITIONAL if has_conditions else Status.PROVED


def standing(proved: Proved) -> str:
    """Nothing is called proved unless the search was complete, nor plainly so if it rests on something unknown."""
    if not (isinstance(proved, Deployed) and proved.history and (lies := proved.history.false_greens)):
        return _standing(proved)
    lied = f"a false green in {len(lies):,} of {counted(proved.history.runs, 'run')}"
    is_clean = proved.proof.complete and not proved.proof.findings
    return f"{lied}, which the proof did not find" if is_clean else f"{lied}; {_standing(proved)}"


def _standing(proved: Proved) -> str:
    proof, stand_ins = proved.proof, " with stand-ins" * bool(shaping_stand_ins(proved))
    found = counted(len(proof.findings), "finding")
    if len(proof.causes) < len(proof.findings):
        found += f" from {counted(len(proof.causes), 'cause')}"
    if known := sum(finding.in_baseline for finding in proof.findings):
        found += f", {'all' if known == len(proof.findings) else f'{known:,}'} in the baseline"
    allowed = f", {len(proof.allowed):,} allowed" if proof.allowed else ""
    if proof.unmodelled:
        return (
            f"{found}{allowed}, and otherwise " * bool(proof.findings)
            + f"undecided on Airflow {proof.spec.about.airflow_version}"
        )
    if not proof.complete:
        return f"incomplete: {found} so far{allowed}, and {counted(len(proof.undecided), 'question')} left open"
    if proof.findings:
        return f"{found}{allowed}{',' * bool(stand_ins)}{stand_ins}"
    how = " on assumptions" if isinstance(proved, Deployed) else stand_ins
    return f"proved{how}{f', unless {_skips(proof)}' if proof.unless_skipped else ''}{allowed}"


def shaping_stand_ins(proved: Proved) -> list[StandIn]:
    return [each for each in proved.stand_ins if each.could_change_graph]


def conditions(proved: Proved) -> list[str]:
    """What this result rests on that nobody has checked, in sentences."""
    proof = proved.proof
    sentences = [each.reason for each in proof.unmodelled[:_MOST_NAMED]]
    if more_reasons := len(proof.unmodelled[_MOST_NAMED:]):
        sentences.append(f"--json has {counted(more_reasons, 'more reason')}.")
    if isinstance(proved, Deployed):  # that no code is shown is said once, for all DAGs
        if proof.unless_skipped and proof.findings:
            sentences.append(f"There are more false greens if {_skips(proof)}.")
        return sentences + [f"Not shown by the server, and so guessed: {_some(proved.guessed)}"] * bool(proved.guessed)
    if names := [f"{each.kind} `{each.name}`" for each in shaping_stand_ins(proved)]:
        sentences.append(f"These stood in, and could have changed the graph: {first_of(names, _MOST_NAMED)}.")
    if proof.unless_skipped:
        first = proof.unless_skipped[0]
        more = f"There are more false greens if {_skips(proof)}. " * bool(proof.findings)
        why = proof.spec.about_task(first).unfollowed
        sentences.append(f"{more}The code of `{first}` could not be followed: {why}.")
    return sentences


def lessons(proved: Proved) -> list[str]:
    """What a deployed DAG's runs added to its graph, and which runs were left out."""
    seen = proved.seen if isinstance(proved, Deployed) else ()
    return [f"Learned from its runs: {_some(seen)}"] * bool(seen) + deployed.about_history(proved)


def assumed_of_all(proved: Sequence[Proved]) -> list[str]:
    """What is said once, however many DAGs there are."""
    withheld = [each.outline_withheld for each in proved if isinstance(each, Deployed)]
    return [ALWAYS_ASSUMED, *[NEVER_SHOWN] * bool(withheld), *[OUTLINE_WITHHELD] * any(withheld)]


def rules_of(proved: Sequence[Proved]) -> list[str]:
    """By whose rules the DAGs were proved. It goes without saying only for files that are for Verdag's engine."""
    own = "The rules are those of Verdag's engine."
    said = (whose_rules(each.proof.spec) or own * isinstance(each, Deployed) for each in proved)
    return list(filter(None, dict.fromkeys(said)))


def own_assumptions(proved: Proved) -> list[str]:
    """Without the sentence on the rules."""
    return [each for each in proved.proof.assumptions if each != whose_rules(proved.proof.spec)]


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


def _some(sentences: Sequence[str]) -> str:
    more = len(sentences[_MOST_SAID:])
    return " ".join([*sentences[:_MOST_SAID], *[f"--json has {more:,} more."] * bool(more)])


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
        return "the tasks end in a certain order"
    steps = [listing(step) + " together" * (len(step) > 1) for step in order]
    if len(order) == 1:
        return f"{listing(order[0])} {'end together' if len(order[0]) > 1 else 'ends first'}"
    return f"the order is {', then '.join(steps)}" if order else ""
