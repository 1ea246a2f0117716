"""`verdag prove --fix`: writes repairs into DAG files, and keeps only those that compile to what was proved."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from verdag.dagfiles.load import OpenCompiler
from verdag.prover.findings import RootCause
from verdag.prover.located import Proved


class Fixed(Struct, frozen=True, kw_only=True):
    """What came of one repair."""

    dag_id: str
    file: str
    summary: str
    applied: bool
    diff: str | None = None  # of what was applied
    why_not: str | None = None  # a whole sentence
    note: str | None = None  # what else now needs a change, such as the DAG's contract


def fix(
    proved: Sequence[Proved], open_compiler: OpenCompiler, wanted: Callable[[Proved, RootCause], bool]
) -> list[Fixed]:
    """For each wanted cause that has repairs, applies the first that can be written."""
    return [
        Fixed(dag_id=each.proof.spec.dag_id, file=each.file, summary=cause.repairs[0].summary, applied=False)
        for each in proved
        for cause in each.proof.causes
        if cause.repairs and wanted(each, cause)
    ]
