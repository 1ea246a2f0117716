"""`verdag simulate`: one scenario through the planner, shown as a run would be."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from verdag.cli.common import (
    DagOption,
    HtmlOption,
    JsonOption,
    PathArgument,
    PythonOption,
    StubMissingOption,
    console,
    note_stand_ins,
    print_json,
    write_page,
)
from verdag.compilers import graph_reader
from verdag.core.model.contract import load_contract
from verdag.core.model.dag_bundles import DEFAULT_BUNDLE, BundleVersion
from verdag.core.planner import Graph
from verdag.core.planner.differences import require_modelled
from verdag.dagfiles.load import load_dag_now
from verdag.gate import judged_evidence, verdict_of
from verdag.prover.assumptions import whose_rules
from verdag.prover.prove_path import contract_of
from verdag.prover.simulation.replay import Replay
from verdag.prover.simulation.scenario import parse_scenario
from verdag.reports.explain import Explanation
from verdag.reports.run_view import print_run
from verdag.reports.terminal import one_line


def _repeated(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Scenario (each can be repeated)")


def simulate(
    path: PathArgument,
    dag_id: DagOption = None,
    outcomes: Annotated[
        list[str] | None,
        _repeated("--outcome", "TASK=fail|skip|success", "How a task, or its instance TASK[0], ends if it runs."),
    ] = None,
    choices: Annotated[
        list[str] | None,
        _repeated(
            "--choose",
            "BRANCH=ID,…",
            "What a branch follows. A short circuit is true or false, and an approval Approve or Reject.",
        ),
    ] = None,
    expand: Annotated[
        list[str] | None, _repeated("--expand", "TASK=N", "How many instances a mapped task has; by default 1.")
    ] = None,
    order: Annotated[
        list[str] | None, _repeated("--order", "A,B+C", "A ends, then B and C are seen together, then the rest.")
    ] = None,
    logical_date: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The run's logical date, which skips a task outside its own dates."),
    ] = None,
    contract_file: Annotated[
        Path | None,
        typer.Option("--contract", metavar="FILE", help="In place of <dag_id>.contract.json beside the DAG file."),
    ] = None,
    stub_missing: StubMissingOption = False,
    python: PythonOption = None,
    html: HtmlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play one scenario through the planner, running no task. Exits with 0 however the run ends.

    Unless told otherwise a task succeeds, and tasks end one at a time from the top, with failures last.
    """
    given = load_contract(contract_file) if contract_file else None
    reader = graph_reader(python=python, stub_missing=stub_missing)
    dag = load_dag_now(path, dag_id or (given.dag_id if given else None), reader)
    note_stand_ins(dag.compiled.stand_ins)
    spec, graph, contract = dag.spec, Graph.for_its_airflow(dag.spec), given or contract_of(dag)
    scenario = parse_scenario(graph, outcomes or (), choices or (), expand or (), order or (), logical_date)
    require_modelled(graph, with_dates=scenario.logical_date is not None)
    replay = Replay(graph, scenario)
    run, instances = replay.as_run(), replay.instances
    # A scenario is of no commit, and is taken to be of the one that the contract pins.
    bundle = BundleVersion(DEFAULT_BUNDLE, contract.bundle_version if contract else None)
    verdict = verdict_of(spec, contract, run, instances, bundle)
    if as_json:
        print_json(judged_evidence(spec, contract, run, instances, bundle))
    else:
        print_run(console(), Explanation(spec, instances, graph=graph), run, verdict)
    if rules := whose_rules(spec):
        print(f"note: {one_line(rules)}", file=sys.stderr)
    for name in dict.fromkeys([*scenario.outcomes, *scenario.choices]):
        if not replay.ran(name):
            print(f"note: `{name}` did not run, so what was said of it had no effect.", file=sys.stderr)
    if html:
        from verdag.reports.html import run_page

        write_page(html, run_page(spec, run, instances, verdict))
