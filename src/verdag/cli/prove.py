"""`verdag prove`: every way in which a DAG can go green over failed work."""

import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace
from rich.text import Text

from verdag.cli.common import (
    ACCEPTED,
    COULD_NOT,
    NOT_ACCEPTED,
    HtmlOption,
    JsonOption,
    PathArgument,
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
from verdag.prover.fix import Fixed, fix
from verdag.prover.proof import TIME_LIMIT
from verdag.prover.prove_path import Proofs, Request, prove_path
from verdag.reports.proofs import as_json, github, sarif, terminal
from verdag.reports.terminal import one_line

_FIX_ROUNDS = 4  # work that a repair brings to life may have findings of its own


class ProofFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


def prove(
    path: PathArgument,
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
            problem = Problem(construct="command", message=error.message, remedy=error.remedy, file=str(path))
            _print(Proofs([], [problem]), [], form, path)
        raise
    _print(proofs, fixes, form, path)
    if not proofs.proved and not path.is_dir():
        raise error_for(proofs.problems)
    for warning in _warnings(proofs):
        print(f"warning: {one_line(warning)}", file=sys.stderr)
    if html:
        from verdag.reports.html.proof import proof_page

        write_page(html, proof_page(proofs))
    if proofs.fails(fail_on):
        return NOT_ACCEPTED
    return COULD_NOT if proofs.new_problems or not all(each.proof.complete for each in proofs.proved) else ACCEPTED


def _proved(request: Request, fix_from: Severity | None) -> tuple[Proofs, list[Fixed]]:
    reader, applied, refused = (
        graph_reader(python=request.python, stub_missing=request.stub_missing),
        list[Fixed](),
        list[Fixed](),
    )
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


def _print(proofs: Proofs, fixes: Sequence[Fixed], form: ProofFormat, path: Path) -> None:
    if form == ProofFormat.JSON:
        print_json(as_json.document(proofs, fixes))
    elif form == ProofFormat.SARIF:
        _show(terminal.fix_lines(fixes), stderr=True)
        print_json(sarif.sarif_log(proofs))
    else:
        if form == ProofFormat.GITHUB:
            sys.stdout.writelines(f"{line}\n" for line in github.annotations(proofs))
        if proofs.proved or path.is_dir():  # one file that cannot be read is an error, with its traceback
            _show([*terminal.fix_lines(fixes), *terminal.report_lines(proofs, of_folder=path.is_dir())])


def _show(lines: Iterable[Text], *, stderr: bool = False) -> None:
    shown = console(stderr=stderr)
    for line in lines:
        shown.print(line, soft_wrap=True)


def _warnings(proofs: Proofs) -> Iterable[str]:
    for each in proofs.unused:
        yield f"pyproject.toml allows {each.kind} for `{each.task}` in `{each.dag}`, and there is none."
    if gone := sum(len(proofs.baseline.gone_from(each.proof)) for each in proofs.proved):
        yield f"The baseline has {counted(gone, 'finding')} that the DAGs no longer have. Write it again."
