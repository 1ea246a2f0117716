"""A proof together with the place of its DAG, so that findings and repairs can point into the user's files."""

import contextlib
import os
import shlex
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from verdag.core.model.compiled import StandIn
from verdag.prover.edits import Edit, NewLeaf
from verdag.prover.findings import Proof, Repair
from verdag.prover.patching import paste, words
from verdag.prover.patching.neighbours import Neighbours
from verdag.prover.patching.rewrite import dag_in_its_block, rewritten
from verdag.prover.patching.source_file import CannotPatch, read_compiled, unified_diff
from verdag.prover.patching.syntax import Syntax
from verdag.prover.patching.written_ids import written_ids
from verdag.prover.simulation.scenario import Scenario


class Proved(Struct, frozen=True, dict=True):
    """A proof, and where its DAG is."""

    proof: Proof
    file: str  # as the user would type it
    folder: str = ""  # the same for the folder that the spec's own file names start from
    stand_ins: tuple[StandIn, ...] = ()
    stub_missing: bool = False
    python: str | None = None
    # Set `reads_sources` where `file` and `folder` are paths on this machine. Without it there are no diffs: a server
    # has only a file's name, which must not be looked up in its working directory.
    reads_sources: bool = False

    def command(self, scenario: Scenario) -> str:
        flags = [*scenario.flags(), *["--stub-missing"] * self.stub_missing]
        flags += ["--python", self.python] if self.python else []
        return shlex.join(["verdag", "simulate", self.file, "--dag", self.proof.spec.dag_id, *flags])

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

    def diff(self, repair: Repair) -> str | None:
        """For `git apply` or `patch -p1` in the working directory. None unless it is sure to give the proved spec."""
        try:
            source = self.source()
            after = rewritten(source, Path(self.folder), self.name_in_spec, self.proof.spec, repair.edits)
        except CannotPatch:
            return None
        return unified_diff(Path(self.file), source, after)

    def in_words(self, repair: Repair) -> str:
        return " ".join(map(self._in_words, repair.edits))

    def code(self, repair: Repair) -> str:
        """What to paste at the end of the DAG's `with` block or `@dag` function, or into a hand-written spec."""
        if self._is_hand_written:
            return paste.as_json(self.proof.spec, repair.spec)
        if any(map(self._computed_parents, repair.edits)):
            return "\n".join(paste.as_comment(self.in_words(repair)))
        source, dag = b"", None
        with contextlib.suppress(CannotPatch):
            source = self.source()
            if not all(isinstance(edit, NewLeaf) for edit in repair.edits):
                dag = dag_in_its_block(source, Path(self.folder), self.name_in_spec, self.proof.spec)
        return paste.as_python(self.proof.spec, repair.edits, self._in_words, source.decode(errors="replace"), dag)

    def source(self) -> bytes:
        """The DAG's file as it was compiled. Raises `CannotPatch`."""
        if not self.reads_sources:
            raise CannotPatch("its source is not at hand")
        return read_compiled(Path(self.file), self.proof.spec)

    @property
    def name_in_spec(self) -> str:
        return os.path.relpath(self.file, self.folder or ".")

    def _in_words(self, edit: Edit) -> str:
        if self._is_hand_written:
            return words.for_json(self.file, edit)
        return words.for_python(self.proof.spec, edit, self.where, self._computed_parents(edit))

    def _computed_parents(self, edit: Edit) -> list[str]:
        return [each for each in edit.parents if each in self._computed_ids] if isinstance(edit, NewLeaf) else []

    @cached_property
    def _computed_ids(self) -> set[str]:
        try:
            syntax = Syntax(self.source(), Neighbours(Path(self.folder), self.name_in_spec))
        except CannotPatch:
            return set()
        return {task.task_id for task in self.proof.spec.tasks} - written_ids(syntax, self.proof.spec)

    @property
    def _is_hand_written(self) -> bool:
        spec = self.proof.spec
        return self.file.lower().endswith(".json") and all(task.type != "airflow" for task in spec.tasks)

    def _path(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.folder, file))  # noqa: PTH118 (normpath takes text)
