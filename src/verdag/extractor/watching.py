"""Sees each DAG and task being made, through Python's profiling hook, so that nothing of Airflow's is patched."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .airflow_names import DAG, IS_2

_NEW_DAG = inspect.unwrap(DAG.__init__ if IS_2 else DAG.__attrs_post_init__).__code__
_ADD_TASK = inspect.unwrap(DAG.add_task).__code__
_LIMIT = "max_active_tasks"
_DEFAULT_LIMIT = inspect.signature(DAG.__init__).parameters[_LIMIT].default


@contextmanager
def watching(note: Callable[[object], None]) -> Iterator[dict[int, bool]]:
    """Calls `note` with each. Gives the id of each DAG, in order, with whether it was given a `max_active_tasks`."""
    dags: dict[int, bool] = {}

    def on_event(frame: FrameType, event: str, _argument: Any) -> None:
        if event != "call":
            return
        if frame.f_code is _ADD_TASK:
            note(frame.f_locals["task"])
        elif frame.f_code is _NEW_DAG:
            note(dag := frame.f_locals["self"])
            dags[id(dag)] = _is_given_a_limit(frame)

    sys.setprofile(on_event)
    try:
        yield dags
    finally:
        sys.setprofile(None)


def _is_given_a_limit(start: FrameType) -> bool:
    frame: FrameType | None = start
    while frame and _LIMIT not in frame.f_code.co_varnames:  # up to the constructor that attrs has written
        frame = frame.f_back
    given = frame.f_locals.get(_LIMIT) if frame else None
    return isinstance(given, int) and given != _DEFAULT_LIMIT
