"""Proofs as the JSON of `verdag prove --json`, which is also the form of a baseline."""

from collections.abc import Sequence
from typing import Any

import msgspec

from verdag.prover import Finding, RootCause
from verdag.prover.deployed.history import SeenRun
from verdag.prover.deployed.result import Deployed
from verdag.prover.fix import Fixed
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
from verdag.reports.proofs import deployed, words
from verdag.reports.proofs.summary import counts_of


def document(proofs: Proofs, fixes: Sequence[Fixed] = ()) -> dict[str, Any]:
    return {
        "dags": list(map(as_json, proofs.proved)),
        "problems": proofs.problems,
        "passed_over": proofs.passed_over,
        "fixes": fixes,
        "summary": counts_of(proofs),
        **({"server": _server_json(proofs)} if proofs.deployment else {}),
    }


def _server_json(proofs: Proofs) -> dict[str, Any]:
    records = {record.value: len(dags) for record, dags in deployed.by_record(proofs.proved).items()}
    return {**msgspec.to_builtins(proofs.deployment), "records": records}


def as_json(proved: Proved) -> dict[str, Any]:
    proof, guessed = proved.proof, proved.guessed if isinstance(proved, Deployed) else ()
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
        "assumptions": [*words.assumed_of_all([proved]), *proof.assumptions, *guessed],
        "airflow_version": proof.spec.about.airflow_version,
        "unmodelled": proof.unmodelled,
        **(_deployed_json(proved) if isinstance(proved, Deployed) else {}),
    }


def _deployed_json(proved: Deployed) -> dict[str, Any]:
    history = proved.history and {
        "runs": proved.history.runs,
        "older_runs": proved.history.older_runs,
        "left_out": proved.history.left_out,
        **{
            name: [_run_json(proved, run) for run in getattr(proved.history, name)]
            for name in ("false_greens", "unexplained", "older_false_greens")
        },
        "learned": proved.seen,
    }
    return {
        "record": deployed.record_of(proved),
        "is_paused": proved.is_paused,
        "guesses": proved.guessed,
        "history": history,
        "history_unread": proved.history_unread,
    }


def _run_json(proved: Proved, run: SeenRun) -> dict[str, Any]:
    return {"run_id": run.run_id, "ended": run.ended, "failed": run.failed, "url": deployed.run_url(proved, run)}


def _count_json(proved: Proved, finding: Finding) -> dict[str, Any] | None:
    if not (count := deployed.count_of(proved, finding)):
        return None
    return {
        "times": count.times,
        "out_of": count.out_of,
        "older_times": count.earlier,
        "last": count.last and _run_json(proved, count.last),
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
        "command": proved.command(scenario) or None,
    }
    if scenario.logical_date:
        witness["logical_date"] = scenario.logical_date.isoformat()
    if other:
        witness |= {"red_order": other.scenario.order, "red_command": proved.command(other.scenario) or None}
    return {
        "kind": finding.kind,
        "task_id": finding.task_id,
        "severity": finding.severity,
        "rests_on": finding.rests_on,
        "in_baseline": finding.in_baseline,
        "file": file,
        "line": line,
        "witness": witness,
        **({"happened": _count_json(proved, finding)} if isinstance(proved, Deployed) else {}),
    }
