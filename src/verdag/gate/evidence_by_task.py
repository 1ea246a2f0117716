"""Evidence by task, and the wording that all reasons share."""

from collections.abc import Iterable, Sequence

from verdag.core.model.evidence import Evidence, TaskEvidence
from verdag.core.model.reasons import NAMED_PARENTS, listing
from verdag.core.model.states import TaskState
from verdag.core.model.topology import Topology

Rows = dict[str, list[TaskEvidence]]

# How many tasks a sentence names, and how many sentences of one kind there are.
IN_FULL = 300
IN_BRIEF = 20


def by_task(evidence: Evidence) -> Rows:
    rows: Rows = {}
    for row in evidence.tasks:
        rows.setdefault(row.task_id, []).append(row)
    return rows


def succeeded(rows: list[TaskEvidence] | None) -> bool:
    return bool(rows) and all(row.state == TaskState.SUCCESS for row in rows or ())


def must_not_break(rows: Rows, topology: Topology | None) -> set[str]:
    """What counts where no contract says otherwise: every task but the teardowns that may fail."""
    shapes = topology.tasks if topology else {}
    return {task_id for task_id in rows if not (task_id in shapes and shapes[task_id].may_fail)}


def named(names: Sequence[str], most: int = IN_FULL) -> str:
    """All of a short list, and the start of a long one."""
    return listing(names, most=most if len(names) <= most else NAMED_PARENTS)


def labels(rows: Iterable[TaskEvidence]) -> list[str]:
    return [row.label for row in rows]


def was(subjects: Sequence[object]) -> str:
    return "was" if len(subjects) == 1 else "were"


def them(objects: Sequence[object]) -> str:
    return "it" if len(objects) == 1 else "them"


def capped(sentences: list[str], rest: str, most: int = IN_FULL) -> list[str]:
    """`rest` says what is left out, with `{}` for how many."""
    left_out = len(sentences) - most
    return sentences if left_out <= 1 else [*sentences[:most], rest.format(f"{left_out:,}")]
