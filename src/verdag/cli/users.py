"""`verdag users`: who may log in to the API and the UI."""

import sys
from typing import Annotated

import typer
from rich.table import Table

from verdag.cli.common import JsonOption, console, current_user, opened_store, print_json
from verdag.core.model.errors import InvalidInput
from verdag.core.model.users import Role
from verdag.engine.api.auth import accounts
from verdag.engine.store.users import list_users

app = typer.Typer(help="Manage who may log in.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The user's name.")]
FromStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from standard input. Else one is made up.")
]


@app.command("list")
def list_(as_json: JsonOption = False) -> None:
    """List the users and their roles."""
    with opened_store() as store, store.read() as tx:
        users = list_users(tx)
    if as_json:
        print_json([{"username": user.name, "role": user.role, "created_at": user.created_at} for user in users])
        return
    table = Table("username", "role", "created", box=None, pad_edge=False)
    for user in users:
        table.add_row(user.name, user.role, user.created_at.date().isoformat())
    console().print(table)


@app.command()
def create(
    name: Name,
    role: Annotated[Role, typer.Option("--role", "-r", case_sensitive=False)] = Role.VIEWER,
    password_stdin: FromStdin = False,
) -> None:
    """Add a user."""
    password = _password(password_stdin)
    with opened_store() as store:
        accounts.create_user(store, name, role, password, by=current_user())
    _report(f"Created the {role} {name}.", None if password_stdin else password)


@app.command()
def reset_password(name: Name, password_stdin: FromStdin = False) -> None:
    """Give a user a new password, which logs them out everywhere."""
    password = _password(password_stdin)
    with opened_store() as store:
        accounts.reset_password(store, name, password, by=current_user())
    _report(f"Changed the password of {name}.", None if password_stdin else password)


@app.command()
def set_role(name: Name, role: Annotated[Role, typer.Argument(case_sensitive=False)]) -> None:
    """Change a user's role. It holds from their next request."""
    with opened_store() as store:
        accounts.set_role(store, name, role, by=current_user())
    print(f"{name} now has the role {role}.")


@app.command()
def delete(name: Name) -> None:
    """Remove a user. The event log keeps their name."""
    with opened_store() as store:
        accounts.delete_user(store, name, by=current_user())
    print(f"Deleted {name}.")


def _password(from_stdin: bool) -> str:
    """Never from a flag, which the shell's history and `ps` would show."""
    if not from_stdin:
        return accounts.random_password()
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    try:
        return sys.stdin.buffer.readline(16 * accounts.PASSWORD_CHARS).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InvalidInput("The password is not UTF-8 text.", "Save it as UTF-8.") from None


def _report(done: str, made_up: str | None) -> None:
    print(f"{done} The password, which is not shown again: {made_up}" if made_up else done)
