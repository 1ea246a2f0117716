"""Evidence by task, and the wording that all reasons share."""

from collections.abc import Iterable, Sequence

from verdag.model.evidence import Evidence, TaskEvidence
from verdag.model.reasons import NAMED_PARENTS, listing

Rows = dict[str, list[TaskEvidence]]

NAMED_IN_FULL = 12
SENTENCES_OF_A_KIND = 20


def by_task(evidence: Evidence) -> Rows:
    rows: Rows = {}
    for row in evidence.tasks:
        rows.setdefault(row.task_id, []).append(row)
    return rows


def named(names: Sequence[str]) -> str:
    """All of a short list, and the start of a long one."""
    return listing(names, most=NAMED_IN_FULL if len(names) <= NAMED_IN_FULL else NAMED_PARENTS)


def labels(rows: Iterable[TaskEvidence]) -> list[str]:
    return [row.label for row in rows]


def was(subjects: Sequence[object]) -> str:
    return "was" if len(subjects) == 1 else "were"


def capped(sentences: list[str], rest: str) -> list[str]:
    """`rest` says what is left out, with `{}` for how many."""
    left_out = len(sentences) - SENTENCES_OF_A_KIND
    return sentences if left_out <= 1 else [*sentences[:SENTENCES_OF_A_KIND], rest.format(f"{left_out:,}")]
