"""`verdag dags test`: `verdag run` with Airflow's arguments, output and exit codes."""

import asyncio
import logging
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verdag.cli import diagrams
from verdag.cli.airflow_flags import BundleOption, VerboseOption
from verdag.cli.common import ACCEPTED, COULD_NOT, current_user, opened_store
from verdag.cli.listing import pattern_of, say
from verdag.core.model.dates import parse_moment
from verdag.core.model.documents import parse_conf
from verdag.core.model.errors import NotFound, Unsupported
from verdag.core.model.reasons import listing
from verdag.core.model.states import RUN_ENDED, RunState
from verdag.settings import Settings, load_settings

if TYPE_CHECKING:
    from verdag.core.model.ports import ControlPlane, Emit
    from verdag.dagfiles.found import LoadedDag
    from verdag.engine.stored_run import StoredRun

_MARK_HELP = "Mark the tasks whose whole ids match as success, and do not run them."


def try_dag(
    dag_id: str,
    logical_date: Annotated[str | None, typer.Argument(metavar="[DATE]", help="By default now.")] = None,
    bundles: BundleOption = None,
    file: Annotated[
        Path | None, typer.Option("--dagfile-path", "-f", metavar="PATH", help="In place of the DAG folder.")
    ] = None,
    conf: Annotated[str | None, typer.Option("--conf", "-c", metavar="JSON", help="The run's conf.")] = None,
    show: Annotated[bool, typer.Option("--show-dagrun", help="Print the run's graph in the DOT language.")] = False,
    imgcat: Annotated[bool, typer.Option("--imgcat-dagrun", help=diagrams.IMGCAT_HELP)] = False,
    save: Annotated[Path | None, typer.Option("--save-dagrun", metavar="FILE", help=diagrams.SAVE_HELP)] = None,
    use_executor: Annotated[bool, typer.Option("--use-executor", help="Run several tasks at once.")] = False,
    mark_success_pattern: Annotated[str | None, typer.Option(metavar="REGEX", help=_MARK_HELP)] = None,
    verbose: VerboseOption = False,
) -> int:
    """Run a DAG once, with no server, and print its logs. As on Airflow, it exits with 1 only if the run fails."""
    from verdag.cli.explain import show_run
    from verdag.cli.run import INTERRUPTED, say_how_to_resume
    from verdag.reports.dot import dot_source

    settings = load_settings(parallelism=None if use_executor else 1)
    if use_executor and settings.executor != "local":
        remedy = "Leave it out, or trigger the DAG under `verdag serve`."
        raise Unsupported(f"--use-executor cannot use the {settings.executor} executor, which needs a server.", remedy)
    if save:
        diagrams.check_can_save(save, "--save-dagrun")
    if imgcat:
        diagrams.check_can_show("--imgcat-dagrun")
    to_mark = None if mark_success_pattern is None else pattern_of(mark_success_pattern)
    fields: dict[str, Any] = {"conf": parse_conf(conf) if conf else {}, "user": current_user()}
    if logical_date is not None:
        fields["logical_date"] = parse_moment(logical_date, "The logical date")
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    stored = asyncio.run(_run(settings, dag_id, bundles or (), file, fields, to_mark))

    accepted = show_run(stored, None, as_json=False)
    source = dot_source(stored.version.spec, stored.instances) if show or imgcat or save else ""
    if save:
        diagrams.save(source, save, "--save-dagrun")
    if imgcat:
        diagrams.show_image(source, "--imgcat-dagrun")
    if show:
        print(f"\n{source}")
    if stored.run.state not in RUN_ENDED:
        say_how_to_resume(Path(stored.version.code.root, stored.version.code.file), stored.run)
        return INTERRUPTED
    if stored.run.state == RunState.FAILED:
        say("DagRun failed")  # scripts look for these words
        return COULD_NOT
    if not accepted:
        say("warning: The run is not accepted. This command exits with 0, as Airflow's does, and `verdag run` with 2.")
    return ACCEPTED


async def _run(
    settings: Settings,
    dag_id: str,
    bundles: Sequence[str],
    file: Path | None,
    fields: dict[str, Any],
    to_mark: re.Pattern[str] | None,
) -> "StoredRun":
    from verdag.engine.agent import Runtime

    async with Runtime(settings) as runtime:
        from verdag.cli.dag_lookup import find_dag
        from verdag.cli.run import say_warnings
        from verdag.engine import local_run
        from verdag.engine.code.trial_triggers import TrialTriggers
        from verdag.engine.executors.dag_test import DagTestExecutor
        from verdag.engine.stored_run import read_stored_run
        from verdag.engine.taskapi import TaskApi
        from verdag.reports.progress import Lines

        with opened_store(settings) as store:
            runtime.plane = TaskApi(store)
            dag = await find_dag(store, runtime, dag_id, bundles, file, keep_warm=True)
            say_warnings(dag, settings)
            if to_mark and not any(to_mark.fullmatch(task.task_id) for task in dag.spec.tasks):
                say(f"warning: --mark-success-pattern matches the whole id of no task of `{dag_id}`.")

            async def find_other(other_id: str) -> "LoadedDag":
                root = Path(dag.code.root)
                with suppress(NotFound):  # what lies around a file outside a DAG folder is not ours to import
                    return await find_dag(store, runtime, other_id, (), file if file and root.name != "dags" else root)
                return await find_dag(store, runtime, other_id, ())

            def executor(runtime: Runtime, _: "ControlPlane", emit: "Emit") -> DagTestExecutor:
                return DagTestExecutor(runtime, plane, emit, store=store, show=_show, to_mark=to_mark, user=user)

            wanted, user = local_run.NewLocalRun(**fields), fields["user"]
            with TrialTriggers(runtime.plane, runtime, find_other) as plane:
                ended = await local_run.run_dag(store, runtime, dag, wanted, Lines(sys.stdout), make_executor=executor)
            if plane.triggered:
                say(f"note: {listing(sorted(plane.triggered))} can be triggered as asked. A test starts no other DAG.")
            with store.read() as tx:
                return read_stored_run(store, tx, ended)


def _show(text: str) -> None:
    with suppress(OSError):  # the run goes on when its reader has left, as `head` does
        print(text, end="", flush=True)
