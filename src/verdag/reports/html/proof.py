"""Proofs as a page: each DAG's graph, each finding's scenario coloured on it, and the repairs."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from verdag.core.model.reasons import listing
from verdag.core.model.states import TaskState
from verdag.core.model.wording import counted
from verdag.prover import Finding, RootCause
from verdag.prover.located import Proved
from verdag.prover.properties import FINAL_STATES
from verdag.prover.prove_path import Proofs
from verdag.prover.search import SearchResult
from verdag.reports.html.drawing import drawing_of
from verdag.reports.html.page import render
from verdag.reports.proofs import deployed, words
from verdag.reports.proofs.summary import severity_of, summary, worst_first

_CELLS = 2_000_000  # task states, over all the scenarios of one DAG that can be shown
_LEAST_CELLS = 20_000  # for one of many DAGs


class _Scene(Struct):
    number: int
    label: str
    task_id: str
    story: str
    command: str
    answer: SearchResult


def proof_page(proofs: Proofs) -> str:
    """The worst DAGs come first. Of several DAGs, those that are proved are only listed."""
    proved, is_alone = worst_first(proofs.proved), len(proofs.proved) == 1
    if proofs.deployment:
        return _server_page(proofs, proved)
    drawn = [each for each in proved if each.proof.findings or not each.proof.complete or is_alone]
    return render(
        "proof.html",
        title=proved[0].proof.spec.dag_id if is_alone else "Proofs",
        summary=summary(proofs) if proofs.problems or not is_alone else "",
        dags=list(map(_section, drawn)),
        clean=proved[len(drawn) :],
        problems=proofs.problems,
        words=words,
        deployed=deployed,
    )


def _server_page(proofs: Proofs, proved: Sequence[Proved]) -> str:
    """One row for each DAG. A graph is drawn only when its row is opened, and only where there is a finding."""
    flagged = [each for each in proved if each.proof.findings]
    cells = max(_CELLS // max(len(flagged), 1), _LEAST_CELLS)
    return render(
        "server.html",
        server=proofs.deployment,
        proofs=proofs,
        groups=deployed.by_record(proved),
        sections={each.proof.spec.dag_id: _section(each, cells) for each in flagged},
        listing=listing,
        without_runs=[each for each in proofs.deployed if each.history_unread],
        has_history=any(each.history for each in proofs.deployed),
        severity_of=severity_of,
        counted=counted,
        words=words,
        deployed=deployed,
    )


def _section(proved: Proved, cells: int = _CELLS) -> dict[str, Any]:
    spec, causes = proved.proof.spec, proved.proof.causes
    task_ids = [task.task_id for task in spec.tasks]
    most = max(cells // (len(task_ids) * len(causes) or 1), 1)
    scenes: list[_Scene] = []
    by_cause: list[tuple[RootCause, list[_Scene], int, bool]] = []
    for cause, earlier in words.with_repeats(causes):
        first = len(scenes)
        for finding in cause.findings[:most]:
            scenes += _scenes(proved, finding, len(scenes))
        by_cause.append((cause, scenes[first:], max(len(cause.findings) - most, 0), earlier is not None))
    codes = {state: str(code) for code, state in enumerate(FINAL_STATES)}
    data = [
        {
            "states": "".join(codes[scene.answer.state(task)] for task in task_ids),
            "story": scene.story,
            "command": scene.command,
        }
        for scene in scenes
    ]
    shown: dict[str, TaskState] = {task: scenes[0].answer.state(task) for task in task_ids} if scenes else {}
    data_of_page = {"states": FINAL_STATES, "scenes": data}
    return {"proved": proved, "drawing": drawing_of(spec), "causes": by_cause, "states": shown, "data": data_of_page}


def _scenes(proved: Proved, finding: Finding, number: int) -> list[_Scene]:
    green, red = finding.witness, finding.witness.other
    answers = {" (the green order)": green, " (the red order)": red} if red else {"": green}
    name, story = f"{finding.kind}: {finding.task_id}", words.story(finding)
    count = deployed.count_of(proved, finding)
    where = deployed.how_often(finding, count) if count else proved.where(finding.task_id)
    return [
        _Scene(number + at, f"{name}{which}, {where}", finding.task_id, story, proved.command(answer.scenario), answer)
        for at, (which, answer) in enumerate(answers.items())
    ]
