"""Writes edits into the source of a DAG file."""

from collections.abc import Sequence

from verdag.core.model.spec import DagSpec
from verdag.prover.edits import Edit
from verdag.prover.patching.source_file import CannotPatch


def rewritten(source: bytes, file: str, spec: DagSpec, edits: Sequence[Edit]) -> bytes:
    raise CannotPatch("its tasks are built too indirectly")
