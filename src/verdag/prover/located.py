"""A proof together with the place of its DAG, so that findings and repairs can point into the user's files."""

import os
import shlex

import msgspec
from msgspec import Struct

from verdag.prover.findings import Proof, Repair
from verdag.prover.simulation.scenario import Scenario


class Proved(Struct, frozen=True):
    """A proof, and where its DAG is."""

    proof: Proof
    file: str  # as the user would type it
    folder: str = ""  # the same for the folder that the spec's own file names start from

    def command(self, scenario: Scenario) -> str:
        return shlex.join(["verdag", "simulate", self.file, "--dag", self.proof.spec.dag_id, *scenario.flags()])

    def place(self, task_id: str | None = None) -> tuple[str, int | None]:
        """The file and line of a task or, failing that, of the DAG."""
        spec = self.proof.spec
        about = spec.about_task(task_id) if task_id and spec.about_task(task_id).file else spec.about
        if about.file is None or (self.file.lower().endswith(".json") and not os.path.exists(self._path(about.file))):  # noqa: PTH110 (never raises)
            return self.file, None
        return self._path(about.file), about.line

    def where(self, task_id: str | None = None) -> str:
        file, line = self.place(task_id)
        return f"{file}:{line}" if line else file

    @property
    def paste_where(self) -> str:
        if self._is_hand_written:
            return "In the spec, add these tasks or replace those with the same id"
        return "Paste at the end of the DAG's `with` block or `@dag` function"

    def code(self, repair: Repair) -> str:
        if not self._is_hand_written:
            return f"# {repair.summary}"
        before = {task.task_id: task for task in self.proof.spec.tasks}
        changed = [msgspec.json.encode(task).decode() for task in repair.spec.tasks if task != before.get(task.task_id)]
        return ",\n".join(changed) or '(none, but set "fail_fast" to false)'

    @property
    def _is_hand_written(self) -> bool:
        spec = self.proof.spec
        return self.file.lower().endswith(".json") and all(task.type != "airflow" for task in spec.tasks)

    def _path(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.folder, file))  # noqa: PTH118 (normpath takes text)
