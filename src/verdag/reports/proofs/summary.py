"""What is said of a folder as a whole: the order of its DAGs, and the counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from verdag.core.model.compiled import Problem
from verdag.core.model.wording import counted, first_of
from verdag.prover import Severity
from verdag.prover.findings import urgency
from verdag.prover.located import Proved
from verdag.prover.prove_path import Proofs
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
    by_severity: dict[Severity, int]  # the flagged ones, by their worst finding
    in_baseline: int  # the flagged ones that have no new finding


def counts_of(proofs: Proofs) -> Counts:
    unread = {each.dag_file or each.file for each in proofs.problems}
    statuses = Counter(map(status_of, proofs.proved))
    flagged = [each.proof.findings for each in proofs.proved if each.proof.findings]
    worst = Counter(min(finding.severity.rank for finding in findings) for findings in flagged)
    return Counts(
        read=len({each.file for each in proofs.proved} - unread),
        unread=len(unread),
        proved=statuses[Status.PROVED],
        conditional=statuses[Status.CONDITIONAL],
        flagged=statuses[Status.FLAGGED],
        incomplete=statuses[Status.INCOMPLETE],
        by_severity={severity: worst[severity.rank] for severity in Severity},
        in_baseline=sum(all(finding.in_baseline for finding in findings) for findings in flagged),
    )


def summary(proofs: Proofs) -> str:
    counts = counts_of(proofs)
    details = [f"{count:,} with {severity}s" for severity, count in counts.by_severity.items() if count]
    details += [f"{counts.in_baseline:,} with nothing new"] * bool(counts.in_baseline)
    dags = [
        f"{counts.proved:,} proved",
        *[f"{counts.conditional:,} proved on conditions"] * bool(counts.conditional),
        *[f"{counts.incomplete:,} incomplete"] * bool(counts.incomplete),
        f"{counts.flagged:,} flagged" + f" ({', '.join(details)})" * bool(details),
    ]
    files = f"{counted(counts.read, 'file')} read, {counts.unread:,} unread."
    return f"{files} {counted(len(proofs.proved), 'DAG')}: {', '.join(dags)}."


def passed_over(proofs: Proofs) -> str:
    names = first_of(proofs.passed_over, _MOST_NAMED)
    return f"Not proved, because they gave no DAG or were taken for tests or scripts: {names}."


def worst_first(proved: Iterable[Proved]) -> list[Proved]:
    def badness(each: Proved) -> tuple[object, ...]:
        findings = each.proof.findings
        lead = urgency(findings[0]) if findings else ()
        return list(Status).index(status_of(each)), lead[:3], -len(findings)

    return sorted(proved, key=badness)


def alike(problems: Iterable[Problem]) -> list[list[Problem]]:
    """One line of a shared module can keep many files from being read. The largest group comes first."""
    groups = defaultdict(list)
    for problem in problems:
        groups[problem.headline].append(problem)
    return sorted(groups.values(), key=lambda group: -len(group))
