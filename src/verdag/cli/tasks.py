"""`verdag tasks`, with Airflow's verbs, flags and keys."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated

import typer

from verdag.cli import listing
from verdag.cli.airflow_flags import BundleOption, VerboseOption
from verdag.cli.common import opened_store
from verdag.cli.dag_lookup import check_bundle
from verdag.cli.listing import DryRunOption, OutputFormat, OutputOption, RunArgument, YesOption, iso, print_rows, say
from verdag.cli.operation_options import changing, latest_version_key, named_run, print_touched, say_what_it_waits_for
from verdag.cli.task_test import render, try_task
from verdag.core.model import reasons
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.instances import Instance, InstanceKey
from verdag.core.model.reasons import label
from verdag.core.model.runs import Run
from verdag.core.model.states import TaskState
from verdag.core.model.wording import counted
from verdag.engine import operations
from verdag.engine.code.recent_edits import wait_for_edits
from verdag.engine.store import admin, dags, instances
from verdag.reports.terminal import one_line

app = typer.Typer(help="List, render, test, clear and mark tasks.", no_args_is_help=True)
app.command("test")(try_task)
app.command()(render)

Upstream = Annotated[bool, typer.Option("--upstream", "-u", help="With all that is above them.")]
Downstream = Annotated[bool, typer.Option("--downstream", "-d", help="With all that is below them.")]
Past = Annotated[bool, typer.Option("--past", help="In the runs with earlier logical dates too.")]
Future = Annotated[bool, typer.Option("--future", help="In the runs with later logical dates too.")]
_TASK_HELP = "A task, one instance such as 'shard[2]', or a task group."


class Mark(StrEnum):
    SUCCESS = "success"
    FAILED = "failed"
    SKIPPED = "skipped"


@app.command("list")
def list_tasks(
    dag_id: str,
    output: Annotated[
        OutputFormat | None, typer.Option("--output", "-o", case_sensitive=False, help="With more.")
    ] = None,
) -> None:
    """List the ids of a DAG's tasks."""
    with opened_store() as store, store.read() as tx:
        spec = store.version(tx, latest_version_key(tx, dag_id)).spec
    tasks = sorted(spec.tasks, key=lambda task: task.task_id)
    if output is None:
        print(*(task.task_id for task in tasks), sep="\n")
    else:
        keys = ("task_id", "trigger_rule", "depends_on")
        print_rows(({key: getattr(task, key) for key in keys} for task in tasks), output)


@app.command()
def state(
    dag_id: str, task_id: str, name: RunArgument, map_index: Annotated[int, typer.Option(help="If mapped.")] = -1
) -> None:
    """Print a task instance's state."""
    with opened_store() as store, store.read() as tx:
        run = named_run(tx, dag_id, name)
        found = _instance(run, instances.read_instances(tx, run.key, [task_id]), task_id, map_index)
    print(None if found.state == TaskState.NONE else found.state)


@app.command()
def failed_deps(
    dag_id: str,
    task_id: str,
    name: RunArgument,
    bundles: BundleOption = None,
    map_index: Annotated[int, typer.Option(help="If mapped.")] = -1,
    verbose: VerboseOption = False,
) -> None:
    """Say what keeps a task instance from being queued. `verdag explain` follows that to its first cause."""
    from verdag.engine.stored_run import read_stored_run
    from verdag.reports import failed_deps as deps

    with opened_store() as store, store.read() as tx:
        run = named_run(tx, dag_id, name)
        stored = read_stored_run(store, tx, run)
        dag = None if run.standalone else dags.find_dag(tx, dag_id)
    check_bundle(stored.version, bundles or ())
    instance = _instance(run, stored.instances, task_id, map_index)
    is_paused = bool(dag and dag.is_paused)
    unmet = list(deps.failed_deps(stored.explanation(), run, instance, datetime.now(UTC), is_paused=is_paused))
    print("Task instance dependencies not met:" if unmet else "Task instance dependencies are all met.")
    for check, why in unmet:
        print(one_line(f"{check}: {why}."))


@app.command()
def states_for_dag_run(dag_id: str, name: RunArgument, output: OutputOption = OutputFormat.TABLE) -> None:
    """List the state of each task instance in a run."""
    with opened_store() as store, store.read() as tx:
        run = named_run(tx, dag_id, name)
        found = instances.read_instances(tx, run.key)
    any_mapped = any(each.map_index >= 0 for each in found)
    rows = (
        {
            "dag_id": dag_id,
            "logical_date": iso(run.logical_date),
            "task_id": each.task_id,
            "state": "" if each.state == TaskState.NONE else each.state,
            "start_date": iso(each.start_date),
            "end_date": iso(each.end_date),
            **({"map_index": each.map_index if each.map_index >= 0 else ""} if any_mapped else {}),
        }
        for each in found
    )
    print_rows(rows, output)


@app.command()
def clear(
    dag_id: str,
    run_id: Annotated[str | None, typer.Option(metavar="RUN", help="One run. If not given, all served runs.")] = None,
    start_date: listing.StartOption = None,
    end_date: listing.EndOption = None,
    past: Past = False,
    future: Future = False,
    task: Annotated[list[str] | None, typer.Option(help=f"{_TASK_HELP} May be repeated.")] = None,
    task_regex: Annotated[str | None, typer.Option("--task-regex", "-t", help="Tasks whose ids it matches.")] = None,
    upstream: Upstream = False,
    downstream: Downstream = False,
    only_failed: Annotated[bool, typer.Option("--only-failed", "-f", help="Only failed or upstream_failed.")] = False,
    only_running: Annotated[bool, typer.Option("--only-running", "-r", help="Only those that are running.")] = False,
    dag_regex: Annotated[bool, typer.Option("--dag-regex", "-R", help="Take every DAG whose id it matches.")] = False,
    latest: Annotated[
        bool | None,
        typer.Option(
            "--latest-version/--same-version",
            help="The version of the DAG to run them on. The latest, unless rerun_with_latest_version is false.",
        ),
    ] = None,
    dry_run: DryRunOption = False,
    yes: YesOption = False,
    output: OutputOption = OutputFormat.TABLE,
) -> None:
    """Have tasks decided and run again. Each try is kept, with its log."""
    dates = listing.date_range(start_date, end_date)
    if run_id is not None and any(dates):
        raise InvalidInput("--run-id cannot be combined with dates.", "Use --past or --future with it.")
    if run_id is None and (past or future):
        raise InvalidInput("--past and --future need --run-id.", "Give it, or use --start-date and --end-date.")

    def apply(op: operations.Operation) -> list[operations.Cleared]:
        done = []
        for each in chosen:
            if run_id is None:
                runs = admin.runs_between(op.tx, each, *dates)
            else:
                runs = _runs_around(op, each, run_id, past, future)
            named = _named_tasks(op, each, runs, task or (), task_regex)
            tasks = operations.TaskSelection(named, upstream, downstream) if task or task_regex is not None else None
            wanted = operations.Clear(
                tasks=tasks, only_failed=only_failed, only_running=only_running, latest_version=latest
            )
            done += operations.clear_runs(op, runs, wanted)
        return done

    with opened_store() as store:
        with store.read() as tx:
            chosen = listing.matching(dag_id, (dag.dag_id for dag in admin.listed_dags(tx))) if dag_regex else [dag_id]
        wait_for_edits(store, chosen)
    if dry_run or not yes:
        with changing(dry_run=True) as op:
            planned = apply(op)
        to_clear = [each for cleared in planned for each in cleared.touched]
        print_touched(to_clear, output)
        _say_which_move(planned)
        if dry_run or not planned:
            say(f"{counted(len(to_clear), 'task instance')} to clear." if planned else _nothing_to_clear(run_id))
            return
        listing.confirm(f"Clear {counted(len(to_clear), 'task instance')}?")
    with changing() as op:
        done = apply(op)
        _say_what_they_wait_for(op, (cleared.run for cleared in done))
    touched = [each for cleared in done for each in cleared.touched]
    if yes:
        print_touched(touched, output)
        _say_which_move(done)
    say(f"{counted(len(touched), 'task instance')} cleared." if done else _nothing_to_clear(run_id))
    if left := sorted({each.task_id for cleared in done for each in cleared.outdated}):
        say(f"This leaves {reasons.listing(left)} out of date, which can hold the run until you clear that too.")


@app.command()
def mark(
    dag_id: str,
    task: Annotated[str, typer.Argument(help=_TASK_HELP)],
    name: RunArgument,
    state: Annotated[Mark, typer.Argument(case_sensitive=False)],
    upstream: Upstream = False,
    downstream: Downstream = False,
    past: Past = False,
    future: Future = False,
    note: Annotated[str | None, typer.Option(help="Why, for whoever looks later.")] = None,
    dry_run: DryRunOption = False,
    output: OutputOption = OutputFormat.TABLE,
) -> None:
    """Set a task's state, under your name. What had failed below it is decided again."""
    with changing(dry_run=dry_run) as op:
        runs = _runs_around(op, dag_id, name, past, future)
        tasks = operations.TaskSelection(_named_tasks(op, dag_id, runs, [task], None), upstream, downstream)
        marked = operations.mark_tasks(op, runs, tasks, TaskState(state))
        if not dry_run:
            if note is not None:
                operations.note_instances(op, marked, note)
            _say_what_they_wait_for(op, (each.run for each in marked))
    print_touched(marked, output)
    say(f"{counted(len(marked), 'task instance')} {'to mark' if dry_run else 'marked'} {state}.")


def _instance(run: Run, among: Iterable[Instance], task_id: str, map_index: int) -> Instance:
    found = {each.map_index: each for each in among if each.task_id == task_id}
    if map_index not in found:
        remedy = f"Give --map-index, from {min(found)} to {max(found)}." if found else "See `verdag tasks list`."
        raise NotFound(f"The run `{run.run_id}` has no task `{label(task_id, map_index)}`.", remedy)
    return found[map_index]


def _runs_around(op: operations.Operation, dag_id: str, name: str, past: bool, future: bool) -> list[Run]:
    run = named_run(op.tx, dag_id, name)
    if (past or future) and (run.standalone or run.logical_date is None):
        raise InvalidInput(f"`{run.run_id}` has no past or future.", "They need a served run with a logical date.")
    return operations.runs_around(op.tx, run, past=past, future=future)


def _named_tasks(
    op: operations.Operation, dag_id: str, runs: Sequence[Run], names: Iterable[str], pattern: str | None
) -> list[str | InstanceKey]:
    keys = {latest_version_key(op.tx, dag_id), *(run.version_key for run in runs)}
    specs = [op.store.version(op.tx, key).spec for key in keys]
    task_ids = {task.task_id for spec in specs for task in spec.tasks}
    named: list[str | InstanceKey] = [] if pattern is None else [*listing.matching(pattern, task_ids)]
    for name in names:
        indexed = re.fullmatch(r"(.+)\[([0-9]{1,9})\]", name)
        with_group = [spec for spec in specs if name in spec.about.groups]
        if indexed and indexed[1] in task_ids:
            named.append((indexed[1], int(indexed[2])))
        elif name in task_ids:
            named.append(name)
        elif with_group:
            named += [task_id for spec in with_group for task_id in operations.tasks_in_group(spec, name)]
        else:
            raise NotFound(f"`{dag_id}` has no task or group `{name}`.", f"See `verdag tasks list {dag_id}`.")
    return named


def _say_what_they_wait_for(op: operations.Operation, runs: Iterable[Run]) -> None:
    for run in {run.dag_id: run for run in runs}.values():
        say_what_it_waits_for(op.tx, run)


def _say_which_move(cleared: Sequence[operations.Cleared]) -> None:
    if moved := sum(each.moved for each in cleared):
        gone = sorted({instance.task_id for each in cleared for instance in each.removed})
        lacking = f", which no longer has {reasons.listing(gone)}" if gone else ""
        say(f"This moves {counted(moved, 'run')} to the latest version{lacking}.")


def _nothing_to_clear(run_id: str | None) -> str:
    return "Nothing to clear." + ("" if run_id else " A run made by `verdag run` is reached only with --run-id.")
