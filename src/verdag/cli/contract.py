"""`verdag contract`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from verdag.cli import gate_options
from verdag.cli.common import (
    ACCEPTED,
    NOT_ACCEPTED,
    DagOption,
    JsonOption,
    PathArgument,
    PythonOption,
    StubMissingOption,
    note_stand_ins,
    print_json,
)
from verdag.compilers import graph_reader
from verdag.core.model.contract import Contract, load_contract
from verdag.core.model.errors import Conflict
from verdag.core.planner import Graph
from verdag.core.planner.differences import summary_of, unmodelled
from verdag.gate.bundle import readable_json
from verdag.gate.diff import compare_contracts
from verdag.gate.evidence_by_task import named
from verdag.prover.contract_draft import draft_contract
from verdag.reports.terminal import one_line

app = typer.Typer(help="Draft and compare contracts.", no_args_is_help=True, add_completion=False)


@app.command()
def init(
    path: PathArgument,
    dag: DagOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here, unless that exists.")] = None,
    stub_missing: StubMissingOption = False,
    python: PythonOption = None,
) -> None:
    """Draft a contract from a DAG and its branches, and print it."""
    from verdag.dagfiles.load import load_dag_now

    if out and os.path.lexists(out):
        raise Conflict(f"{out} exists.", "Draft into another file, and compare the two with `verdag contract diff`.")
    loaded = load_dag_now(path, dag, graph_reader(python=python, stub_missing=stub_missing))
    note_stand_ins(loaded.compiled.stand_ins)
    spec = loaded.spec
    contract = draft_contract(spec)
    if out:
        gate_options.write_atomically(out, readable_json(_spelled_out(contract)))
    else:
        print_json(_spelled_out(contract))
    if skippers := [task_id for task_id in contract.required_success if spec.about_task(task_id).can_skip]:
        note = f"The draft requires {named(skippers)}, which can skip. If a skip is fine, use `not_failed`."
        print(f"note: {note}", file=sys.stderr)
    if unknown := unmodelled(Graph.for_its_airflow(spec)):
        note = f"The DAG is undecided, so check the draft against a healthy run. {summary_of(unknown)}"
        print(f"note: {one_line(note)}", file=sys.stderr)


@app.command()
def diff(
    old: Annotated[Path, typer.Argument(help="The contract in force.")],
    new: Annotated[Path, typer.Argument(help="The one that would replace it.")],
    json: JsonOption = False,
) -> int:
    """Compare two contracts. Exits with 2 if NEW is weaker in any way."""
    changes = compare_contracts(load_contract(old), load_contract(new))
    kinds = [("weaker", "bold red", changes.weaker), ("stricter", "bold green", changes.stricter)]
    if json:
        print_json(changes)
    elif not (changes.weaker or changes.stricter or changes.other):
        print("The two contracts ask the same.")
    else:
        for word, style, sentences in [*kinds, ("changed", "bold", changes.other)]:
            for sentence in sentences:
                gate_options.show(f"{word:<8}", style, sentence, ())
    return NOT_ACCEPTED if changes.weaker else ACCEPTED


def _spelled_out(contract: Contract) -> dict[str, object]:
    """The basic form's keys are written even at their defaults."""
    members = msgspec.to_builtins(contract)
    members |= {"expected_run_state": contract.expected_run_state, "required_success": contract.required_success}
    return {name: members[name] for name in Contract.__struct_fields__ if name in members}
