"""What the gate's commands share: the flags that name a source, and how a decision is shown and saved."""

import math
import os
import sys
import uuid
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.padding import Padding
from rich.text import Text

from verdag.cli.common import console
from verdag.core.model.dates import parse_moment
from verdag.core.model.errors import InvalidInput
from verdag.distribution import require_engine
from verdag.gate.sources.source import Airflow, Source
from verdag.reports.terminal import one_line
from verdag.settings import REST_TIMEOUT, load_settings

CLI_TIMEOUT = 60.0
_PANEL = "Source (without one, Verdag's own store)"


def as_utf8(text: str) -> str:
    """A file's name or an argument may hold bytes that JSON cannot."""
    return text.encode(errors="backslashreplace").decode()


def seconds(value: float | None) -> float | None:
    if value is not None and not (math.isfinite(value) and 0 <= value <= 1e9):
        raise typer.BadParameter("give a number of seconds, 0 or more")
    return value


def _source_option(name: str, metavar: str, description: str) -> object:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel=_PANEL)


EvidenceOption = Annotated[
    Path | None, _source_option("--evidence", "FILE", "A bundle, or a file as `verdag run --json` prints it.")
]
UrlOption = Annotated[
    str | None,
    _source_option(
        "--airflow-url",
        "URL",
        "Airflow's address. Set VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD, "
        "or VERDAG_AIRFLOW_TOKEN, or VERDAG_AIRFLOW_TOKEN_COMMAND.",
    ),
]
CliOption = Annotated[
    str | None, _source_option("--airflow-cli", "COMMAND", 'Airflow\'s command, such as "docker exec af airflow".')
]
TimeoutOption = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        callback=seconds,
        help=f"For each request ({REST_TIMEOUT:g}) or command ({CLI_TIMEOUT:g}).",
        rich_help_panel=_PANEL,
    ),
]
RunIdOption = Annotated[str | None, typer.Option("--run-id", metavar="ID", help="The run's id, or `latest`.")]
LogicalDateOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="In place of --run-id: the run with this logical date.")
]
WaitOption = Annotated[
    float, typer.Option(metavar="SECONDS", callback=seconds, help="Poll for this long until the run has ended.")
]


def one_source_at_most(*given: object) -> None:
    if sum(each is not None for each in given) > 1:
        raise InvalidInput("More than one source was named.", "Give one of --evidence, --airflow-url, --airflow-cli.")


def wanted_run(run_id: str | None, logical_date: str | None) -> str | datetime:
    if run_id is not None and logical_date is None:
        return run_id
    if run_id is None and logical_date is not None:
        return parse_moment(logical_date, "--logical-date")
    problem = "No run was named." if run_id is None else "The run was named twice."
    raise InvalidInput(problem, "Give either --run-id or --logical-date.")


def _within(wait: float, usual: float) -> float:
    """A source that hangs should not hold a short `--wait` for long past its deadline."""
    return min(usual, max(wait, usual / 4)) if wait else usual


def airflow_source(url: str | None, command: str | None, timeout: float | None, wait: float = 0) -> Airflow | None:
    one_source_at_most(url, command)
    if url is not None:
        from verdag.gate.sources.rest import RestSource
        from verdag.gate.sources.rest_client import RestClient

        return RestSource(RestClient(url, load_settings(), timeout or _within(wait, REST_TIMEOUT)))
    if command is not None:
        from verdag.gate.sources.airflow_cli import CliSource

        return CliSource(command, timeout or _within(wait, CLI_TIMEOUT))
    return None


def live_source(url: str | None, command: str | None, timeout: float | None, wait: float = 0) -> Source:
    if airflow := airflow_source(url, command, timeout, wait):
        return airflow
    require_engine("Reading Verdag's own store", "To read your Airflow, give --airflow-url or --airflow-cli.")
    from verdag.engine.evidence_source import StoreSource

    return StoreSource(load_settings())


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {one_line(warning)}", file=sys.stderr)


def show(word: str, style: str, subject: str, lines: Iterable[str]) -> None:
    """A headline, and its reasons below it."""
    out = console()
    out.print(Text.assemble((word, style), "  ", one_line(subject)))
    for line in lines:
        out.print(Padding(Text(one_line(line)), (0, 0, 0, 2), expand=False))


def check_output(path: Path | None, flag: str, inputs: Iterable[Path | None]) -> None:
    """Before any work is done, so that none is lost."""
    if path is None:
        return
    if any(each and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(each)) for each in inputs):
        raise InvalidInput(f"{flag} would write over an input: {path}.", "Choose another file.")
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (never raises)
        raise InvalidInput(f"{flag} names {path}, which is not a plain file.", "Name a file.")


def write_atomically(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, and never a part."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.", "Choose another place.") from None
