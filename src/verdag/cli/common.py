"""What all commands share: exit statuses, output, and the flags that mean the same everywhere."""

import getpass
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from rich.console import Console

from verdag.core.model.compiled import StandIn
from verdag.core.model.errors import InvalidInput
from verdag.core.model.wording import first_of
from verdag.settings import Settings, load_settings

if TYPE_CHECKING:
    from verdag.engine.store.database import Store

ACCEPTED, COULD_NOT, NOT_ACCEPTED = 0, 1, 2

PathArgument = Annotated[Path, typer.Argument(help="A DAG file, a folder of them, or a dag.json.")]
DagOption = Annotated[str | None, typer.Option("--dag", metavar="ID", help="The DAG, if there are several.")]
HtmlOption = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Also write a page that draws it.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
PythonOption = Annotated[
    str | None,
    typer.Option("--python", metavar="PATH", help="Read the DAGs in this Python, with the Airflow that it has."),
]
StubMissingOption = Annotated[
    bool,
    typer.Option(
        "--stub-missing", help="Stand in for packages, operators, Variables and Connections that are missing."
    ),
]


def console(*, stderr: bool = False) -> Console:
    """Plain strings stay text: style them with `rich.text.Text`. In a pipe, lines are not wrapped."""
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 10_000
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


def note_stand_ins(stand_ins: Sequence[StandIn]) -> None:
    if names := [f"{each.kind} `{each.name}`" for each in stand_ins if each.could_change_graph]:
        print(
            f"note: The graph rests on stand-ins, and may differ from the real one: {first_of(names, 8)}.",
            file=sys.stderr,
        )


def print_json(value: Any) -> None:
    sys.stdout.write(msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n")


def write_page(path: Path, page: str) -> None:
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.", "Give another path to --html.") from None


def current_user() -> str:
    """Who a clear, mark or trigger from this terminal is recorded under."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


@contextmanager
def opened_store(settings: Settings | None = None) -> "Iterator[Store]":
    from verdag.engine.store.database import Store

    with Store.open(settings or load_settings()) as store:
        yield store
