"""Evidence, what a source says of one run, and the verdict on it.

The types take whatever was reported, such as a state that we do not know: judging it is the gate's job.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from verdag.core.model import documents
from verdag.core.model.hitl import Answer
from verdag.core.model.instances import InstanceKey
from verdag.core.model.reasons import label
from verdag.core.model.revisions import Revision
from verdag.core.model.states import TaskState
from verdag.core.model.topology import Topology

REVISION_KEY = "graph_revision"  # in a run's conf


class Decision(StrEnum):
    ACCEPT = "ACCEPT"
    REPAIR = "REPAIR"
    HOLD = "HOLD"
    REVERT = "REVERT"


class Verdict(Struct, frozen=True):
    decision: Decision
    reasons: list[str] = []

    @property
    def accepted(self) -> bool:
        return self.decision == Decision.ACCEPT


class TaskEvidence(Struct, frozen=True, kw_only=True, gc=False):
    task_id: str
    map_index: int = -1
    state: str | None = None
    try_number: int | float | str | None = None
    start_date: str | None = None
    end_date: str | None = None
    reason: str | None = None
    marked_by: str | UnsetType = UNSET  # present only when the state is a person's mark
    marked_at: str | UnsetType = UNSET
    ran_on: tuple[Revision, ...] | UnsetType = UNSET  # present only when that may not be the run's own revision
    bundle_version_unknown: bool | UnsetType = UNSET  # it ran before a clear that may have moved the run
    outdated_by: tuple[str, ...] | UnsetType = UNSET  # the tasks on whose earlier try its state rests
    timed_out: bool | UnsetType = UNSET  # it was skipped because the run timed out
    answers: tuple[Answer, ...] | UnsetType = UNSET  # those that its latest try got to its requests for input

    @property
    def key(self) -> InstanceKey:
        return self.task_id, self.map_index

    @property
    def label(self) -> str:
        return label(self.task_id, self.map_index)


class Evidence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    dag_id: str | None = None
    run_id: str | None = None
    graph_revision: str | None = None
    revision_tags: list[str] | None = None  # only when the DAG has several
    source_sha256: str | None = None
    bundle_name: str | None = None  # these two only for a DAG bundle that has versions
    bundle_version: str | None = None
    conf: dict[str, Any] | None = None  # only its `graph_revision`: the rest may be private
    run_state: str | None = None
    marked_by: str | None = None  # when the run's state is a person's mark
    marked_at: str | None = None
    complete: Any = None  # the run has ended and all of it was read; only `true` counts
    tasks: list[TaskEvidence]
    map_lengths: dict[str, int] | None = None
    decision: str | None = None  # as its writer judged it; the gate never reads these two
    reasons: list[str] | None = None


def parse_evidence(data: bytes, source: str) -> Evidence:
    remedy = "Evidence has the form that `verdag run --json` prints."
    return documents.convert(documents.parse_json(data, source), Evidence, source, remedy)


def revision_in(conf: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """The part of a run's conf that belongs in its evidence."""
    return {REVISION_KEY: conf[REVISION_KEY]} if conf and conf.get(REVISION_KEY) is not None else None


def claimed_revision(conf: Mapping[str, Any] | None) -> str | None:
    claim = revision_in(conf)
    return str(claim[REVISION_KEY]) if claim else None


def map_lengths(
    rows: Iterable[TaskEvidence], topology: Topology | None, at_least: Mapping[str, int]
) -> dict[str, int] | None:
    """The lengths that a whole listing of a run's instances shows.

    The rows cannot show that the last of them was deleted. `at_least` is what another witness says.
    """
    lengths: dict[str, int] = {}
    for row in rows:
        if row.map_index >= 0:
            lengths[row.task_id] = max(lengths.get(row.task_id, at_least.get(row.task_id, 0)), row.map_index + 1)
        elif row.state == TaskState.SKIPPED and topology:
            shape = topology.tasks.get(row.task_id)
            if shape and shape.mapped:  # an empty expansion is one skipped row at -1
                lengths.setdefault(row.task_id, 0)
    return lengths or None


def timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
