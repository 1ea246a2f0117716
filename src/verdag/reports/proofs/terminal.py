"""Proofs in the terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from verdag.core.model.compiled import Problem
from verdag.core.model.wording import first_of
from verdag.prover import Finding, RootCause, Severity
from verdag.prover.deployed.result import Deployed
from verdag.prover.fix import Fixed
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
from verdag.reports.proofs import deployed, words
from verdag.reports.proofs.summary import alike, passed_over, summary, worst_first
from verdag.reports.proofs.words import Status, conditions, grouped, standing, status_of, story, with_repeats
from verdag.reports.terminal import one_line, printable

_PLACES = 8  # lines of findings for each kind in a cause
_NAMES = 4
_SEVERITY_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold blue"}
_STATUS_STYLES = {Status.FLAGGED: "red", Status.PROVED: "green"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def report_lines(proofs: Proofs, *, of_folder: bool) -> Iterator[Text]:
    is_alone = len(proofs.proved) == 1
    for proved in worst_first(proofs.proved):
        yield from proof_lines(proved, assumptions=is_alone)
    for group in alike(proofs.problems):
        yield from _problem_lines(group, is_known=all(map(proofs.baseline.has, group)))
    if proofs.proved:
        more = " `--json` lists each DAG's own assumptions." * (not is_alone)
        rules = [] if is_alone and not proofs.deployment else words.rules_of(proofs.proved)
        assumed = " ".join([*rules, *words.assumed_of_all(proofs.proved)])
        yield Text(f"\nAssumed of every DAG: {one_line(assumed)}{more}", "dim")
    if proofs.passed_over:
        yield Text(f"\n{one_line(passed_over(proofs))}", "dim")
    if server := proofs.deployment:
        yield Text(f"\n{one_line(deployed.title(server))}. {deployed.window(server)}")
        yield Text(summary(proofs), "bold")
    elif of_folder or len(proofs.proved) + len(proofs.problems) > 1:
        yield Text(f"\n{summary(proofs)}", "bold")


def proof_lines(proved: Proved, *, assumptions: bool = True) -> Iterator[Text]:
    """What the baseline knows already is only counted, so that what is new stands out."""
    proof, style = proved.proof, _STATUS_STYLES.get(status_of(proved), "yellow")
    yield Text.assemble(
        (proof.spec.dag_id, "bold"), "  ", (standing(proved), style), (f"  {one_line(proved.where())}", "dim")
    )
    if unexplained := deployed.unexplained(proved):
        yield Text.assemble("\n  ", ("error", "bold red"), "  ", one_line(deployed.about_unexplained(proved)))
        yield Text(f"      {deployed.run_url(proved, unexplained[0])}", "cyan")
    causes = [cause for cause in proof.causes if not cause.in_baseline]
    for cause, earlier in with_repeats(causes):
        yield Text()
        yield Text.assemble(
            "  ",
            (cause.severity.value, _SEVERITY_STYLES[cause.severity]),
            (f"  {one_line(cause.headline)}", "bold"),
            (f"  {one_line(proved.where(cause.task_id))}", "dim"),
        )
        yield from cause_lines(proved, cause, is_repeat=earlier is not None)
    yield from [Text()] * bool(causes or unexplained)
    for reason in dict.fromkeys(allowance.reason for _, allowance in proof.allowed):
        allowed = [finding for finding, allowance in proof.allowed if allowance.reason == reason]
        yield Text(f"  allowed: {_names(allowed)}: {one_line(reason)}", "dim")
    if not proof.complete and not proof.unmodelled:
        yield Text("  The search was cut short, so there may be more. Give it longer with --time-limit.", "yellow")
    own = words.own_assumptions(proved) if isinstance(proved, Deployed) else proof.assumptions
    notes = [*conditions(proved), *words.lessons(proved), *[f"Assumed: {' '.join(own)}"] * assumptions]
    yield from (Text(f"  {one_line(note)}", "dim") for note in notes)
    yield from [Text()] * bool((causes or unexplained) and notes and not assumptions)


def cause_lines(proved: Proved, cause: RootCause, *, is_repeat: bool) -> Iterator[Text]:
    """All but its headline."""
    told = set()
    for (kind, severity, in_baseline), findings in grouped(cause).items():
        remark = " (in the baseline)" if in_baseline else f" ({severity})" * (severity != cause.severity)
        label = Text(f"{kind}{remark}", _SEVERITY_STYLES[severity].removeprefix("bold "))
        by_place: dict[str, list[Finding]] = {}
        for finding in findings:
            count = deployed.count_of(proved, finding)
            place = deployed.occurrences(finding, count) if count else proved.where(finding.task_id)
            by_place.setdefault(place, []).append(finding)
        for place, here in list(by_place.items())[:_PLACES]:
            style = "bold" if _last_run(proved, here[0]) else "dim"
            yield Text.assemble("    ", label, "  ", _names(here), (f"  {one_line(place)}", style))
        if rest := sum(map(len, list(by_place.values())[_PLACES:])):
            yield Text.assemble("    ", label, f"  and {rest:,} more; --json lists them all")
        if kind not in told:
            told.add(kind)
            yield Text(f"    {one_line(story(findings[0]))}")
            answers = filter(None, [findings[0].witness, findings[0].witness.other])
            shown = [*(proved.command(answer.scenario) for answer in answers), _last_run(proved, findings[0])]
            yield from (Text(f"      {one_line(each)}", "cyan") for each in shown if each)
    if cause.repairs:
        yield from _repair_lines(proved, cause, is_repeat=is_repeat)
    if cause.advice:
        yield Text(f"    {cause.advice}")


def fix_lines(fixes: Sequence[Fixed]) -> Iterator[Text]:
    for each in fixes:
        lead = ("fixed", "bold green") if each.applied else ("not fixed", "bold yellow")
        yield Text.assemble(lead, f"  {each.dag_id}: {each.summary}", (f"  {one_line(each.file)}", "dim"))
        yield from _diff_lines(each.diff or "")
        yield from (Text(f"  {one_line(sentence)}") for sentence in (each.why_not, each.note) if sentence)
    yield from [Text()] * bool(fixes)


def _last_run(proved: Proved, finding: Finding) -> str:
    """The address of the last real run that shows it, if there is one."""
    count = deployed.count_of(proved, finding)
    return deployed.run_url(proved, count.last) if count and count.last else ""


def _repair_lines(proved: Proved, cause: RootCause, *, is_repeat: bool) -> Iterator[Text]:
    repair, *others = cause.repairs
    if is_repeat:
        yield Text.assemble("    ", ("Repair, proved:", "green"), f" {repair.summary}, as for an earlier cause.")
    elif diff := proved.diff(repair):
        yield Text.assemble("    ", ("Repair, proved:", "green"), f" {repair.summary}. --fix applies it:")
        yield from _diff_lines(diff)
    else:
        yield Text.assemble("    ", ("Repair, proved:", "green"), f" {one_line(proved.in_words(repair))}")
    yield from (Text.assemble("    ", ("Or", "green"), f" {other.summary}.") for other in others)


def _diff_lines(diff: str) -> Iterator[Text]:
    for line in diff.split("\n")[:-1]:
        yield Text(f"        {printable(line.removesuffix(chr(13)))}".rstrip(), _DIFF_STYLES.get(line[:1], ""))


def _problem_lines(group: Sequence[Problem], *, is_known: bool) -> Iterator[Text]:
    first, files = group[0], dict.fromkeys(each.dag_file or each.file for each in group)
    label = Text(f"not proved{' (in the baseline)' * is_known}  ", "bold red")
    if list(files) == [first.file]:
        yield Text.assemble(label, one_line(first.headline))
    else:
        yield from (Text.assemble(label, one_line(file)) for file in files)
        yield Text(f"  {one_line(first.headline)}")
    yield Text(f"  {one_line(first.remedy)}")


def _names(findings: Sequence[Finding]) -> str:
    return first_of(list(dict.fromkeys(finding.task_id for finding in findings)), _NAMES)
