"""What a proof consists of."""

from msgspec import Struct

from verdag.core.model.spec import DagSpec
from verdag.prover.allowances import Allowance
from verdag.prover.edits import Edit
from verdag.prover.properties import FindingKind, Property
from verdag.prover.search import Search, SearchResult


class Finding(Struct, frozen=True):
    kind: FindingKind
    task_id: str
    witness: SearchResult  # for `never_runs`, which no one run can show, the usual run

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
    findings: list[Finding] = []
    repairs: list[Repair] = []  # alternatives, the one that changes least first
    advice: str = ""


class Proof(Struct, frozen=True):
    spec: DagSpec
    causes: list[RootCause]
    allowed: list[tuple[Finding, Allowance]]
    undecided: list[tuple[FindingKind, str]]  # what was neither found nor ruled out
    assumptions: list[str]

    @property
    def complete(self) -> bool:
        return not self.undecided

    @property
    def findings(self) -> list[Finding]:
        return [finding for cause in self.causes for finding in cause.findings]


def findings_of(search: Search) -> list[Finding]:
    found = [Finding(*prop, result) for prop, result in search.results.items() if prop.kind != FindingKind.NEVER_RUNS]
    for kind, task_id in search.impossible:
        if kind == FindingKind.NEVER_RUNS:
            found.append(Finding(kind, task_id, search.usual))
    kinds, rank = list(FindingKind), search.graph.rank
    return sorted(found, key=lambda finding: (kinds.index(finding.kind), rank[finding.task_id]))
