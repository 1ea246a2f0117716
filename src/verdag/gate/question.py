"""What the gate is asked about one run."""

from typing import NamedTuple

from verdag.core.model.contract import Contract
from verdag.core.model.evidence import TaskEvidence
from verdag.core.model.observation import Observation
from verdag.core.model.states import PASSED, TaskState
from verdag.gate.causes import walk
from verdag.gate.evidence_by_task import Rows, must_not_break, succeeded


class GateQuestion(NamedTuple):
    contract: Contract | None
    seen: Observation
    run_id: str
    rows: Rows
    needs_repair: bool

    def demanded(self) -> set[str]:
        """The tasks of which each must end well."""
        if self.contract is None:
            return must_not_break(self.rows, self.seen.topology)
        return {*self.contract.required_success, *self.contract.not_failed}

    def winners(self) -> list[list[str]]:
        """For each list in `one_of`, the tasks that succeeded."""
        groups = self.contract.one_of if self.contract else ()
        return [[task_id for task_id in group if succeeded(self.rows.get(task_id))] for group in groups]

    def relied_on(self) -> list[TaskEvidence]:
        """The instances whose own work, or own skip, an ACCEPT would rest on."""
        tasks = self.demanded().union(*self.winners())
        rows = self.seen.evidence.tasks
        return [row for row in rows if row.task_id in tasks and row.state in PASSED and not row.marked_by]

    def behind_skips(self) -> set[str]:
        """The demanded tasks that were skipped, and the skipped tasks above them from which that may have spread."""
        skipped = {row.task_id for row in self.seen.evidence.tasks if row.state == TaskState.SKIPPED}
        starts, topology = skipped & self.demanded(), self.seen.topology
        if topology is None:
            return skipped if starts else set()
        return walk(starts, lambda task_id: skipped.intersection(topology.parents(task_id)))

    @property
    def allows_marks(self) -> bool:
        return bool(self.contract and self.contract.allow_marked)
