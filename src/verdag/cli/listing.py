"""What the commands that mirror Airflow's share: its `--output` formats, and its questions."""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

import typer
from rich.cells import cell_len

from verdag.cli.common import console
from verdag.core.model.dates import parse_moment
from verdag.core.model.errors import InvalidInput
from verdag.reports.terminal import one_line


class OutputFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    YAML = "yaml"
    PLAIN = "plain"


OutputOption = Annotated[
    OutputFormat,
    typer.Option("--output", "-o", metavar="FORMAT", case_sensitive=False, help="table, json, yaml or plain."),
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")]
ShowValues = Annotated[bool, typer.Option("--show-values", help="Print the values too, secrets included.")]
HideSensitive = Annotated[bool, typer.Option("--hide-sensitive", help="With --show-values, print *** for secrets.")]
StartOption = Annotated[str | None, typer.Option("--start-date", "-s", metavar="DATE", help="The first logical date.")]
EndOption = Annotated[str | None, typer.Option("--end-date", "-e", metavar="DATE", help="The last logical date.")]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run id, a logical date, or `latest`.")]
# For a command whose arguments may begin with a minus sign.
TAKES_NEGATIVES = {"ignore_unknown_options": True}


def print_rows(rows: Iterable[Mapping[str, Any]], output: OutputFormat, *, sort_yaml: bool = False) -> None:
    """As in Airflow, JSON is one line, and every single value in it is a string or null."""
    data = [as_strings(row) for row in rows]
    if output == OutputFormat.JSON:
        print(json.dumps(data))
    elif output == OutputFormat.YAML:
        import yaml

        print(yaml.safe_dump(data, sort_keys=sort_yaml), end="")
    elif data:
        _print_columns(data, ruled=output == OutputFormat.TABLE)
    else:
        print("No data found")


def say(text: str) -> None:
    """A remark beside the result, which stays out of a pipe."""
    print(one_line(text), file=sys.stderr)


def confirm(question: str) -> None:
    print(f"{one_line(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print(file=sys.stderr)
        raise InvalidInput("Nothing was changed.", "Answer y, or pass --yes.")


def iso(moment: datetime | None) -> str:
    return moment.isoformat() if moment else ""


def date_range(start: str | None, end: str | None) -> tuple[datetime | None, datetime | None]:
    first = None if start is None else parse_moment(start, "--start-date")
    last = None if end is None else parse_moment(end, "--end-date")
    if first and last and first > last:
        raise InvalidInput("--start-date is after --end-date.", "Swap them.")
    return first, last


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    return list(filter(pattern_of(pattern).search, names))


def pattern_of(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InvalidInput(f"{pattern!r} is not a regular expression: {error}.", "Correct it.") from None


def as_strings(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): as_strings(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_strings, value))
    return None if value is None else str(value)


def _cell(value: Any) -> list[str]:
    text = ",".join(value) if isinstance(value, list) else json.dumps(value) if isinstance(value, dict) else value
    return [one_line(line) for line in (text or "").rstrip("\n").split("\n")]


def _print_columns(data: list[dict[str, Any]], *, ruled: bool) -> None:
    """Nothing is cut to fit the terminal, since ids are copied from here."""
    lines = [list(data[0])]
    for row in data:
        cells = list(map(_cell, row.values()))
        lines += [[cell[at] if at < len(cell) else "" for cell in cells] for at in range(max(map(len, cells)))]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    gap = " | " if ruled else "  "
    head, *body = (
        gap.join(text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )
    console().print(head, style="bold" if ruled else None, soft_wrap=True)
    print(*["=+=".join("=" * width for width in widths)] * ruled, *body, sep="\n")
