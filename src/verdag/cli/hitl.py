"""`verdag hitl`: see what human-in-the-loop tasks ask, and answer them."""

import re
from typing import Annotated, Any

import typer
from sqlalchemy import Connection, Row

from verdag.cli.common import current_user, opened_store
from verdag.cli.listing import OutputFormat, OutputOption, RunArgument, iso, print_rows, say
from verdag.cli.operation_options import changing, named_run, say_what_it_waits_for
from verdag.core.model.errors import Conflict, InvalidInput, NotFound
from verdag.core.model.hitl import Person, Request
from verdag.core.model.hitl_input import typed_input
from verdag.core.model.instances import InstanceKey
from verdag.core.model.reasons import label, listing
from verdag.core.model.runs import Run
from verdag.engine.operations import answering
from verdag.engine.store import hitl
from verdag.engine.store.instances import read_instances
from verdag.engine.store.queries.hitl import requests_of_any_run
from verdag.reports.hitl import answer_command, request_lines
from verdag.reports.terminal import one_line

app = typer.Typer(help="List and answer what tasks ask of people.", no_args_is_help=True)

DagArgument = Annotated[str, typer.Argument(metavar="DAG", help="The DAG's id.")]
TaskArgument = Annotated[str, typer.Argument(metavar="TASK", help="A task id, or TASK[N] for a mapped one.")]


@app.command("list")
def list_requests(
    dag_id: Annotated[str | None, typer.Argument(metavar="[DAG]", help="By default every DAG.")] = None,
    name: Annotated[str | None, typer.Argument(metavar="[RUN]", help="By default every run.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Also those that no longer wait.")] = False,
    output: OutputOption = OutputFormat.TABLE,
) -> None:
    """List the requests that wait for an answer."""
    with opened_store() as store, store.read() as tx:
        run_key = named_run(tx, dag_id, name).key if dag_id and name else None
        rows = requests_of_any_run(tx, dag_id, run_key, only_pending=not every)
    print_rows((_listed(row, with_answer=every) for row in rows), output)


@app.command()
def show(dag_id: DagArgument, name: RunArgument, task: TaskArgument) -> None:
    """Print a task's whole request, and its answer if it has one."""
    with opened_store() as store, store.read() as tx:
        run = named_run(tx, dag_id, name)
        rows = requests_of_any_run(tx, dag_id, run.key, only_pending=False)
        key = _key(tx, run, task)
    row = next((each for each in rows if (each.task_id, each.map_index) == key), None)
    if row is None:
        raise NotFound(f"`{task}` has asked for no input in `{run.run_id}`.", "See `verdag hitl list --all`.")
    detail = hitl.as_detail(row)
    print(*request_lines(task, detail.request), sep="\n")
    if detail.answer:
        print(one_line(f"  It has its answer: {detail.answer.told()}."))
    else:
        print(f"  To answer: {answer_command(dag_id, run.run_id, task, detail.request)}")


@app.command()
def answer(
    dag_id: DagArgument,
    name: RunArgument,
    task: TaskArgument,
    options: Annotated[list[str], typer.Argument(metavar="OPTION...", help="What you choose.")],
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A field of the form. Repeat it for each.")
    ] = None,
    for_user: Annotated[
        str | None, typer.Option("--for", metavar="USER", help="Answer for this assigned user. Both are recorded.")
    ] = None,
) -> None:
    """Answer a task's request, so that it goes on."""
    with changing() as op:
        run = named_run(op.tx, dag_id, name)
        asked = answering.open_request(op, run, _key(op.tx, run, task))
        if not asked.is_awaited:
            raise Conflict(f"`{task}` no longer waits for an answer.", "Clear the task to be asked again.")
        request = asked.detail.request
        person = _person(request, for_user)
        request.check_choice(options)
        given = answering.answer(op, asked, person, options, typed_input(request, param or (), "--param"))
        say(f"`{task}`: {given.told()}.")
        say_what_it_waits_for(op.tx, asked.run)


def _key(tx: Connection, run: Run, task: str) -> InstanceKey:
    if indexed := re.fullmatch(r"(.+)\[(\d{1,9})\]", task):
        return indexed[1], int(indexed[2])
    if any(each.map_index >= 0 for each in read_instances(tx, run.key, [task])):
        raise InvalidInput(f"`{task}` is mapped, and each instance asks for itself.", f"Name one, like '{task}[0]'.")
    return task, -1


def _person(request: Request, for_user: str | None) -> Person:
    """Whoever can run this can write to the database, so the check only keeps a mistake from passing unrecorded."""
    user = current_user()
    if not request.is_for(for_user or user):
        assigned = listing([each.id for each in request.assigned_users])
        raise InvalidInput(
            f"The request is assigned to {assigned}, not to `{for_user or user}`.",
            "To answer for one of them, give --for USER. The answer then has both names.",
        )
    return Person(user, user if for_user in (None, user) else f"{user} for {for_user}")


def _listed(row: Row[Any], *, with_answer: bool) -> dict[str, Any]:
    listed = {
        "dag_id": row.dag_id,
        "run_id": row.run_id,
        "task": label(row.task_id, row.map_index),
        "subject": row.subject,
        "options": row.options,
        "assigned_users": [each.id for each in row.assigned_users],
        "timeout_at": iso(row.due_at if row.responded_at is None else None),
    }
    answered = {
        "state": row.state,
        "chosen_options": row.chosen_options,
        "responded_by": row.responded_by_name,
        "responded_at": iso(row.responded_at),
    }
    return listed | answered if with_answer else listed
