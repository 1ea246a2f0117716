"""What a proof consists of."""

from enum import StrEnum

from msgspec import Struct

from verdag.core.model.spec import DagSpec
from verdag.core.planner.differences import Unmodelled
from verdag.prover.allowances import Allowance
from verdag.prover.edits import Edit
from verdag.prover.properties import FindingKind, Property
from verdag.prover.search import SearchResult


class Severity(StrEnum):
    ERROR = "error"  # the graph alone shows it
    WARNING = "warning"  # it rests on what a task's own code does
    NOTE = "note"

    @property
    def rank(self) -> int:
        """The worst is 0."""
        return list(Severity).index(self)


class Finding(Struct, frozen=True):
    kind: FindingKind
    task_id: str
    witness: SearchResult  # for `never_runs`, which no one run can show, the usual run
    severity: Severity = Severity.ERROR
    rests_on: str | None = None  # what makes it a warning; it follows "This rests on"
    in_baseline: bool = False

    def fails(self, fail_on: Severity) -> bool:
        return not self.in_baseline and self.severity.rank <= fail_on.rank

    @property
    def property(self) -> Property:
        return Property(self.kind, self.task_id)


class Repair(Struct, frozen=True):
    """A change that was proved to remove a cause's findings and to add none."""

    summary: str
    edits: tuple[Edit, ...]
    spec: DagSpec  # what the DAG then compiles to


class RootCause(Struct):
    """Findings that one change would remove."""

    task_id: str | None  # where the trouble lies; None when it is the DAG as a whole
    headline: str
    findings: list[Finding] = []  # in the order of `urgency`
    repairs: list[Repair] = []  # alternatives, the one that changes least first
    advice: str = ""

    @property
    def severity(self) -> Severity:
        return min((finding.severity for finding in self.findings), key=lambda severity: severity.rank)

    @property
    def in_baseline(self) -> bool:
        return all(finding.in_baseline for finding in self.findings)

    def fails(self, fail_on: Severity) -> bool:
        return any(finding.fails(fail_on) for finding in self.findings)


class Proof(Struct, frozen=True):
    spec: DagSpec
    causes: list[RootCause]  # the worst first
    allowed: list[tuple[Finding, Allowance]]
    undecided: list[tuple[FindingKind, str]]  # what was neither found nor ruled out
    assumptions: list[str]
    unless_skipped: list[str] = []  # tasks whose code was not followed, and whose skip would add a false green
    unmodelled: list[Unmodelled] = []  # where its Airflow may decide otherwise than the planner

    @property
    def complete(self) -> bool:
        return not (self.undecided or self.unmodelled)

    @property
    def findings(self) -> list[Finding]:
        return [finding for cause in self.causes for finding in cause.findings]


def urgency(finding: Finding) -> tuple[bool, int, bool, int]:
    """Lowest for what is new, severe and a false green, and takes the fewest coincidences."""
    scenario = finding.witness.scenario
    events = len(scenario.outcomes) + len(scenario.choices) + len(scenario.expand) + len(scenario.order)
    hides_no_failure = finding.kind != FindingKind.HIDDEN_FAILURE
    return finding.in_baseline, finding.severity.rank, hides_no_failure, events + bool(scenario.logical_date)
