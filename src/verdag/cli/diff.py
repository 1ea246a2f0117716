"""`verdag diff`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from verdag.cli.common import ACCEPTED, NOT_ACCEPTED, JsonOption, console, print_json
from verdag.core.model.errors import InvalidInput
from verdag.core.model.observation import Observation
from verdag.gate.diff import RunChanges, compare_runs
from verdag.gate.sources.files import read_evidence
from verdag.reports.terminal import one_line


def diff(
    known_good: Annotated[Path, typer.Argument(help="The bundle of a run that you trust.")],
    candidate: Annotated[Path, typer.Argument(help="The bundle to set beside it.")],
    json: JsonOption = False,
) -> int:
    """Compare two bundles: source hash, inventory, edges, rules, leaves and states.

    Exits with 2 if they differ.
    """
    changes = compare_runs(_checked(known_good), _checked(candidate))
    if json:
        print_json(changes)
    else:
        _show(changes)
    return NOT_ACCEPTED if changes.differences else ACCEPTED


def _checked(path: Path) -> Observation:
    seen = read_evidence(path)
    if seen.problems:
        raise InvalidInput(one_line(f"{path}: {' '.join(seen.problems)}"), "Nothing was compared.")
    return seen


def _show(changes: RunChanges) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("What", "Of", "Known good", "Candidate"):
        table.add_column(heading, overflow="fold")
    for each in changes.differences:
        cells = (each.aspect, each.subject or "", each.known_good or "absent", each.candidate or "absent")
        table.add_row(*map(one_line, cells))
    console().print(table if changes.differences else "No difference.")
    if changes.not_compared:
        print(f"Not compared, since a source did not give it: {', '.join(changes.not_compared)}.")
