"""Flags that many of Airflow's commands have."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import typer


@contextmanager
def with_variables(variables: Mapping[str, str]) -> Iterator[None]:
    """The runtime's processes inherit them."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@contextmanager
def _debug_logs() -> Iterator[None]:
    """Of Verdag and of tasks only: at this level some libraries write whole URLs."""
    logger, handler = logging.getLogger("verdag"), logging.StreamHandler()
    level, propagates = logger.level, logger.propagate
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        with with_variables({"AIRFLOW__LOGGING__LOGGING_LEVEL": "DEBUG"}):
            yield
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)
        logger.propagate = propagates


def _be_verbose(ctx: typer.Context, wanted: bool) -> bool:
    if wanted:
        ctx.with_resource(_debug_logs())
    return wanted


VerboseOption = Annotated[bool, typer.Option("--verbose", "-v", callback=_be_verbose, help="Log at the debug level.")]
BundleOption = Annotated[
    list[str] | None,
    typer.Option("--bundle-name", "-B", metavar="NAME", help="Look only in this DAG bundle. May be repeated."),
]
