"""Writes edits into the source of a DAG file."""

import tokenize
from collections.abc import Sequence
from pathlib import Path

from verdag.core.model.spec import DagSpec
from verdag.prover.edits import Edit, NewLeaf, NewRule, NoFailFast
from verdag.prover.patching import new_arguments
from verdag.prover.patching.dag_block import definition_of, holds
from verdag.prover.patching.neighbours import Neighbours
from verdag.prover.patching.new_leaves import Leaves
from verdag.prover.patching.plan import Change
from verdag.prover.patching.source_file import CannotPatch
from verdag.prover.patching.style import Style
from verdag.prover.patching.syntax import Syntax
from verdag.prover.patching.task_calls import call_of, variable_of


def rewritten(source: bytes, folder: Path, file: str, spec: DagSpec, edits: Sequence[Edit]) -> bytes:
    """`source` is what `spec` was compiled from, and `file` its name in the spec. Raises `CannotPatch`."""
    syntax = Syntax(source, Neighbours(folder, file))
    try:
        style = Style(syntax, source)
    except (tokenize.TokenError, SyntaxError):
        raise CannotPatch("its formatting could not be kept") from None
    definition = definition_of(syntax, spec, file)
    changes: list[Change] = []
    for edit in edits:
        if isinstance(edit, NewRule):
            changes.append(new_arguments.with_rule(syntax, style, spec, file, edit))
        elif isinstance(edit, NoFailFast):
            changes.append(new_arguments.without_fail_fast(syntax, spec, definition))
    if leaves := [edit for edit in edits if isinstance(edit, NewLeaf)]:
        changes += Leaves(syntax, style, spec, file, definition).changes(leaves)

    from verdag.prover.patching.changes import changed  # libcst is slow to import

    return changed(source, changes)


def dag_in_its_block(source: bytes, folder: Path, file: str, spec: DagSpec) -> str | None:
    """An expression for the DAG at the end of its `with` block or `@dag` function."""
    syntax = Syntax(source, Neighbours(folder, file))
    definition = definition_of(syntax, spec, file)
    last = definition.block.body[-1] if definition.block else syntax.tree.body[-1]
    if definition.variable and holds(syntax, definition.variable, last):
        return definition.variable.id
    for task in spec.tasks:
        if (made := call_of(syntax, spec, file, task.task_id)) and (name := variable_of(syntax, made, last)):
            return f"{name}.operator.dag" if made.is_decorated else f"{name}.dag"
    return None
