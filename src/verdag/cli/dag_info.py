"""`verdag dags details`, `next-execution` and `show`, which read what a server has stored."""

from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from sqlalchemy import Connection

from verdag.cli import diagrams
from verdag.cli.airflow_flags import VerboseOption
from verdag.cli.airflow_output import print_documents, print_properties
from verdag.cli.common import opened_store
from verdag.cli.listing import OutputFormat, OutputOption, say
from verdag.cli.operation_options import latest_version_key, say_if_timetable_fails
from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.schedule import AnySlot
from verdag.engine.code.blocking_evaluator import BlockingEvaluator
from verdag.engine.code.timetable_answers import coming_runs
from verdag.engine.store import dags

# In Airflow's order.
_DETAILS = (
    *("dag_id", "dag_display_name", "is_paused", "is_stale", "last_parsed_time", "last_parse_duration", "last_expired"),
    *("bundle_name", "bundle_version", "relative_fileloc", "fileloc", "description", "timetable_summary"),
    *("timetable_description", "timetable_partitioned", "timetable_periodic", "tags", "max_active_tasks"),
    *("max_active_runs", "max_consecutive_failed_dag_runs", "has_task_concurrency_limits", "has_import_errors"),
    *("next_dagrun_logical_date", "next_dagrun_data_interval_start", "next_dagrun_data_interval_end"),
    *("next_dagrun_run_after", "allowed_run_types", "owners", "is_backfillable", "file_token"),
)


class RunField(StrEnum):
    LOGICAL_DATE = "logical_date"
    START = "data_interval.start"
    END = "data_interval.end"
    RUN_AFTER = "run_after"
    PARTITION_KEY = "partition_key"
    PARTITION_DATE = "partition_date"


def details(dag_id: str, output: OutputOption = OutputFormat.TABLE, verbose: VerboseOption = False) -> None:
    """Show one DAG, as the API describes it."""
    from verdag.engine.api.v2.views import Views  # slow to import
    from verdag.engine.store.queries.dags import dag_row

    with opened_store() as store, store.read() as tx:
        code = store.version(tx, _stored_dag(tx, dag_id).version_key).code
        document = Views(store, tx).dag(dag_row(tx, dag_id))
        say_if_timetable_fails(tx, dag_id)
    document["fileloc"] = str(Path(code.root, code.file))  # this command was not told the server's --dags
    print_properties({name: document[name] for name in _DETAILS}, output)


def next_execution(
    dag_id: str,
    table: Annotated[bool, typer.Option("--table", help="Show all the dates of each run.")] = False,
    field: Annotated[
        RunField | None,
        typer.Option(metavar="NAME", help=f"In place of logical_date: {', '.join(list(RunField)[1:])}."),
    ] = None,
    count: Annotated[
        int, typer.Option("--num-executions", "-n", metavar="N", min=1, max=limits.BACKFILL_RUNS, help="How many runs.")
    ] = 1,
    verbose: VerboseOption = False,
) -> None:
    """Print the logical date of a DAG's next scheduled run, or None if there is none."""
    if table and field:
        raise InvalidInput("--table cannot be given with --field.", "Give one of them.")
    with opened_store() as store, BlockingEvaluator(store) as evaluator:
        with store.read() as tx:
            dag = _stored_dag(tx, dag_id)
        slots = coming_runs(evaluator, dag_id, count, datetime.now(UTC))
    if dag.is_paused:
        say(f"`{dag_id}` is paused, so none of its runs will start.")
    if table:
        print_documents(map(_dates, slots), OutputFormat.TABLE)
    else:
        for slot in slots:
            date = _dates(slot).get(field or RunField.LOGICAL_DATE)  # no run has a partition
            print(date and date.isoformat())
    if len(slots) < count:
        say(f"The schedule of `{dag_id}` has no further run.")
        if not table:
            print(None)


def show(
    dag_id: str,
    save: Annotated[Path | None, typer.Option("--save", "-s", metavar="FILE", help=diagrams.SAVE_HELP)] = None,
    imgcat: Annotated[bool, typer.Option("--imgcat", help=diagrams.IMGCAT_HELP)] = False,
    verbose: VerboseOption = False,
) -> None:
    """Print a DAG's graph in Graphviz's DOT language."""
    from verdag.reports.dot import dot_source

    if save and imgcat:
        raise InvalidInput("--save cannot be given with --imgcat.", "Give one of them.")
    with opened_store() as store, store.read() as tx:
        source = dot_source(store.version(tx, latest_version_key(tx, dag_id)).spec)
    if save:
        diagrams.save(source, save, "--save")
    elif imgcat:
        diagrams.show_image(source, "--imgcat")
    else:
        print(source)


def _stored_dag(tx: Connection, dag_id: str) -> dags.StoredDag:
    try:
        return dags.get_dag(tx, dag_id)
    except NotFound as error:
        raise NotFound(error.message, f"{error.remedy} With no server, run `verdag dags reserialize` first.") from None


def _dates(slot: AnySlot) -> dict[str, datetime]:
    return {
        RunField.LOGICAL_DATE: slot.logical_date,
        RunField.START: slot.start,
        RunField.END: slot.end,
        RunField.RUN_AFTER: slot.run_after,
    }
