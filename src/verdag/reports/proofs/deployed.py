"""What is said of a server's DAGs beyond their proofs: which have lied already, how often, and when last."""

from collections.abc import Iterable
from datetime import UTC
from enum import StrEnum

from verdag.core.model.reasons import listing
from verdag.core.model.wording import counted
from verdag.prover import Finding, FindingKind
from verdag.prover.deployed.history import Count, SeenRun
from verdag.prover.deployed.result import Deployed, Deployment
from verdag.prover.located import Proved

HAPPENING = {
    FindingKind.HIDDEN_FAILURE: "fails in a green run",
    FindingKind.SILENT_SKIP: "is skipped in a green run",
    FindingKind.NEVER_RUNS: "never runs",
    FindingKind.NO_INPUT: "runs without its input",
    FindingKind.RACE: "is skipped before a failure reaches it",
}


class Record(StrEnum):
    """The groups of a server's DAGs, the worst first."""

    HAS_LIED = "has_lied"
    CAN_LIE = "can_lie"
    UNDECIDED = "undecided"
    ASSUMED = "proved_on_assumptions"


def record_of(proved: Proved) -> Record:
    """One new name makes a new graph. A DAG that lied before that has lied, unless it is proved to lie no more."""
    may_lie = not proved.proof.complete or any(each.kind != FindingKind.NEVER_RUNS for each in proved.proof.findings)
    if false_greens(proved) or (older_false_greens(proved) and may_lie):
        return Record.HAS_LIED
    if proved.proof.findings:
        return Record.CAN_LIE
    return Record.ASSUMED if proved.proof.complete else Record.UNDECIDED


def false_greens(proved: Proved) -> list[SeenRun]:
    return proved.history.false_greens if isinstance(proved, Deployed) and proved.history else []


def older_false_greens(proved: Proved) -> list[SeenRun]:
    return proved.history.older_false_greens if isinstance(proved, Deployed) and proved.history else []


def unexplained(proved: Proved) -> list[SeenRun]:
    return proved.history.unexplained if isinstance(proved, Deployed) and proved.history else []


def count_of(proved: Proved, finding: Finding) -> Count | None:
    return proved.history.counts[finding.property] if isinstance(proved, Deployed) and proved.history else None


def run_url(proved: Proved, run: SeenRun) -> str:
    assert isinstance(proved, Deployed)
    return proved.deployment.run_url(proved.proof.spec.dag_id, run.run_id)


def named(run: SeenRun) -> str:
    return f"`{run.run_id}`" + (f", which ended {run.ended.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if run.ended else "")


def how_often(finding: Finding, count: Count) -> str:
    """Without a full stop, and without its last run."""
    runs, earlier = counted(count.out_of, "run"), f"{counted(count.earlier, 'time')} under an earlier graph"
    if count.earlier:
        return f"happened {earlier}" + f", and in {count.times:,} of {runs} of this one" * bool(count.out_of)
    if not count.out_of:
        return "no recent run to compare it with"
    if finding.kind == FindingKind.NEVER_RUNS:
        return f"it ran in {count.times:,} of {runs}"
    return f"happened in {count.times:,} of {runs}" if count.times else f"not seen in {runs}"


def occurrences(finding: Finding, count: Count) -> str:
    return how_often(finding, count) + (f", last in {named(count.last)}" if count.last else "")


def what_broke(run: SeenRun) -> str:
    return f"{listing(run.failed)} broke" if run.failed else "required work was skipped"


def about_unexplained(proved: Proved) -> str:
    runs = unexplained(proved)
    if not runs:
        return ""
    told = f"{counted(len(runs), 'run')} ended green over broken work"
    told += " in a way that the proof did not find" * proved.proof.complete
    reasons = "An assumption is wrong, a person marked or cleared a task or the run, or the graph has changed since."
    return f"{told}. In the last, {named(runs[0])}, {what_broke(runs[0])}." + f" {reasons}" * proved.proof.complete


def about_history(proved: Proved) -> list[str]:
    """What the counts leave out, in sentences."""
    if not isinstance(proved, Deployed):
        return []
    if not (history := proved.history):
        return [f"Its runs could not be read. {proved.history_unread}"] * bool(proved.history_unread)
    sentences = []
    if history.left_out:
        read = history.runs + history.older_runs
        sentences.append(f"Only the latest {read:,} of its {read + history.left_out:,} recent runs were read.")
    if history.read_in_full < history.runs:
        sentences.append(f"Skips were looked for in {history.read_in_full:,} of {counted(history.runs, 'run')}.")
    if history.older_runs:
        sentences.append(f"Counted apart, for being of an earlier graph: {counted(history.older_runs, 'run')}.")
    if older := history.older_false_greens:
        sentences.append(f"Of those, {len(older):,} ended green over broken work, last {named(older[0])}.")
    return sentences


def title(deployment: Deployment) -> str:
    return f"{f'Airflow {version}' if (version := deployment.airflow_version) else 'Verdag'} at {deployment.url}"


def window(deployment: Deployment) -> str:
    if not (days := deployment.history_days):
        return "No runs were read, so it is not known which DAGs have lied already."
    return f"The runs are those that ended in the last {'day' if days == 1 else f'{days:g} days'}."


def by_record(proved: Iterable[Proved]) -> dict[Record, list[Proved]]:
    groups: dict[Record, list[Proved]] = {record: [] for record in Record}
    for each in proved:
        groups[record_of(each)].append(each)
    return groups
