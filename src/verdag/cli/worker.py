"""`verdag worker`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from verdag.core.model.errors import InvalidInput
from verdag.core.model.spec import DEFAULT_QUEUE
from verdag.engine.server import logs
from verdag.settings import load_settings


def worker(
    queues: Annotated[
        str, typer.Option(metavar="A,B", envvar="VERDAG_QUEUES", help="The queues to take attempts from.")
    ] = DEFAULT_QUEUE,
    concurrency: Annotated[
        int, typer.Option(min=1, envvar="VERDAG_CONCURRENCY", help="How many tasks run here at once.")
    ] = 16,
    isolation: Annotated[
        str | None, typer.Option(metavar="fork|fresh|reuse", help="The process that each attempt gets.")
    ] = None,
    no_triggers: Annotated[
        bool, typer.Option("--no-triggers", help="Leave triggers and callbacks to other workers and triggerers.")
    ] = False,
    # The Kubernetes executor gives these to its pods.
    attempt: Annotated[str | None, typer.Option(hidden=True)] = None,
    termination_log: Annotated[Path | None, typer.Option(hidden=True)] = None,
    warm: Annotated[bool, typer.Option("--warm", hidden=True)] = False,
) -> None:
    """Take attempts from a Celery queue, for `verdag serve --executor celery`.

    It needs VERDAG_BROKER_URL, VERDAG_SERVER_URL and VERDAG_WORKER_TOKEN, and no DAG folder or database.
    SIGTERM or Ctrl-C lets running tasks end, and a second one hands them back to be run elsewhere.
    """
    settings = load_settings(isolation=isolation)
    logs.to_stderr(settings.log_level)
    if attempt or warm:
        from verdag.engine.agent.remote import pod

        raise typer.Exit(
            asyncio.run(pod.run_one(settings, attempt, termination_log) if attempt else pod.run_warm(settings))
        )
    names = queue_names(queues)
    from verdag.engine.agent.remote.celery_worker import work

    asyncio.run(work(settings, names, concurrency, with_triggerer=not no_triggers))


def queue_names(queues: str) -> list[str]:
    if not (names := list(dict.fromkeys(filter(None, map(str.strip, queues.split(",")))))):
        raise InvalidInput(
            "--queues names no queue.", f"Give names with commas between them, such as {DEFAULT_QUEUE},gpu."
        )
    return names
