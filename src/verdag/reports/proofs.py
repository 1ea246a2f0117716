"""A proof in words and as JSON: what the terminal, the page and the API all say of it."""

from collections import defaultdict
from typing import Any

from verdag.core.model.reasons import listing
from verdag.core.model.wording import counted
from verdag.prover import Finding, FindingKind, Proof, RootCause
from verdag.prover.located import Proved
from verdag.prover.proof import ALWAYS_ASSUMED
from verdag.prover.simulation.scenario import GO_ON, STOP, Order, Scenario

_VERBS = {"fail": "fails", "skip": "skips itself", "success": "succeeds"}
_MOST_SAID = 6


def standing(proof: Proof) -> str:
    """Nothing is called proved unless the search was complete."""
    found = counted(len(proof.findings), "finding")
    if len(proof.causes) < len(proof.findings):
        found += f" from {counted(len(proof.causes), 'cause')}"
    allowed = f", {len(proof.allowed):,} allowed" if proof.allowed else ""
    if not proof.complete:
        return f"incomplete: {found} so far{allowed}, and {counted(len(proof.undecided), 'question')} left open"
    return f"{found}{allowed}" if proof.findings else f"proved{allowed}"


def by_kind(cause: RootCause) -> dict[FindingKind, list[Finding]]:
    kinds = defaultdict(list)
    for finding in cause.findings:
        kinds[finding.kind].append(finding)
    return kinds


def story(finding: Finding) -> str:
    """The witness as a sentence."""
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


def as_json(proved: Proved) -> dict[str, Any]:
    proof = proved.proof
    return {
        "dag_id": proof.spec.dag_id,
        "file": proved.file,
        "complete": proof.complete,
        "findings": [
            _finding_json(proved, finding) | {"cause": number}
            for number, cause in enumerate(proof.causes)
            for finding in cause.findings
        ],
        "causes": [
            {
                "task_id": cause.task_id,
                "message": cause.headline,
                "repairs": [{"summary": repair.summary, "code": proved.code(repair)} for repair in cause.repairs],
                "advice": cause.advice or None,
            }
            for cause in proof.causes
        ],
        "allowed": [_finding_json(proved, finding) | {"reason": each.reason} for finding, each in proof.allowed],
        "undecided": [{"kind": kind, "task_id": task_id} for kind, task_id in proof.undecided],
        "assumptions": [ALWAYS_ASSUMED, *proof.assumptions],
    }


def _finding_json(proved: Proved, finding: Finding) -> dict[str, Any]:
    file, line = proved.place(finding.task_id)
    scenario, other = finding.witness.scenario, finding.witness.other
    witness: dict[str, Any] = {
        "outcomes": scenario.outcomes,
        "choose": scenario.choices,
        "expand": scenario.expand,
        "order": scenario.order,
        "command": proved.command(scenario),
    }
    if scenario.logical_date:
        witness["logical_date"] = scenario.logical_date.isoformat()
    if other:
        witness |= {"red_order": other.scenario.order, "red_command": proved.command(other.scenario)}
    return {"kind": finding.kind, "task_id": finding.task_id, "file": file, "line": line, "witness": witness}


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
