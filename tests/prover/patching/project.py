"""Proofs whose repairs are given, so that these tests do not depend on which repair the prover prefers."""

from pathlib import Path

from msgspec.structs import replace

from verdag.compilers import graph_reader
from verdag.dagfiles.load import find_dags
from verdag.prover import Repair, RootCause, prove
from verdag.prover.edits import edited, summary_of
from verdag.prover.located import Proved


def read(folder, **options):
    found = find_dags(Path(folder), graph_reader(**options))
    assert not found.problems, found.problems
    return {dag.spec.dag_id: dag for dag in found.dags}


def with_repairs(dag, *causes):
    """Each cause is a list of alternatives, and each of those is a tuple of edits."""
    repairs = {edits: Repair(summary_of(edits), edits, edited(dag.spec, edits)) for each in causes for edits in each}
    made = [RootCause(None, "", repairs=[repairs[edits] for edits in each]) for each in causes]
    proof = replace(prove(dag.spec, time_limit=0), causes=made)
    return Proved(
        proof, str(Path(dag.code.root, dag.code.file)), dag.code.root, dag.compiled.stand_ins, reads_sources=True
    )


def repair_of(proved):
    return proved.proof.causes[0].repairs[0]
