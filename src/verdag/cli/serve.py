"""`verdag serve`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from verdag.core.model.errors import InvalidInput
from verdag.engine.server import logs, startup
from verdag.settings import Settings, load_settings


def serve(
    dags: Annotated[Path | None, typer.Option(metavar="DIR", help="The DAG folder.", show_default="./dags")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes any free port.", show_default="8080")] = None,
    executor: Annotated[
        str | None, typer.Option(metavar="local|kubernetes|celery", help="Where tasks run.", show_default="local")
    ] = None,
    parallelism: Annotated[int | None, typer.Option(help="How many tasks run at once.", show_default="32")] = None,
    isolation: Annotated[
        str | None, typer.Option(metavar="fork|fresh|reuse", help="The process that each attempt gets.")
    ] = None,
) -> None:
    """Watch a folder of DAGs, schedule and run them, and serve Airflow's API and UI.

    It creates or migrates its database. Local tasks outlive a SIGTERM, and the next server adopts them.
    Ctrl-C gives them time to end and then stops them, and a second signal stops them at once.
    """
    settings = load_settings(
        dags=dags and str(dags), host=host, port=port, executor=executor, parallelism=parallelism, isolation=isolation
    )
    if not settings.dags.is_dir() and settings.dags != Settings().dags:  # the default one may be made later
        raise InvalidInput(f"{settings.dags} is not a folder.", "Give --dags the folder that holds your DAG files.")
    logs.to_stderr(settings.log_level)
    asyncio.run(startup.serve(settings))
