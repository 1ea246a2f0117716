"""`verdag backfill`, with Airflow's flags for `create`."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated

import typer
from msgspec.structs import replace

from verdag.cli.common import current_user, opened_store
from verdag.cli.listing import DryRunOption, OutputFormat, OutputOption, iso, print_rows, say
from verdag.cli.operation_options import changing
from verdag.core.model.backfills import Backfill, Reprocess
from verdag.core.model.dates import parse_moment
from verdag.core.model.documents import parse_conf
from verdag.core.model.wording import counted
from verdag.engine.code.blocking_evaluator import BlockingEvaluator
from verdag.engine.code.timetable_answers import backfill_slots
from verdag.engine.operations import backfills, reruns_on_latest
from verdag.engine.store import dags
from verdag.engine.store.backfills import list_backfills

app = typer.Typer(help="Run a DAG for past dates. `verdag serve` does the running.", no_args_is_help=True)

IdArgument = Annotated[int, typer.Argument(metavar="ID", help="As `verdag backfill list` shows it.")]


@app.command()
def create(
    dag_id: Annotated[str, typer.Option(metavar="ID", help="The DAG.")],
    from_date: Annotated[str, typer.Option(metavar="DATE", help="The first logical date.")],
    to_date: Annotated[str, typer.Option(metavar="DATE", help="The last logical date.")],
    dag_run_conf: Annotated[str, typer.Option(metavar="JSON", help="The conf of each run.")] = "{}",
    reprocess_behavior: Annotated[
        Reprocess, typer.Option(case_sensitive=False, help="Which existing runs are run again.")
    ] = Reprocess.NONE,
    run_on_latest_version: Annotated[
        bool | None, typer.Option(help="Whether those move to the latest version. If not given, as in a clear.")
    ] = None,
    run_backwards: Annotated[bool, typer.Option("--run-backwards", help="Begin with the last date.")] = False,
    max_active_runs: Annotated[int, typer.Option(help="How many of its runs go at once.")] = 10,
    dry_run: DryRunOption = False,
    output: OutputOption = OutputFormat.TABLE,
) -> None:
    """Queue a run for each date of the DAG's schedule in a range."""
    request = Backfill(
        dag_id=dag_id,
        from_date=parse_moment(from_date, "--from-date"),
        to_date=parse_moment(to_date, "--to-date"),
        conf=parse_conf(dag_run_conf, "--dag-run-conf"),
        reprocess_behavior=reprocess_behavior,
        run_backwards=run_backwards,
        max_active_runs=max_active_runs,
        triggering_user=current_user(),
    )
    now = datetime.now(UTC)
    with opened_store() as store:
        with BlockingEvaluator(store) as evaluator:
            slots = backfill_slots(evaluator, request, now)
        with store.read() as tx:
            to_run = backfills.still_to_run(tx, request, slots)
            dag = dags.get_dag(tx, dag_id)
            latest = reruns_on_latest(run_on_latest_version, store.version(tx, dag.version_key).spec)
        if dry_run:
            rows = ({"logical_date": iso(slot.logical_date), "run_after": iso(slot.run_after)} for slot in to_run)
            print_rows(rows, output)
            return
        with store.write(wake=True) as tx:
            backfill = backfills.create_backfill(store, tx, replace(request, on_latest_version=latest), now, slots)
    _show([backfill], output)
    if len(to_run) < len(slots):
        say(f"Left out {counted(len(slots) - len(to_run), 'date')} with a run already. See --reprocess-behavior.")
    if dag.is_paused:
        say(f"Its runs wait while the DAG is paused. Start them with: verdag dags unpause {dag_id}")


@app.command("list")
def list_all(
    dag_id: Annotated[str | None, typer.Option(metavar="ID", help="Only this DAG's.")] = None,
    output: OutputOption = OutputFormat.TABLE,
) -> None:
    """List the backfills."""
    with opened_store() as store, store.read() as tx:
        _show(list_backfills(tx, dag_id and dags.get_dag(tx, dag_id).dag_id), output)


@app.command()
def pause(key: IdArgument, output: OutputOption = OutputFormat.TABLE) -> None:
    """Start no more of a backfill's runs for now."""
    with changing() as op:
        backfill = backfills.pause_backfill(op.tx, key, True, op.now, op.user)
    _show([backfill], output)


@app.command()
def unpause(key: IdArgument, output: OutputOption = OutputFormat.TABLE) -> None:
    """Let a paused backfill go on."""
    with changing() as op:
        backfill = backfills.pause_backfill(op.tx, key, False, op.now, op.user)
    _show([backfill], output)


@app.command()
def cancel(key: IdArgument, output: OutputOption = OutputFormat.TABLE) -> None:
    """End a backfill. Its queued runs fail, and those that have started go on."""
    with changing() as op:
        backfill = backfills.cancel_backfill(op.store, op.tx, key, op.now, op.user)
    _show([backfill], output)


def _show(shown: Iterable[Backfill], output: OutputFormat) -> None:
    rows = (
        {
            "id": each.key,
            "dag_id": each.dag_id,
            "from_date": iso(each.from_date),
            "to_date": iso(each.to_date),
            "is_paused": each.is_paused,
            "completed_at": iso(each.completed_at),
        }
        for each in shown
    )
    print_rows(rows, output)
