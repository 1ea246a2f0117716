"""`verdag audit`."""

import csv
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track
from rich.table import Table
from rich.text import Text

from verdag.cli import gate_options
from verdag.cli.common import ACCEPTED, NOT_ACCEPTED, JsonOption, console, print_json
from verdag.core.model.contract import Contract
from verdag.core.model.dates import parse_moment
from verdag.core.model.evidence import Decision, timestamp
from verdag.gate.audit import AuditFinding, audit_run, contracts_by_dag
from verdag.gate.sources.replies import Replies
from verdag.gate.sources.source import Source, observe
from verdag.reports.terminal import DECISION_STYLES, one_line

READERS = 4
_COLUMNS = [name for name in AuditFinding.__struct_fields__ if name != "reasons"]
_Audited = tuple[AuditFinding | None, tuple[str, ...]]  # with the source's warnings


class AuditFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def audit(
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only runs that ended then or later.")] = None,
    dag: Annotated[str | None, typer.Option(metavar="ID", help="Only this DAG.")] = None,
    manifest: Annotated[
        list[Path] | None,
        typer.Option("--manifest", "--contract", metavar="FILE", help="Judge its DAG's runs by it. May be repeated."),
    ] = None,
    form: Annotated[AuditFormat, typer.Option("--format", case_sensitive=False)] = AuditFormat.TABLE,
    airflow_url: gate_options.UrlOption = None,
    airflow_cli: gate_options.CliOption = None,
    timeout: gate_options.TimeoutOption = None,
    json: JsonOption = False,
) -> int:
    """List the green runs that hid failed or skipped work. It changes nothing.

    Exits with 2 if there are any, or if a run could not be read.
    """
    start = parse_moment(since, "--since") if since is not None else None
    contracts = contracts_by_dag(manifest or ())
    with gate_options.live_source(airflow_url, airflow_cli, timeout) as source:
        runs = source.green_runs(dag, start)
        results = list(_with_progress(_audited(source, runs, contracts), len(runs)))
    findings = [finding for finding, _ in results if finding]
    counts = Counter(warning for _, warnings in results for warning in warnings)
    warnings = [f"For {count:,} of the runs: {warning}" for warning, count in counts.items()]
    gate_options.warn(warnings)
    if json or form == AuditFormat.JSON:
        print_json({"green_runs": len(runs), "findings": findings, "warnings": warnings})
    elif form == AuditFormat.CSV:
        _write_csv(findings)
    else:
        _show(findings, len(runs))
    return NOT_ACCEPTED if findings else ACCEPTED


def _audited(source: Source, runs: list[tuple[str, str]], contracts: dict[str, Contract]) -> Iterator[_Audited]:
    def one(run: tuple[str, str]) -> _Audited:
        seen = observe(type(source), Replies(source.fetch_for_audit), *run)
        return audit_run(contracts.get(run[0]) or source.contract(*run), seen, *run), seen.warnings

    readers = ThreadPoolExecutor(READERS)
    try:
        yield from readers.map(one, runs)
    finally:
        readers.shutdown(cancel_futures=True)


def _with_progress(results: Iterator[_Audited], total: int) -> Iterator[_Audited]:
    if sys.stderr.isatty():
        yield from track(results, f"Reading {total:,} green runs", total, console=console(stderr=True), transient=True)
        return
    for done, result in enumerate(results, 1):
        if done * 20 // total > (done - 1) * 20 // total:
            print(f"Read {done:,} of {total:,} green runs.", file=sys.stderr, flush=True)
        yield result


def _write_csv(findings: list[AuditFinding]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(getattr(finding, name)) for name in _COLUMNS] for finding in findings)


def _cell(value: str | datetime | None) -> str:
    """A spreadsheet would take some first characters for the start of a formula."""
    text = one_line((timestamp(value) if isinstance(value, datetime) else value) or "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _show(findings: list[AuditFinding], green: int) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("Decision", "DAG", "Run", "Revision", "Window (UTC)", "First cause"):
        table.add_column(heading, overflow="fold")
    hidden: dict[str, list[AuditFinding]] = {}
    for each in findings:
        cells = (each.dag_id, each.run_id, _revision(each), _window([each]), each.first_cause)
        table.add_row(Text(each.decision, DECISION_STYLES[each.decision]), *map(one_line, cells))
        if each.decision == Decision.REPAIR:
            hidden.setdefault(each.dag_id, []).append(each)
    if findings:
        console().print(table, "")
    count = sum(map(len, hidden.values()))
    print(f"Green runs: {green:,}. Hid failed or skipped work: {count:,}. On hold: {len(findings) - count:,}.")
    for dag_id, own in hidden.items():
        print(one_line(f"Affected in {dag_id}: {_window(own)}"))


def _revision(finding: AuditFinding) -> str:
    revision = finding.graph_revision or (
        f"source {finding.source_sha256[:12]}" if finding.source_sha256 else "unknown"
    )
    return revision[:12] if len(revision) == 64 else revision  # a spec's hash


def _window(findings: list[AuditFinding]) -> str:
    moments = [moment.astimezone(UTC) for each in findings for moment in (each.window_start, each.window_end) if moment]
    return f"{min(moments):%Y-%m-%d %H:%M:%S} to {max(moments):%Y-%m-%d %H:%M:%S}" if moments else "unknown"
