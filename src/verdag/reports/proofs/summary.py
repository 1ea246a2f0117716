"""What is said of a folder as a whole: the order of its DAGs, and the counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from verdag.core.model.compiled import Problem
from verdag.core.model.wording import counted, first_of
from verdag.prover import Severity
from verdag.prover.deployed.result import Deployed
from verdag.prover.findings import urgency
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
from verdag.reports.proofs.deployed import Record, by_record, false_greens, older_false_greens
from verdag.reports.proofs.words import Status, status_of

_MOST_NAMED = 10


class Counts(Struct, frozen=True, kw_only=True):
    """The first two count files, and the others DAGs."""

    read: int
    unread: int  # also a file of which one DAG could not be proved
    proved: int
    conditional: int
    flagged: int
    incomplete: int
    undecided: int
    by_severity: dict[Severity, int]  # the flagged ones, by their worst finding
    in_baseline: int  # the flagged ones that have no new finding


def counts_of(proofs: Proofs) -> Counts:
    unread = {each.dag_file or each.file for each in proofs.problems}
    statuses = Counter(map(status_of, proofs.proved))
    flagged = [each for each in proofs.proved if status_of(each) == Status.FLAGGED]
    worst, has_new = Counter(map(severity_of, flagged)), [each for each in flagged if _has_new(each)]
    return Counts(
        read=len({each.file for each in proofs.proved} - unread),
        unread=len(unread),
        proved=statuses[Status.PROVED],
        conditional=statuses[Status.CONDITIONAL],
        flagged=statuses[Status.FLAGGED],
        incomplete=statuses[Status.INCOMPLETE],
        undecided=statuses[Status.UNDECIDED],
        by_severity={severity: worst[severity] for severity in Severity},
        in_baseline=len(flagged) - len(has_new),
    )


def severity_of(flagged: Proved) -> Severity:
    if false_greens(flagged):
        return Severity.ERROR
    return min((cause.severity for cause in flagged.proof.causes), key=lambda severity: severity.rank)


def _has_new(proved: Proved) -> bool:
    has_new_finding = not all(finding.in_baseline for finding in proved.proof.findings)
    return has_new_finding or (isinstance(proved, Deployed) and proved.has_new_unexplained)


def summary(proofs: Proofs) -> str:
    if proofs.deployment:
        return _of_a_server(proofs)
    counts = counts_of(proofs)
    details = [f"{count:,} with {severity}s" for severity, count in counts.by_severity.items() if count]
    details += [f"{counts.in_baseline:,} with nothing new"] * bool(counts.in_baseline)
    dags = [
        f"{counts.proved:,} proved",
        *[f"{counts.conditional:,} proved on conditions"] * bool(counts.conditional),
        *[f"{counts.incomplete:,} incomplete"] * bool(counts.incomplete),
        *[f"{counts.undecided:,} undecided"] * bool(counts.undecided),
        f"{counts.flagged:,} flagged" + f" ({', '.join(details)})" * bool(details),
    ]
    files = f"{counted(counts.read, 'file')} read, {counts.unread:,} unread."
    return f"{files} {counted(len(proofs.proved), 'DAG')}: {', '.join(dags)}."


def _of_a_server(proofs: Proofs) -> str:
    sizes = {record: len(dags) for record, dags in by_record(proofs.proved).items()}
    lied = sizes[Record.HAS_LIED]
    dags = [
        *[f"{lied:,} {'has' if lied == 1 else 'have'} lied already"] * any(each.history for each in proofs.deployed),
        f"{sizes[Record.CAN_LIE]:,} can lie",
        f"{sizes[Record.ASSUMED]:,} proved on assumptions",
        *[f"{sizes[Record.UNDECIDED]:,} undecided"] * bool(sizes[Record.UNDECIDED]),
    ]
    without_runs = sum(bool(each.history_unread) for each in proofs.deployed)
    kinds = Counter(
        "DAG" if each.dag_id else "file" if each.construct == "import" else "list" for each in proofs.problems
    )
    unread = [counted(count, kind) if kind != "list" else "the import errors" for kind, count in kinds.items()]
    unread += [f"the runs of {counted(without_runs, 'DAG')}"] * bool(without_runs)
    return f"{counted(len(proofs.proved), 'DAG')}: {', '.join(dags)}." + f" Unread: {', '.join(unread)}." * bool(unread)


def passed_over(proofs: Proofs) -> str:
    names = first_of(proofs.passed_over, _MOST_NAMED)
    return f"Not proved, because they gave no DAG or were taken for tests or scripts: {names}."


def worst_first(proved: Iterable[Proved]) -> list[Proved]:
    def badness(each: Proved) -> tuple[object, ...]:
        findings = each.proof.findings
        lead = urgency(findings[0]) if findings else ()
        status = list(Status).index(status_of(each))
        return -len(false_greens(each)), status, -len(older_false_greens(each)), lead[:3], -len(findings)

    return sorted(proved, key=badness)


def alike(problems: Iterable[Problem]) -> list[list[Problem]]:
    """One line of a shared module can keep many files from being read. The largest group comes first."""
    groups = defaultdict(list)
    for problem in problems:
        groups[problem.headline].append(problem)
    return sorted(groups.values(), key=lambda group: -len(group))
