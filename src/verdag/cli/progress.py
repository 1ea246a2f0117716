"""Shows on standard error how far a long command has come: as a bar in a terminal, and as a few lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress

from verdag.cli.common import console

_LINE_SECONDS = 5.0


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Call what it gives with what is being done, how many are done, and how many there are."""
    if not sys.stderr.isatty():
        yield _Lines().show
        return
    columns = "{task.description}", BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task("Starting", total=None)
        yield lambda doing, done, total: bar.update(row, description=doing, completed=done, total=total)


class _Lines:
    def __init__(self) -> None:
        self._due = 0.0

    def show(self, doing: str, done: int, total: int) -> None:
        if total > 1 and time.monotonic() >= self._due:
            self._due = time.monotonic() + _LINE_SECONDS
            print(f"{doing}: {done:,} of {total:,}", file=sys.stderr, flush=True)
