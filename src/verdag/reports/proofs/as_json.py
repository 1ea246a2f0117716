"""Proofs as the JSON of `verdag prove --json`, which is also the form of a baseline."""

from collections.abc import Sequence
from typing import Any

from verdag.prover import Finding, RootCause
from verdag.prover.assumptions import ALWAYS_ASSUMED
from verdag.prover.fix import Fixed
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
from verdag.reports.proofs import words
from verdag.reports.proofs.summary import counts_of


def document(proofs: Proofs, fixes: Sequence[Fixed] = ()) -> dict[str, Any]:
    return {
        "dags": list(map(as_json, proofs.proved)),
        "problems": proofs.problems,
        "passed_over": proofs.passed_over,
        "fixes": fixes,
        "summary": counts_of(proofs),
    }


def as_json(proved: Proved) -> dict[str, Any]:
    proof = proved.proof
    return {
        "dag_id": proof.spec.dag_id,
        "file": proved.file,
        "status": words.status_of(proved),
        "message": words.standing(proved),
        "complete": proof.complete,
        "findings": [
            _finding_json(proved, finding) | {"cause": number}
            for number, cause in enumerate(proof.causes)
            for finding in cause.findings
        ],
        "causes": [_cause_json(proved, cause, earlier) for cause, earlier in words.with_repeats(proof.causes)],
        "allowed": [_finding_json(proved, finding) | {"reason": each.reason} for finding, each in proof.allowed],
        "undecided": [{"kind": kind, "task_id": task_id} for kind, task_id in proof.undecided],
        "unless_skipped": [
            {"task_id": task_id, "reason": proof.spec.about_task(task_id).unfollowed}
            for task_id in proof.unless_skipped
        ],
        "stand_ins": proved.stand_ins,
        "assumptions": [ALWAYS_ASSUMED, *proof.assumptions],
    }


def _cause_json(proved: Proved, cause: RootCause, earlier: int | None) -> dict[str, Any]:
    """A program can apply the first repair of every cause, since one that several share has its text only once."""
    repairs: list[dict[str, Any]] = []
    for each in cause.repairs:
        if earlier is not None and not repairs:
            told = {"diff": None, "words": "The repair of an earlier cause removes this one too.", "code": ""}
        else:
            told = {"diff": proved.diff(each), "words": proved.in_words(each), "code": proved.code(each)}
        repairs.append({"summary": each.summary, **told})
    return {
        "task_id": cause.task_id,
        "severity": cause.severity,
        "message": cause.headline,
        "repairs": repairs,
        "same_repair_as": earlier,
        "advice": cause.advice or None,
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
    return {
        "kind": finding.kind,
        "task_id": finding.task_id,
        "severity": finding.severity,
        "rests_on": finding.rests_on,
        "in_baseline": finding.in_baseline,
        "file": file,
        "line": line,
        "witness": witness,
    }
