"""`verdag test`."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from verdag.cli import gate_options
from verdag.cli.collect import BUNDLES, BundlesOption
from verdag.cli.common import ACCEPTED, NOT_ACCEPTED, JsonOption, current_user, opened_store, print_json
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.states import RUN_ENDED
from verdag.distribution import require_engine
from verdag.gate.campaigns.junit import junit_xml
from verdag.gate.campaigns.ledger import load_ledger
from verdag.gate.campaigns.runner import Campaign, CaseResult, Start, Subject, starting_on, subjects_of


def test(
    ledger: Annotated[Path, typer.Argument(help="The file of known answers.")],
    out: BundlesOption = BUNDLES,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    wait: Annotated[
        float,
        typer.Option(metavar="SECONDS", callback=gate_options.seconds, help="How long to wait for a run on Airflow."),
    ] = 600,
    airflow_url: gate_options.UrlOption = None,
    airflow_cli: gate_options.CliOption = None,
    timeout: gate_options.TimeoutOption = None,
    json: JsonOption = False,
) -> int:
    """Run each case of a ledger, on Verdag's engine or on Airflow, and keep a bundle of each run.

    Exits with 2 if anything differs from the ledger.
    """
    subjects = subjects_of(load_ledger(ledger), ledger.parent)
    contracts = [ledger.parent / each.dag.contract for each in subjects if each.dag.contract]
    gate_options.check_output(junit, "--junit", [ledger, *contracts, *(each.file for each in subjects)])
    airflow = gate_options.airflow_source(airflow_url, airflow_cli, timeout)
    if airflow is None:
        require_engine("Running a ledger here", "To run it on your Airflow, give --airflow-url or --airflow-cli.")
    starting = nullcontext(starting_on(airflow)) if airflow else _starting_here(subjects, ledger)
    results = []
    with airflow or gate_options.live_source(None, None, timeout) as source, starting as start:
        for result in Campaign(source, start, out, wait if airflow else 0).results(subjects):
            results.append(result)
            if not json:
                _show(result)
    if junit:
        gate_options.write_atomically(junit, junit_xml(ledger.name, results))
    if any(result.bundle and not result.topology_checked for result in results):
        gate_options.warn(["The source did not show the topology, so that was not checked."])
    matching = sum(not result.mismatches for result in results)
    if json:
        print_json({"matches": matching == len(results), "cases": results})
    else:
        print(f"{matching} of {len(results)} cases match the ledger. Their bundles are in {out}.")
    return ACCEPTED if matching == len(results) else NOT_ACCEPTED


@contextmanager
def _starting_here(subjects: list[Subject], ledger: Path) -> Iterator[Start]:
    """One runtime serves all the cases, and every DAG is compiled before the first of them runs."""
    from verdag.dagfiles.found import LoadedDag
    from verdag.dagfiles.load import load_dag
    from verdag.engine.agent import Runtime
    from verdag.engine.local_run import NewLocalRun, run_dag
    from verdag.engine.taskapi import TaskApi

    if any(subject.file is None for subject in subjects):
        raise InvalidInput(f"{ledger} has a DAG without a `file`.", "Add one, or run the ledger on Airflow.")
    stack = AsyncExitStack()
    with opened_store() as store, asyncio.Runner() as loop:
        try:
            runtime = loop.run(stack.enter_async_context(Runtime(store.settings)))
            runtime.plane = TaskApi(store)
            dags: dict[tuple[Path | None, str], LoadedDag] = {
                (each.file, each.dag.dag_id): loop.run(load_dag(each.file, each.dag.dag_id, runtime, keep_warm=True))
                for each in subjects
                if each.file
            }

            def start(subject: Subject, run_id: str, conf: dict[str, Any]) -> None:
                wanted = NewLocalRun(run_id=run_id, conf=conf, contract=subject.contract, user=current_user())
                dag = dags[subject.file, subject.dag.dag_id]
                if loop.run(run_dag(store, runtime, dag, wanted)).state not in RUN_ENDED:
                    raise VerdagError(f"The campaign was stopped during `{run_id}`.", "Run it again.")

            yield start
        finally:
            loop.run(stack.aclose())


def _show(result: CaseResult) -> None:
    word, style = ("mismatch", "bold red") if result.mismatches else ("match", "green")
    subject = f"{result.decision:<6}  {result.dag_id}: {result.case}"
    gate_options.show(
        f"{word:<8}", style, subject, [*result.mismatches, *(result.reasons if result.mismatches else ())]
    )
