"""`verdag prove`: every way in which a DAG can go green over failed work."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import replace
from rich.text import Text

from verdag.cli import gate_options
from verdag.cli.common import (
    ACCEPTED,
    COULD_NOT,
    NOT_ACCEPTED,
    HtmlOption,
    JsonOption,
    PythonOption,
    StubMissingOption,
    console,
    print_json,
    write_page,
)
from verdag.cli.progress import showing_progress
from verdag.compilers import graph_reader
from verdag.core.model.compiled import Problem
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.wording import counted
from verdag.dagfiles.found import error_for
from verdag.prover import Severity
from verdag.prover.baseline import Baseline
from verdag.prover.deployed.prove_server import HISTORY_DAYS, ServerRequest, prove_server
from verdag.prover.deployed.server import Server
from verdag.prover.fix import Fixed, fix
from verdag.prover.proof import TIME_LIMIT
from verdag.prover.prove_path import Proofs, Request, prove_path
from verdag.reports.proofs import as_json, github, sarif, terminal
from verdag.reports.terminal import one_line
from verdag.settings import REST_TIMEOUT, load_settings

_FIX_ROUNDS = 4  # work that a repair brings to life may have findings of its own
_MOST_DAYS = 36_500


class ProofFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


def _server_option(metavar: str, description: str, **more: Any) -> object:
    return typer.Option(metavar=metavar, help=description, rich_help_panel="A server, in place of PATH", **more)


def prove(
    path: Annotated[
        Path | None, typer.Argument(help="A DAG file, a folder of them, or a dag.json. Or else give --airflow-url.")
    ] = None,
    dag_id: Annotated[str | None, typer.Option("--dag", metavar="ID", help="Prove only this DAG.")] = None,
    stub_missing: StubMissingOption = False,
    python: PythonOption = None,
    contract: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In place of <dag_id>.contract.json beside the DAG file.")
    ] = None,
    fail_on: Annotated[
        Severity, typer.Option(case_sensitive=False, help="The lowest severity that gives exit code 2.")
    ] = Severity.NOTE,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier --json output. What it has does not fail.")
    ] = None,
    apply: Annotated[bool, typer.Option("--fix", help="Repair what would fail the command, and prove again.")] = False,
    form: Annotated[
        ProofFormat,
        typer.Option("--format", case_sensitive=False, help="`github` adds annotations for a pull request."),
    ] = ProofFormat.TEXT,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For each DAG.")] = TIME_LIMIT,
    html: HtmlOption = None,
    json: JsonOption = False,
    airflow_url: Annotated[
        str | None,
        _server_option("URL", "Prove every DAG that is deployed there. The login is as for `verdag gate`."),
    ] = None,
    history_days: Annotated[
        float | None, _server_option("DAYS", f"Read the runs of so many days ({HISTORY_DAYS:g}). With 0, read none.")
    ] = None,
    specs: Annotated[
        Path | None, _server_option("FOLDER", "Save each graph there, and give a `simulate` command for each finding.")
    ] = None,
    timeout: Annotated[
        float | None,
        _server_option("SECONDS", f"For each request ({REST_TIMEOUT:g}).", callback=gate_options.seconds),
    ] = None,
) -> int:
    """Find every way in which a DAG can go green over failed work, without running a task.

    Exits with 2 when there are findings, with 1 when a DAG could not be proved, and otherwise with 0.
    """
    if json and form in (ProofFormat.GITHUB, ProofFormat.SARIF):
        raise InvalidInput(f"--json and --format {form} would both use standard output.", "Give one of them.")
    form = ProofFormat.JSON if json else form
    try:
        if not time_limit >= 0:
            raise InvalidInput(f"--time-limit cannot be {time_limit}.", "Give a number of seconds.")
        if airflow_url is not None:
            of_files = {"PATH": path, "--fix": apply, "--python": python, "--stub-missing": stub_missing}
            _refuse(of_files, "is for files, and --airflow-url reads none", "Give one of them.")
            days = HISTORY_DAYS if history_days is None else history_days
            asked = ServerRequest(
                dag_id=dag_id,
                contract=contract,
                baseline=baseline,
                history_days=days,
                specs=specs,
                time_limit=time_limit,
            )
            gate_options.check_output(html, "--html", [contract, baseline])
            proofs, fixes = _proved_on(airflow_url, timeout, asked), list[Fixed]()
        elif path is None:
            raise InvalidInput("There is nothing to prove.", "Give a PATH, or a server with --airflow-url.")
        else:
            of_a_server = {"--history-days": history_days, "--specs": specs, "--timeout": timeout}
            _refuse(of_a_server, "is for a server", "Leave it out, or give --airflow-url in place of PATH.")
            request = Request(
                path=path,
                dag_id=dag_id,
                contract=contract,
                baseline=Baseline(baseline),
                stub_missing=stub_missing,
                python=python,
                time_limit=time_limit,
            )
            proofs, fixes = _proved(request, fail_on if apply else None)
    except VerdagError as error:
        if form in (ProofFormat.JSON, ProofFormat.SARIF):  # a program reads these, and needs an answer in its format
            problem = Problem(construct="command", message=error.message, remedy=error.remedy, file=str(path or "."))
            _print(Proofs([], [problem]), [], form, of_many=False)
        raise
    of_many = path is None or path.is_dir()
    _print(proofs, fixes, form, of_many=of_many)
    if not proofs.proved and not of_many:
        raise error_for(proofs.problems)
    gate_options.warn(_warnings(proofs))
    if html:
        from verdag.reports.html.proof import proof_page

        write_page(html, proof_page(proofs))
        if proofs.deployment:
            print(f"The report is in {one_line(str(html))}.", file=sys.stderr)
    if proofs.fails(fail_on):
        return NOT_ACCEPTED
    return ACCEPTED if proofs.complete else COULD_NOT


def _refuse(flags: Mapping[str, object], why: str, remedy: str) -> None:
    for name in (name for name, value in flags.items() if value is not None and value is not False):
        raise InvalidInput(f"{name} {why}.", remedy)


def _proved_on(url: str, timeout: float | None, request: ServerRequest) -> Proofs:
    from verdag.gate.sources.rest_client import RestClient

    if not 0 <= request.history_days <= _MOST_DAYS:
        raise InvalidInput(f"--history-days cannot be {request.history_days:g}.", f"Give 0 to {_MOST_DAYS:,} days.")
    client = RestClient(url, load_settings(), timeout or REST_TIMEOUT)
    with closing(client), showing_progress() as show:
        return prove_server(request, Server(client), show)


def _proved(request: Request, fix_from: Severity | None) -> tuple[Proofs, list[Fixed]]:
    reader = graph_reader(python=request.python, stub_missing=request.stub_missing)
    applied, refused = list[Fixed](), list[Fixed]()
    with showing_progress() as show:
        proofs = prove_path(request, reader, show)
        for _ in range(_FIX_ROUNDS if fix_from else 0):
            tried = fix(proofs.proved, reader, lambda _, cause: cause.fails(fix_from or Severity.NOTE))
            edited = {each.file for each in tried if each.applied}  # an earlier note on these has stale hashes
            applied = [replace(each, note=None) if each.file in edited else each for each in applied]
            applied += [each for each in tried if each.applied]
            refused = [each for each in tried if not each.applied]
            if len(refused) == len(tried):
                break
            proofs = prove_path(request, reader, show)
    return proofs, applied + refused


def _print(proofs: Proofs, fixes: Sequence[Fixed], form: ProofFormat, *, of_many: bool) -> None:
    if form == ProofFormat.JSON:
        print_json(as_json.document(proofs, fixes))
    elif form == ProofFormat.SARIF:
        _show(terminal.fix_lines(fixes), stderr=True)
        print_json(sarif.sarif_log(proofs))
    else:
        if form == ProofFormat.GITHUB:
            sys.stdout.writelines(f"{line}\n" for line in github.annotations(proofs))
        if proofs.proved or of_many:  # one file that cannot be read is an error, with its traceback
            _show([*terminal.fix_lines(fixes), *terminal.report_lines(proofs, of_folder=of_many)])


def _show(lines: Iterable[Text], *, stderr: bool = False) -> None:
    shown = console(stderr=stderr)
    for line in lines:
        shown.print(line, soft_wrap=True)


def _warnings(proofs: Proofs) -> Iterable[str]:
    for each in proofs.unused:
        yield f"pyproject.toml allows {each.kind} for `{each.task}` in `{each.dag}`, and there is none."
    if gone := sum(len(proofs.baseline.gone_from(each.proof)) for each in proofs.proved):
        yield f"The baseline has {counted(gone, 'finding')} that the DAGs no longer have. Write it again."
