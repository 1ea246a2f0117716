"""What a team already knows of, read from an earlier `verdag prove --json`, so that only new findings fail."""

from pathlib import Path

from msgspec import Struct

from verdag.core.model import documents, limits
from verdag.core.model.compiled import Problem
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.prover.findings import Proof, Severity
from verdag.prover.properties import FindingKind, Property

_HOW = "Write it with `verdag prove PATH --json > FILE`, without --baseline."


class _Finding(Struct):
    kind: FindingKind
    task_id: str
    severity: Severity = Severity.ERROR  # the first release had none


class _Dag(Struct):
    dag_id: str
    findings: list[_Finding]


class _Problem(Struct):
    construct: str
    file: str
    dag_file: str | None = None
    dag_id: str | None = None


class _Output(Struct):
    dags: list[_Dag]
    problems: list[_Problem] = []


class Baseline:
    """It holds no lines, so an edit elsewhere in a file does not make a finding new."""

    def __init__(self, path: Path | None = None) -> None:
        output = _read(path) if path else _Output([])
        self._findings = {
            dag.dag_id: {Property(each.kind, each.task_id): each.severity for each in dag.findings}
            for dag in output.dags
        }
        self._problems = set(map(_key, output.problems))

    def findings_of(self, dag_id: str) -> dict[Property, Severity]:
        return self._findings.get(dag_id, {})

    def gone_from(self, proof: Proof) -> set[Property]:
        """While the baseline has these, they could come back unnoticed."""
        known = self.findings_of(proof.spec.dag_id) if proof.complete else {}
        return known.keys() - {finding.property for finding in proof.findings}

    def has(self, problem: Problem) -> bool:
        return _key(problem) in self._problems


def _key(problem: Problem | _Problem) -> tuple[str, str | None, str]:
    return problem.dag_file or problem.file, problem.dag_id, problem.construct


def _read(path: Path) -> _Output:
    if not path.exists():
        raise NotFound(f"The baseline {path} does not exist.", _HOW)
    if not (data := documents.read_file(path, limits.BASELINE_BYTES)).strip():
        raise InvalidInput(f"The baseline {path} is empty. A shell empties a file that output is sent to.", _HOW)
    return documents.convert(documents.parse_json(data, str(path)), _Output, f"The baseline {path}", _HOW)
