"""Proofs in the terminal, and as annotations for GitHub."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from verdag.core.model.compiled import Problem
from verdag.core.model.wording import counted, first_of
from verdag.prover import Finding, Proof, RootCause
from verdag.prover.located import Proved
from verdag.prover.proof import ALWAYS_ASSUMED
from verdag.reports.proofs import by_kind, standing, story
from verdag.reports.terminal import one_line

_PLACES = 8  # lines of findings for each kind in a cause
_NAMES = 4


def print_proofs(console: Console, proofs: Sequence[Proved], problems: Sequence[Problem]) -> None:
    for proved in proofs:
        for line in proof_lines(proved, assumptions=len(proofs) == 1 or bool(proved.proof.findings)):
            console.print(line, soft_wrap=True)
    for problem in problems:
        console.print(Text.assemble(("not proved  ", "bold red"), one_line(problem.headline)), soft_wrap=True)
        console.print(f"  {one_line(problem.remedy)}", soft_wrap=True)
    if proofs:
        more = " `--json` lists each DAG's own assumptions." * (len(proofs) > 1)
        console.print(Text(f"\nAssumed of every DAG: {ALWAYS_ASSUMED}{more}", "dim"), soft_wrap=True)
    if len(proofs) + len(problems) > 1:
        console.print(Text(f"\n{summary([each.proof for each in proofs], problems)}", "bold"))


def summary(proofs: Sequence[Proof], problems: Sequence[Problem]) -> str:
    counts = {
        "proved": sum(proof.complete and not proof.findings for proof in proofs),
        "with findings": sum(bool(proof.findings) for proof in proofs),
        "incomplete": sum(not proof.complete for proof in proofs),
    }
    parts = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    unread = f" {counted(len(problems), 'problem')} kept others from being read." if problems else ""
    return f"{counted(len(proofs), 'DAG')}{f': {parts}' if parts else ''}.{unread}"


def proof_lines(proved: Proved, *, assumptions: bool = True) -> Iterator[Text]:
    proof = proved.proof
    colour = "red" if proof.findings else "green" if proof.complete else "yellow"
    yield Text.assemble(
        (proof.spec.dag_id, "bold"), "  ", (standing(proof), colour), (f"  {one_line(proved.where())}", "dim")
    )
    for cause in proof.causes:
        yield Text()
        yield from _cause_lines(proved, cause)
    for reason in dict.fromkeys(allowance.reason for _, allowance in proof.allowed):
        allowed = [finding for finding, allowance in proof.allowed if allowance.reason == reason]
        yield Text(f"  allowed: {_names(allowed)}: {one_line(reason)}", "dim")
    if not proof.complete:
        yield Text("  The search was cut short, so there may be more. Give it longer with --time-limit.", "yellow")
    if proof.causes:
        yield Text()
    if assumptions:
        yield Text(f"  Assumed: {one_line(' '.join(proof.assumptions))}", "dim")
    if proof.causes:
        yield Text()


def annotations(proofs: Sequence[Proved], problems: Sequence[Problem]) -> Iterator[str]:
    """One for each cause, since GitHub shows only the first ten of a step."""
    for proved in proofs:
        dag_id = proved.proof.spec.dag_id
        for cause in proved.proof.causes:
            _, *rest = (line.plain.removeprefix("  ") for line in _cause_lines(proved, cause))
            message = "\n".join([cause.headline, *rest])
            yield _annotation("error", *proved.place(cause.task_id), f"{dag_id}: {', '.join(by_kind(cause))}", message)
        if not proved.proof.complete:
            yield _annotation("warning", *proved.place(), f"{dag_id}: incomplete", standing(proved.proof))
    for problem in problems:
        yield _annotation("error", problem.file, problem.line, "Not proved", f"{problem.message}\n{problem.remedy}")


def _cause_lines(proved: Proved, cause: RootCause) -> Iterator[Text]:
    yield Text.assemble("  ", (one_line(cause.headline), "bold"), (f"  {one_line(proved.where(cause.task_id))}", "dim"))
    for kind, findings in by_kind(cause).items():
        by_place: dict[str, list[Finding]] = {}
        for finding in findings:
            by_place.setdefault(proved.where(finding.task_id), []).append(finding)
        for place, here in list(by_place.items())[:_PLACES]:
            yield Text.assemble("    ", (kind.value, "red"), "  ", _names(here), (f"  {one_line(place)}", "dim"))
        if rest := sum(map(len, list(by_place.values())[_PLACES:])):
            yield Text.assemble("    ", (kind.value, "red"), f"  and {rest:,} more; --json lists them all")
        yield Text(f"    {one_line(story(findings[0]))}")
        for answer in filter(None, [findings[0].witness, findings[0].witness.other]):
            yield Text(f"      {one_line(proved.command(answer.scenario))}", "cyan")
    for number, repair in enumerate(cause.repairs):
        lead, where = ("Or", "") if number else ("Repair, proved:", f" {proved.paste_where}:")
        yield Text.assemble("    ", (lead, "green"), f" {repair.summary}{'.' if where else ':'}{where}")
        yield from map(Text, textwrap.indent(proved.code(repair), " " * 8).split("\n"))
    if cause.advice:
        yield Text(f"    {cause.advice}")


def _names(findings: Sequence[Finding]) -> str:
    return first_of(list(dict.fromkeys(finding.task_id for finding in findings)), _NAMES)


def _annotation(level: str, file: str, line: int | None, title: str, message: str) -> str:
    def escaped(text: str, special: str) -> str:
        return text.translate({ord(char): f"%{ord(char):02X}" for char in special})

    properties = {"file": file, "line": line, "title": title}
    listed = ",".join(f"{key}={escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{escaped(message, _IN_MESSAGE)}"


_IN_MESSAGE = "%\r\n"
_IN_PROPERTY = _IN_MESSAGE + ":,"
