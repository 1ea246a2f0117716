"""`verdag tasks test`."""

import asyncio
import difflib
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from verdag.cli.common import ACCEPTED, NOT_ACCEPTED, DagOption, PathArgument, current_user, opened_store
from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.dates import parse_moment
from verdag.core.model.documents import parse_conf
from verdag.core.model.errors import InvalidInput, NotFound
from verdag.core.model.reasons import Reason, Why, describe, label, listing
from verdag.core.model.spec import DagSpec, TaskSpec
from verdag.reports.terminal import printable
from verdag.settings import load_settings

_XCOM_HELP = "What another task returned. For a mapped one, give a list. Repeat it for each."


def try_task(
    path: PathArgument,
    task: Annotated[str, typer.Argument(metavar="TASK", help="The task's id.")],
    dag: DagOption = None,
    conf: Annotated[str | None, typer.Option(metavar="JSON", help="The run's conf, a JSON object.")] = None,
    logical_date: Annotated[str | None, typer.Option(metavar="DATE", help="By default now.")] = None,
    map_index: Annotated[int | None, typer.Option(metavar="N", min=0, help="Of a mapped task; by default 0.")] = None,
    xcom: Annotated[list[str] | None, typer.Option(metavar="TASK=JSON", help=_XCOM_HELP)] = None,
    run_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Take XComs, conf and dates from this stored run, or `latest`.")
    ] = None,
    answer: Annotated[list[str] | None, typer.Option(metavar="OPTION", help="For a task that asks a person.")] = None,
    answer_param: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A field of its form.")] = None,
) -> None:
    """Run one task alone, in the foreground, where breakpoint() works. No run, state or XCom is stored."""
    overrides: dict[str, Any] = {} if conf is None else {"conf": parse_conf(conf)}
    if logical_date is not None:
        overrides["logical_date"] = parse_moment(logical_date, "--logical-date")
    results = dict(map(_given_result, xcom or ()))
    name, report = asyncio.run(
        _try(path, dag, task, map_index, run_id, overrides, results, answer or [], answer_param or [])
    )
    print(printable(f"`{name}`: {_ending(report)}"), file=sys.stderr)
    raise typer.Exit(NOT_ACCEPTED if report.outcome is Outcome.FAILED else ACCEPTED)


async def _try(
    path: Path,
    dag_id: str | None,
    task_id: str,
    map_index: int | None,
    run_id: str | None,
    overrides: dict[str, Any],
    results: dict[str, Any],
    answer: list[str],
    answer_params: list[str],
) -> tuple[str, Report]:
    from verdag.dagfiles.load import codes_under, load_dag
    from verdag.engine.agent import Runtime
    from verdag.engine.agent.foreground import foreground

    codes_under(path)
    settings = load_settings()
    async with Runtime(settings) as runtime, foreground(settings) as terminal:
        from verdag.engine.task_test import Trial, scratch_store, trial_run
        from verdag.engine.taskapi import TaskApi
        from verdag.engine.taskapi.given_answer import GivenAnswer

        with opened_store(settings) as store, scratch_store(settings) as scratch:
            runtime.plane = TaskApi(store)
            dag = await load_dag(path, dag_id, runtime)
            task, *_ = (_task(dag.spec, each) for each in (task_id, *results))
            if map_index is not None and not task.mapping:
                raise InvalidInput(f"`{task_id}` is not mapped.", "Leave --map-index out.")
            index = (map_index or 0) if task.mapping else -1
            given = GivenAnswer(answer, answer_params, current_user(), _say)
            run = await trial_run(store, runtime, dag, run_id, overrides)
            trial = Trial(store, scratch, dag, run, _say, given)
            trial.prepare(task, index, results)
            report = await trial.run(task, index, runtime, terminal)
            return label(task_id, index), report


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _given_result(text: str) -> tuple[str, Any]:
    task_id, _, value = text.partition("=")
    try:
        return task_id.strip(), msgspec.json.decode(value)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        remedy = """Write it like --xcom 'extract={"rows": 3}', and put text in double quotes."""
        raise InvalidInput(f"--xcom {text[:100]!r} is not TASK=JSON.", remedy) from None


def _task(spec: DagSpec, task_id: str) -> TaskSpec:
    tasks = {task.task_id: task for task in spec.tasks}
    if task_id not in tasks:
        nearest = difflib.get_close_matches(task_id, tasks, n=len(tasks) or 1, cutoff=0)
        raise NotFound(f"`{spec.dag_id}` has no task `{task_id}`.", f"It has {listing(nearest)}.")
    return tasks[task_id]


def _ending(report: Report) -> str:
    if report.outcome is Outcome.FAILED:
        return f"failed, {describe(Reason(report.why or Why.RAISED, detail=report.detail))}"
    decided = (
        f", with the decision {msgspec.json.encode(report.skip_decision).decode()}" if report.skip_decision else ""
    )
    return f"{report.outcome}{decided}" + (f": {report.detail}" if report.detail else "")
