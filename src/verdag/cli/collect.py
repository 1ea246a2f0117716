"""`verdag collect`."""

from pathlib import Path
from typing import Annotated

import typer

from verdag.cli import gate_options
from verdag.cli.common import ACCEPTED, NOT_ACCEPTED
from verdag.core.model.contract import load_contract
from verdag.core.model.errors import InvalidInput
from verdag.gate.bundle import free_place, write_bundle
from verdag.gate.sources.choosing import chosen_run
from verdag.gate.sources.files import FileSource, bundle_at
from verdag.gate.sources.replies import Unreadable
from verdag.gate.sources.source import read
from verdag.reports.terminal import one_line

BundlesOption = Annotated[Path, typer.Option("--out", metavar="FOLDER", help="The folder that holds bundles.")]
BUNDLES = Path("evidence")


def collect(
    run_id: gate_options.RunIdOption = None,
    logical_date: gate_options.LogicalDateOption = None,
    dag: Annotated[str | None, typer.Option(metavar="ID", help="The DAG, if no contract names it.")] = None,
    manifest: Annotated[
        Path | None, typer.Option("--manifest", "--contract", metavar="FILE", help="The contract, for its hash.")
    ] = None,
    out: BundlesOption = BUNDLES,
    evidence: gate_options.EvidenceOption = None,
    airflow_url: gate_options.UrlOption = None,
    airflow_cli: gate_options.CliOption = None,
    timeout: gate_options.TimeoutOption = None,
    wait: gate_options.WaitOption = 0,
) -> int:
    """Write a run's evidence as a read-only bundle, and print its path.

    Exits with 2 if the evidence is not complete, and with 1, writing nothing, if the run cannot be read.
    """
    gate_options.one_source_at_most(evidence, airflow_url, airflow_cli)
    wanted = gate_options.wanted_run(run_id, logical_date)
    contract = load_contract(manifest) if manifest else None
    if (dag_id := dag or (contract.dag_id if contract else None)) is None:
        raise InvalidInput("No DAG was named.", "Give --dag or --manifest.")
    if contract and contract.dag_id != dag_id:
        raise InvalidInput(f"{manifest} is for `{contract.dag_id}`, not `{dag_id}`.", "Leave out --dag.")
    if evidence and bundle_at(evidence):
        raise InvalidInput(f"{evidence} is a bundle already.", "Copy it as it is.")

    with (
        FileSource(evidence)
        if evidence
        else gate_options.live_source(airflow_url, airflow_cli, timeout, wait) as source
    ):
        run_id, wait = chosen_run(source, dag_id, wanted, wait)
        free_place(out, dag_id, run_id)
        reading = read(source, dag_id, run_id, wait)
        seen = reading.seen
        if seen.problems and not seen.evidence.tasks:
            raise Unreadable(one_line(seen.problems[0]), "No bundle was written.")
        if (seen.evidence.dag_id, seen.evidence.run_id) != (dag_id, run_id):
            raise InvalidInput(f"{source.address} is not of `{run_id}` of `{dag_id}`.", "Check both ids.")
        print(write_bundle(out, source, reading, contract or source.contract(dag_id, run_id)))
    gate_options.warn([*seen.warnings, *seen.problems])
    if seen.evidence.complete is not True:
        gate_options.warn([f"The evidence is not complete. The run's state is `{seen.evidence.run_state}`."])
        return NOT_ACCEPTED
    return ACCEPTED
