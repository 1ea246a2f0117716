"""Proofs as annotations for a pull request on GitHub."""

from collections.abc import Iterator

from verdag.prover import Severity
from verdag.prover.deployed.result import Deployed
from verdag.prover.prove_path import Proofs
from verdag.reports.proofs.deployed import about_unexplained
from verdag.reports.proofs.summary import worst_first
from verdag.reports.proofs.terminal import cause_lines
from verdag.reports.proofs.words import conditions, standing, with_repeats

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_IN_MESSAGE = "%\r\n"
_IN_PROPERTY = _IN_MESSAGE + ":,"


def annotations(proofs: Proofs) -> Iterator[str]:
    """One for each new cause, the worst first, since GitHub shows only the first ten of a level."""
    for proved in worst_first(proofs.proved):
        dag_id = proved.proof.spec.dag_id
        for cause, earlier in with_repeats(cause for cause in proved.proof.causes if not cause.in_baseline):
            details = (
                line.plain.removeprefix("  ") for line in cause_lines(proved, cause, is_repeat=earlier is not None)
            )
            title = f"{dag_id}: {', '.join(dict.fromkeys(finding.kind for finding in cause.findings))}"
            message = "\n".join([cause.headline, *details, *conditions(proved)])
            yield _annotation(_LEVELS[cause.severity], *proved.place(cause.task_id), title, message)
        if not proved.proof.complete:
            title = f"{dag_id}: {'undecided' if proved.proof.unmodelled else 'incomplete'}"
            yield _annotation("warning", *proved.place(), title, "\n".join([standing(proved), *conditions(proved)]))
        if isinstance(proved, Deployed) and proved.has_new_unexplained:
            yield _annotation("error", *proved.place(), f"{dag_id}: false green", about_unexplained(proved))
        if isinstance(proved, Deployed) and proved.history_unread:
            yield _annotation("warning", *proved.place(), f"{dag_id}: runs unread", proved.history_unread)
    for problem in proofs.new_problems:
        title = f"Not proved: {problem.dag_file or problem.file}"
        yield _annotation("error", problem.file, problem.line, title, f"{problem.message}\n{problem.remedy}")


def _annotation(level: str, file: str, line: int | None, title: str, message: str) -> str:
    def escaped(text: str, special: str) -> str:
        return text.translate({ord(char): f"%{ord(char):02X}" for char in special})

    properties = {"file": file, "line": line, "title": title}
    listed = ",".join(f"{key}={escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{escaped(message, _IN_MESSAGE)}"
