"""`verdag prove`: every way in which a DAG can go green over failed work."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from verdag.cli.common import (
    ACCEPTED,
    COULD_NOT,
    NOT_ACCEPTED,
    HtmlOption,
    JsonOption,
    PathArgument,
    console,
    print_json,
    write_page,
)
from verdag.core.model.errors import InvalidInput
from verdag.engine.compiler import open_compiler
from verdag.prover.proof import TIME_LIMIT
from verdag.prover.prove_path import prove_path
from verdag.reports import proof_view, proofs
from verdag.reports.terminal import one_line


class ProofFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def prove(
    path: PathArgument,
    dag_id: Annotated[str | None, typer.Option("--dag", metavar="ID", help="Prove only this DAG.")] = None,
    contract: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In place of <dag_id>.contract.json beside the DAG file.")
    ] = None,
    form: Annotated[
        ProofFormat,
        typer.Option("--format", case_sensitive=False, help="`github` adds annotations for a pull request."),
    ] = ProofFormat.TEXT,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For each DAG.")] = TIME_LIMIT,
    html: HtmlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find every way in which a DAG can go green over failed work, without running a task.

    Exits with 0 when every DAG is proved, with 2 when there are findings, and otherwise with 1.
    """
    if not time_limit >= 0:
        raise InvalidInput(f"--time-limit cannot be {time_limit}.", "Give a number of seconds.")
    if as_json and form == ProofFormat.GITHUB:
        raise InvalidInput("--json and --format github would both use standard output.", "Give one of them.")
    proved, problems, unused = prove_path(path, open_compiler, dag_id, contract, time_limit)
    if as_json or form == ProofFormat.JSON:
        print_json({"dags": list(map(proofs.as_json, proved)), "problems": problems})
    else:
        if form == ProofFormat.GITHUB:
            sys.stdout.writelines(f"{line}\n" for line in proof_view.annotations(proved, problems))
        proof_view.print_proofs(console(), proved, problems)
    for each in unused:
        warning = f"warning: pyproject.toml allows {each.kind} for `{each.task}` in `{each.dag}`, and there is none."
        print(one_line(warning), file=sys.stderr)
    if html:
        from verdag.reports.html.proof import proof_page

        write_page(html, proof_page(proved, problems))
    if any(each.proof.findings for each in proved):
        raise typer.Exit(NOT_ACCEPTED)
    raise typer.Exit(ACCEPTED if not problems and all(each.proof.complete for each in proved) else COULD_NOT)
