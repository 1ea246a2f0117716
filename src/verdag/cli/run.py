"""`verdag run`."""

import asyncio
import gc
import logging
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verdag.cli.common import (
    ACCEPTED,
    NOT_ACCEPTED,
    DagOption,
    HtmlOption,
    JsonOption,
    PathArgument,
    console,
    current_user,
    opened_store,
)
from verdag.core.model.documents import parse_conf
from verdag.core.model.errors import InvalidInput
from verdag.core.model.runs import Run, RunType, check_run_id
from verdag.core.model.states import RUN_ENDED
from verdag.dagfiles.found import LoadedDag
from verdag.dagfiles.load import codes_under, load_dag
from verdag.engine.agent import Runtime
from verdag.settings import Settings, load_settings

if TYPE_CHECKING:
    from verdag.engine.stored_run import StoredRun

INTERRUPTED = 130


def run(
    path: PathArgument,
    dag: DagOption = None,
    conf: Annotated[str | None, typer.Option(metavar="JSON", help="The run's conf, a JSON object.")] = None,
    run_id: Annotated[str | None, typer.Option(metavar="ID", help="By default manual__ and the time.")] = None,
    logical_date: Annotated[
        str | None, typer.Option(metavar="DATE", help="By default now. UTC unless it says.")
    ] = None,
    contract: Annotated[Path | None, typer.Option(metavar="FILE", help="Judge the run by this contract.")] = None,
    resume: Annotated[str | None, typer.Option(metavar="RUN_ID", help="Go on with a run that was cut off.")] = None,
    isolation: Annotated[str | None, typer.Option(metavar="fork|fresh|reuse", help="What process a try gets.")] = None,
    parallelism: Annotated[int | None, typer.Option(metavar="N", help="Tasks at once; by default 32.")] = None,
    run_state: Annotated[
        str | None, typer.Option(metavar="leaves|all_tasks", help="Which tasks can fail the run.")
    ] = None,
    html: HtmlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a DAG to its end. Exits with 0 if the run is accepted, and with 2 if it is not."""
    of_a_new_run = {
        "conf": conf,
        "run-id": run_id,
        "logical-date": logical_date,
        "contract": contract,
        "run-state": run_state,
    }
    if resume is not None and (given := [name for name, value in of_a_new_run.items() if value is not None]):
        raise InvalidInput(f"--{given[0]} cannot be given with --resume.", "The run keeps what it began with.")
    settings = load_settings(isolation=isolation, parallelism=parallelism, run_state=run_state)
    codes_under(path)
    if run_id is not None:
        check_run_id(run_id, RunType.MANUAL)
    if html and not html.parent.is_dir():
        raise InvalidInput(f"Cannot write {html}: its folder does not exist.", "Make it, or give another path.")
    fields: dict[str, Any] = {
        "run_id": run_id,
        "conf": {} if conf is None else parse_conf(conf),
        "user": current_user(),
    }
    if logical_date is not None:
        from verdag.core.model.dates import parse_moment

        fields["logical_date"] = parse_moment(logical_date, "--logical-date")
    if contract:
        from verdag.core.model.contract import load_contract

        fields["contract"] = load_contract(contract)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    for name in ("verdag.listeners", "verdag.hooks"):  # no task's log has what they print
        logging.getLogger(name).setLevel(logging.INFO)
    stored = asyncio.run(_run(settings, path, dag, resume, fields, as_json=as_json))

    from verdag.cli.explain import show_run

    accepted = show_run(stored, html, as_json=as_json)
    if stored.run.state not in RUN_ENDED:
        say_how_to_resume(path, stored.run)
        raise typer.Exit(INTERRUPTED)
    raise typer.Exit(ACCEPTED if accepted else NOT_ACCEPTED)


def say_warnings(dag: LoadedDag, settings: Settings) -> None:
    for warning in dag.warnings:
        print(f"warning: {warning.headline} {warning.remedy}", file=sys.stderr)
    if dag.compiled.unrepeatable and settings.isolation is None:
        print(f"Each try imports {dag.code.file} for itself, because {dag.compiled.unrepeatable}.", file=sys.stderr)


def say_how_to_resume(path: Path, run: Run) -> None:
    again = shlex.join(["verdag", "run", str(path), "--dag", run.dag_id, "--resume", run.run_id])
    print(f"\nStopped before its end. To go on: {again}", file=sys.stderr)


async def _run(
    settings: Settings, path: Path, dag_id: str | None, resume: str | None, fields: dict[str, Any], *, as_json: bool
) -> "StoredRun":
    async with Runtime(settings) as runtime:
        # Imported here, on one core, while the runtime imports Airflow on another.
        from verdag.engine import local_run
        from verdag.engine.store import runs
        from verdag.engine.stored_run import read_stored_run
        from verdag.engine.taskapi import TaskApi
        from verdag.reports import progress

        with opened_store(settings) as store:
            runtime.plane = TaskApi(store)
            if resume and dag_id is None:
                with store.read() as tx:
                    candidates = runs.dags_with_run(tx, resume)
                dag_id = candidates[0] if len(candidates) == 1 else None
            dag = await load_dag(path, dag_id, runtime, keep_warm=True)
            say_warnings(dag, settings)
            stream = sys.stderr if as_json else sys.stdout
            view = progress.LiveView(console(stderr=as_json)) if stream.isatty() else progress.Lines(stream)
            gc.freeze()  # what has been imported need not be walked by each collection
            wanted = local_run.NewLocalRun(**fields) if resume is None else local_run.Resume(resume)
            ended = await local_run.run_dag(store, runtime, dag, wanted, view)
            with store.read() as tx:
                return read_stored_run(store, tx, ended)
