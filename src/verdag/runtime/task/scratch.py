"""Tells a task when what it wrote beside its DAG will not be kept."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import structlog

from verdag.core.model.runs import Code
from verdag.core.model.wording import first_of
from verdag.dagfiles.snapshots import SCRATCH_PREFIX

log = structlog.get_logger(logger_name="task")

_CLOCK_TICK = 0.02  # a file's times come from a coarser clock
_NAMED = 5


def warn_of_writes(code: Code, since: float) -> None:
    """By the files' times, which also show what a program or a native library wrote."""
    if code.scratch and (paths := list(_changed(code.scratch, since - _CLOCK_TICK))):
        names = sorted(os.path.relpath(path, code.root) for path in paths)
        log.warning(
            f"This machine has only a copy of the project, so what was written to it while the task ran is not kept:"
            f" {first_of(names, _NAMED)}. Write to storage that every worker can reach."
        )


def _changed(folder: str, since: float) -> Iterator[str]:
    """The files that were written, and each folder whose only change is that something was removed."""
    with suppress(OSError), os.scandir(folder) as entries:
        explained = False
        for entry in entries:
            is_new = entry.stat(follow_symlinks=False).st_mtime >= since
            explained |= is_new
            if not entry.is_dir(follow_symlinks=False):
                yield from [entry.path] * is_new
            elif entry.name != "__pycache__":
                yield from _changed(entry.path, since)
        if not explained and Path(folder).stat().st_mtime >= since and not Path(folder).name.startswith(SCRATCH_PREFIX):
            yield folder
