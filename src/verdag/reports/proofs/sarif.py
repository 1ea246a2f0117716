"""Proofs as SARIF 2.1.0, which code scanning tools read. There is one result for each cause."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from verdag import __version__
from verdag.prover import Finding, FindingKind, RootCause
from verdag.prover.deployed.result import Deployed
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
from verdag.reports.proofs import deployed, words
from verdag.reports.proofs.summary import counts_of, passed_over, worst_first
from verdag.reports.proofs.words import Status, conditions, standing, status_of, story, with_repeats

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_NOT_PROVED = "not_proved"
_RULES = {
    FindingKind.HIDDEN_FAILURE: "A task can fail while the run ends green.",
    FindingKind.SILENT_SKIP: "A required task can be skipped while the run ends green.",
    FindingKind.NEVER_RUNS: "A task runs in no scenario.",
    FindingKind.NO_INPUT: "A task can run with no result from its parents.",
    FindingKind.RACE: "The order of events decides whether the run ends green.",
    _NOT_PROVED: "A file could not be read, a DAG is undecided, or a search was cut short.",
}
_UNEXPLAINED = "unexplained_false_green"
_RULES_OF_A_SERVER = {_UNEXPLAINED: "A real run ended green over broken work in a way that the proof did not find."}
_MOST_RELATED = 100  # GitHub shows no more


def sarif_log(proofs: Proofs) -> Json:
    results = [result for proved in worst_first(proofs.proved) for result in _results(proved)]
    for each in proofs.problems:
        file, text = each.dag_file or each.file, f"{each.full_headline} {each.remedy}"
        place = file, each.line if file == each.file else None
        identity = file, each.dag_id, each.construct
        results.append(_result(_NOT_PROVED, "error", text, place, identity, known=proofs.baseline.has(each)))
    conditional = [each for each in proofs.proved if status_of(each) == Status.CONDITIONAL]
    notices = [
        {"level": "note", "message": _message(_standing(each)), "locations": [_location(*each.place())]}
        for each in conditional
    ]
    notices += [{"level": "note", "message": _message(passed_over(proofs))}] if proofs.passed_over else []
    assumed = words.rules_of(proofs.proved) + words.assumed_of_all(proofs.proved) * bool(proofs.deployment)
    notices += [{"level": "note", "message": _message(each)} for each in assumed]
    described = _RULES | (_RULES_OF_A_SERVER if proofs.deployment else {})
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in described.items()]
    run = {
        "tool": {"driver": {"name": "Verdag", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": bool(proofs.proved), "toolExecutionNotifications": notices}],
        "results": results,
        "properties": {"summary": counts_of(proofs)},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _results(proved: Proved) -> Iterator[Json]:
    proof = proved.proof
    for cause, earlier in with_repeats(proof.causes):
        yield _of_cause(proved, cause, is_repeat=earlier is not None)
    for finding, allowance in proof.allowed:
        identity, text = (proof.spec.dag_id, "allowed", finding.task_id), f"`{proof.spec.dag_id}`: {story(finding)}"
        result = _result(finding.kind, finding.severity, text, proved.place(finding.task_id), identity)
        yield result | {"suppressions": [{"kind": "external", "justification": allowance.reason}]}
    if not proof.complete:
        yield _result(_NOT_PROVED, "warning", _standing(proved), proved.place(), (proof.spec.dag_id,))
    if isinstance(proved, Deployed):
        yield from _of_history(proved)


def _of_history(proved: Deployed) -> Iterator[Json]:
    dag_id, place = proved.proof.spec.dag_id, proved.place()
    if text := deployed.about_unexplained(proved):
        yield _result(_UNEXPLAINED, "error", f"`{dag_id}`: {text}", place, (dag_id,), not proved.has_new_unexplained)
    if proved.history_unread:
        yield _result(_NOT_PROVED, "warning", f"`{dag_id}`: {proved.history_unread}", place, (dag_id, "runs"))


def _of_cause(proved: Proved, cause: RootCause, *, is_repeat: bool) -> Json:
    lead, dag_id = cause.findings[0], proved.proof.spec.dag_id
    command, count = proved.command(lead.witness.scenario), deployed.count_of(proved, lead)
    lines = [
        f"`{dag_id}`: {cause.headline}.",
        story(lead),
        *([f"`{lead.task_id}`: {deployed.occurrences(lead, count)}."] if count else []),
        *[f"To replay it: {command}"] * bool(command),
        *(f"Repair, proved: {each.summary if is_repeat else proved.in_words(each)}" for each in cause.repairs[:1]),
        *filter(None, [cause.advice]),
        *conditions(proved),
    ]
    place, identity = proved.place(cause.task_id), (dag_id, cause.task_id)
    result = _result(lead.kind, cause.severity, "\n".join(lines), place, identity, known=cause.in_baseline)
    related = [_related(proved, *each) for each in enumerate(cause.findings[:_MOST_RELATED], 1)]
    return result | {"relatedLocations": related}


def _related(proved: Proved, number: int, finding: Finding) -> Json:
    text = f"{finding.kind} ({finding.severity}): {finding.task_id}"
    return {"id": number, "message": _message(text), **_location(*proved.place(finding.task_id))}


def _result(
    rule: str, level: str, text: str, place: tuple[str, int | None], identity: tuple[object, ...], known: bool = False
) -> Json:
    fingerprint = hashlib.sha256(" ".join(map(str, (rule, *identity))).encode(errors="replace")).hexdigest()
    return {
        "ruleId": rule,
        "level": level,
        "message": _message(text),
        "locations": [_location(*place)],
        "partialFingerprints": {"verdag/v1": fingerprint},
        "baselineState": "unchanged" if known else "new",
    }


def _standing(proved: Proved) -> str:
    return " ".join([f"`{proved.proof.spec.dag_id}`: {standing(proved)}.", *conditions(proved)])


def _location(file: str, line: int | None) -> Json:
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(os.fsencode(file))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}


def _message(text: str) -> Json:
    """In SARIF, braces mark a placeholder and `[…](…)` is a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}
