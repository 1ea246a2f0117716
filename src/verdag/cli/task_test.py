"""`verdag tasks test` and `verdag tasks render`."""

import asyncio
import functools
import os
import re
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from msgspec import Struct

from verdag.cli.airflow_flags import BundleOption, VerboseOption, with_variables
from verdag.cli.common import ACCEPTED, NOT_ACCEPTED, DagOption, current_user, opened_store
from verdag.core.model.attempts import Outcome, Report
from verdag.core.model.dates import parse_moment
from verdag.core.model.documents import parse_conf
from verdag.core.model.errors import InvalidInput, NotFound, VerdagError
from verdag.core.model.questions import Unanswered
from verdag.core.model.reasons import Reason, Why, describe
from verdag.reports.terminal import printable
from verdag.settings import Settings, load_settings

if TYPE_CHECKING:
    from verdag.dagfiles.found import LoadedDag
    from verdag.engine.agent import Runtime
    from verdag.engine.store.database import Store
    from verdag.engine.task_test import Trial, TrialRequest

_XCOM_HELP = "What another task returned. For a mapped one, give a list. Repeat it for each."
_RULE = "# " + "-" * 58

DagArgument = Annotated[str, typer.Argument(metavar="DAG", help="A DAG's id, or a DAG file, folder or dag.json.")]
TaskArgument = Annotated[str, typer.Argument(metavar="TASK", help="The task's id.")]
WhenArgument = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run id, a logical date, or `latest`.")]
ConfOption = Annotated[str | None, typer.Option("--conf", metavar="JSON", help="The run's conf, a JSON object.")]
IndexOption = Annotated[int | None, typer.Option(metavar="N", min=-1, help="Of a mapped task; by default 0.")]
XcomOption = Annotated[list[str] | None, typer.Option("--xcom", metavar="TASK=JSON", help=_XCOM_HELP)]


class _Place(Struct, frozen=True):
    """How the command line names the DAG."""

    name: str
    dag_id: str | None  # as --dag
    bundles: Sequence[str]
    run: str | None

    @property
    def may_be_id(self) -> bool:
        return self.dag_id is None and bool(re.fullmatch(r"[\w.-]+", self.name) and self.name.strip("."))


def try_task(
    name: DagArgument,
    task: TaskArgument,
    run: WhenArgument = None,
    dag: DagOption = None,
    bundles: BundleOption = None,
    conf: ConfOption = None,
    task_params: Annotated[
        str | None, typer.Option("--task-params", "-t", metavar="JSON", help="Values for the task's params.")
    ] = None,
    env_vars: Annotated[
        str | None, typer.Option(metavar="JSON", help="Environment variables for the import and the task.")
    ] = None,
    logical_date: Annotated[str | None, typer.Option(metavar="DATE", help="By default now.")] = None,
    map_index: IndexOption = None,
    xcom: XcomOption = None,
    run_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Take XComs, conf and dates from this stored run, or `latest`.")
    ] = None,
    answer: Annotated[list[str] | None, typer.Option(metavar="OPTION", help="For a task that asks a person.")] = None,
    answer_param: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A field of its form.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only print its rendered fields.")] = False,
    post_mortem: Annotated[bool, typer.Option("--post-mortem", "-m", help="Start pdb where it fails.")] = False,
    verbose: VerboseOption = False,
) -> int:
    """Run one task alone, in the foreground, where breakpoint() works. No run, state or XCom is stored."""
    from verdag.engine.task_test import TrialRequest

    if run is not None and (run_id is not None or logical_date is not None):
        raise InvalidInput("RUN cannot be given with --run-id or --logical-date.", "Name the run in one way.")
    of_a_try = {"--post-mortem": post_mortem, "--answer": answer, "--answer-param": answer_param}
    if dry_run and (given := [flag for flag, value in of_a_try.items() if value]):
        raise InvalidInput(f"{given[0]} cannot be given with --dry-run, which runs no task.", "Give one of them.")
    wanted = TrialRequest(
        task_id=task,
        map_index=map_index,
        run_id=run_id,
        conf=None if conf is None else parse_conf(conf),
        logical_date=None if logical_date is None else parse_moment(logical_date, "--logical-date"),
        params=parse_conf(task_params, "--task-params") if task_params else {},
        results=dict(map(_given_result, xcom or ())),
        answer=answer or (),
        answer_params=answer_param or (),
    )
    settings, place = load_settings(), _checked(_Place(name, dag, bundles or (), run))
    with with_variables({"AIRFLOW_TEST_MODE": "True", **_variables(env_vars)}):
        if dry_run:
            _print_fields(asyncio.run(_render(settings, place, wanted)))
            return ACCEPTED
        label, report = asyncio.run(_try(settings, place, wanted, post_mortem=post_mortem))
    _say(f"`{label}`: {_ending(report)}")
    return NOT_ACCEPTED if report.outcome is Outcome.FAILED else ACCEPTED


def render(
    name: DagArgument,
    task: TaskArgument,
    run: WhenArgument = None,
    dag: DagOption = None,
    bundles: BundleOption = None,
    conf: ConfOption = None,
    map_index: IndexOption = None,
    xcom: XcomOption = None,
    verbose: VerboseOption = False,
) -> None:
    """Print a task's templated fields as they are rendered for a run or a date, with secrets masked."""
    from verdag.engine.task_test import TrialRequest

    wanted = TrialRequest(
        task_id=task,
        map_index=map_index,
        conf=None if conf is None else parse_conf(conf),
        results=dict(map(_given_result, xcom or ())),
    )
    _print_fields(asyncio.run(_render(load_settings(), _checked(_Place(name, dag, bundles or (), run)), wanted)))


async def _try(settings: Settings, place: _Place, wanted: "TrialRequest", *, post_mortem: bool) -> tuple[str, Report]:
    from verdag.engine.agent import Runtime
    from verdag.engine.agent.foreground import foreground

    async with Runtime(settings) as runtime, foreground(settings) as terminal, _trial(runtime, place, wanted) as trial:
        return trial.label, await trial.run(runtime, terminal, post_mortem=post_mortem)


async def _render(settings: Settings, place: _Place, wanted: "TrialRequest") -> dict[str, str]:
    from verdag.engine.agent import Runtime

    async with Runtime(settings) as runtime, _trial(runtime, place, wanted) as trial:
        try:
            return await trial.render(runtime)
        except Unanswered as error:
            raise VerdagError("\n".join(filter(None, [error.message, error.traceback])), error.remedy) from None


@asynccontextmanager
async def _trial(runtime: "Runtime", place: _Place, wanted: "TrialRequest") -> "AsyncIterator[Trial]":
    from verdag.engine.store.scratch import scratch_store
    from verdag.engine.task_test import Trial, trial_run
    from verdag.engine.taskapi import TaskApi
    from verdag.engine.taskapi.given_answer import GivenAnswer

    with opened_store(runtime.settings) as store, scratch_store(runtime.settings) as scratch:
        runtime.plane = TaskApi(store)
        dag = await _load(store, runtime, place)
        if place.run is not None:
            wanted = _in_named_run(store, dag.spec.dag_id, place.run, wanted)
        given = GivenAnswer(wanted.answer, wanted.answer_params, current_user(), _say)
        yield Trial(store, scratch, dag, await trial_run(store, runtime, dag, wanted), wanted, _say, given)


def _checked(place: _Place) -> _Place:
    """Before Airflow is imported."""
    from verdag.dagfiles.load import codes_under

    if not place.may_be_id:
        codes_under(Path(place.name))
        if place.bundles:
            raise InvalidInput("--bundle-name cannot be given with a path.", "Give the DAG's id in place of the path.")
    return place


async def _load(store: "Store", runtime: "Runtime", place: _Place) -> "LoadedDag":
    """A name such as `sales` may be both a DAG's id and a folder. It is the id first only in Airflow's own forms."""
    from verdag.cli.dag_lookup import find_dag
    from verdag.dagfiles.load import load_dag

    path = Path(place.name)
    by_id = functools.partial(find_dag, store, runtime, place.name, place.bundles)
    by_path = functools.partial(load_dag, path, place.dag_id, runtime)
    if not place.may_be_id:
        return await by_path()
    if place.bundles or not (path.suffix in (".py", ".zip", ".json") or os.path.exists(path)):  # noqa: PTH110
        return await by_id()
    errors = []
    for way in (by_id, by_path) if place.run else (by_path, by_id):
        try:
            return await way()
        except (NotFound, InvalidInput) as error:
            errors.append(error)
    raise next((each for each in errors if not isinstance(each, NotFound)), errors[0])


def _in_named_run(store: "Store", dag_id: str, name: str, wanted: "TrialRequest") -> "TrialRequest":
    """As on Airflow, a run that is not stored is made up."""
    from verdag.cli.operation_options import find_named_run

    with store.read() as tx:
        if stored := find_named_run(tx, dag_id, name):
            return msgspec.structs.replace(wanted, run_id=stored.run_id)
    try:
        return msgspec.structs.replace(wanted, logical_date=parse_moment(name, "RUN"), is_due_after_interval=True)
    except InvalidInput as error:
        _say(f"`{dag_id}` has no run `{name}`, so one without a logical date is made up. {error.message}")
        return msgspec.structs.replace(wanted, undated_run_id=name)


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _print_fields(fields: dict[str, str]) -> None:
    for name, value in fields.items():
        text = "\n".join([_RULE, f"# property: {name}", _RULE, value])
        print(printable(text) if sys.stdout.isatty() else text)  # a pipe may run it, so there it stays exact


def _variables(text: str | None) -> dict[str, str]:
    variables = parse_conf(text, "--env-vars") if text else {}
    for name, value in variables.items():
        if not (re.fullmatch("[^=\0]+", name) and isinstance(value, str) and "\0" not in value):
            raise InvalidInput(f"--env-vars cannot set {name[:100]!r}.", 'Give text for each, as in {"LIMIT": "10"}.')
    return variables


def _given_result(text: str) -> tuple[str, Any]:
    task_id, _, value = text.partition("=")
    try:
        return task_id.strip(), msgspec.json.decode(value)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        remedy = """Write it like --xcom 'extract={"rows": 3}', and put text in double quotes."""
        raise InvalidInput(f"--xcom {text[:100]!r} is not TASK=JSON.", remedy) from None


def _ending(report: Report) -> str:
    if report.outcome is Outcome.FAILED:
        return f"failed, {describe(Reason(report.why or Why.RAISED, detail=report.detail))}"
    decided = (
        f", with the decision {msgspec.json.encode(report.skip_decision).decode()}" if report.skip_decision else ""
    )
    return f"{report.outcome}{decided}" + (f": {report.detail}" if report.detail else "")
