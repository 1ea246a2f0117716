"""`verdag triggerer`."""

import asyncio
from typing import Annotated

import typer

from verdag.cli.worker import queue_names
from verdag.engine.server import logs
from verdag.settings import load_settings


def triggerer(
    queues: Annotated[
        str | None,
        typer.Option(metavar="A,B", envvar="VERDAG_QUEUES", help="Only those of the tasks of these queues."),
    ] = None,
) -> None:
    """Run triggers, asset watchers and callbacks, for servers with VERDAG_TRIGGERS_AND_CALLBACKS=workers.

    It needs VERDAG_SERVER_URL and VERDAG_WORKER_TOKEN, and no DAG folder, database or broker.
    SIGTERM or Ctrl-C hands its triggers back and lets its callbacks end. A second one stops them.
    """
    settings = load_settings()
    logs.to_stderr(settings.log_level)
    names = None if queues is None else queue_names(queues)
    from verdag.engine.agent.remote.triggerer import work

    asyncio.run(work(settings, names))
