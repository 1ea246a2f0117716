"""`verdag connections`, with Airflow's verbs and flags."""

import asyncio
import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import asdict, replace

from verdag.airflow_config import airflow_setting
from verdag.cli.airflow_flags import VerboseOption
from verdag.cli.common import ACCEPTED, COULD_NOT, opened_store
from verdag.cli.listing import HideSensitive, OutputFormat, OutputOption, ShowValues, print_rows, say
from verdag.cli.operation_options import changing
from verdag.core.model import reasons
from verdag.core.model.configuration import SavedConnection
from verdag.core.model.errors import Conflict, InvalidInput
from verdag.core.model.wording import counted
from verdag.engine.import_export.connections import format_connections, parse_connection, read_connections, to_uri
from verdag.engine.import_export.files import format_of, write_private
from verdag.engine.operations.configuration import ConnectionEditor
from verdag.engine.secret_key import Cipher
from verdag.engine.store import connections
from verdag.masking import MASK
from verdag.reports.terminal import printable
from verdag.settings import load_settings

app = typer.Typer(help="Manage Connections. Their passwords and extras are stored encrypted.", no_args_is_help=True)


class FileFormat(StrEnum):
    JSON = "json"
    YAML = "yaml"
    ENV = "env"


class LineFormat(StrEnum):
    URI = "uri"
    JSON = "json"


@app.command("list")
def list_connections(
    output: OutputOption = OutputFormat.TABLE, show_values: ShowValues = False, hide_sensitive: HideSensitive = False
) -> None:
    """List the ids and types."""
    with opened_store() as store, store.read() as tx:
        if show_values:
            found = connections.all_connections(tx, Cipher(store.settings))
            rows = [_details(each, hidden=hide_sensitive) for each in found]
        else:
            rows = [{"conn_id": name, "conn_type": kind} for name, kind in connections.connection_types(tx).items()]
    print_rows(rows, output)


@app.command()
def get(conn_id: str, output: OutputOption = OutputFormat.TABLE) -> None:
    """Print a stored Connection, its password included."""
    with opened_store() as store, store.read() as tx:
        found = connections.find_connection(tx, Cipher(store.settings), conn_id)
    if found is None:
        raise connections.missing(conn_id)
    print_rows([_details(found)], output)


@app.command()
def add(
    conn_id: str,
    conn_uri: Annotated[str | None, typer.Option(help="All of it, as a URI.")] = None,
    conn_json: Annotated[str | None, typer.Option(help="All of it, as a JSON object.")] = None,
    conn_type: Annotated[str | None, typer.Option(help="Such as postgres or http.")] = None,
    conn_host: str | None = None,
    conn_login: str | None = None,
    conn_password: str | None = None,
    conn_schema: str | None = None,
    conn_port: str | None = None,
    conn_extra: Annotated[str | None, typer.Option(help="A JSON object.")] = None,
    conn_description: str | None = None,
) -> None:
    """Add a Connection from a URI, from JSON, or field by field."""
    fields = {"conn_type": conn_type, "host": conn_host, "login": conn_login}
    fields |= {"password": conn_password, "schema": conn_schema, "port": conn_port}
    ways = [way for way in (conn_uri, conn_json, fields if any(fields.values()) else None) if way is not None]
    if len(ways) != 1:
        raise InvalidInput("Give the Connection in one way.", "Use --conn-uri, --conn-json, or --conn-type and fields.")
    new = parse_connection(conn_id, ways[0])
    new = replace(new, extra=conn_extra or new.extra, description=conn_description or new.description)
    if _save([new], overwrite=False):
        raise Conflict(f"The Connection `{conn_id}` exists already.", "Delete it first, or choose another id.")
    say(f"Connection {conn_id} added.")


@app.command()
def delete(conn_id: str) -> None:
    """Delete a Connection."""
    with changing() as op:
        ConnectionEditor(op).delete(conn_id, conn_id=conn_id)
    say(f"Connection {conn_id} deleted.")


@app.command("test")
def try_connection(conn_id: str, verbose: VerboseOption = False) -> int:
    """Have a Connection's hook try it. As on Airflow, the setting test_connection must be Enabled."""
    from verdag.cli.dag_lookup import dag_folders
    from verdag.engine.agent import connection_test
    from verdag.engine.taskapi import TaskApi

    if (airflow_setting("test_connection", "core", load_settings().airflow_home) or "").lower() != "enabled":
        remedy = "Set AIRFLOW__CORE__TEST_CONNECTION=Enabled."
        raise InvalidInput("Testing connections is disabled by [core] test_connection, as it is by default.", remedy)
    print(f"Retrieving connection: {conn_id!r}", flush=True)
    with opened_store() as store:
        root = next(iter(dag_folders(store)), store.settings.dags)
        trying = connection_test.try_connection(store.settings, TaskApi(store), root, conn_id, show_logs=verbose)
        tried = asyncio.run(trying)
    if not tried.is_found:
        print("\nConnection not found.")
    else:
        print("\nConnection success!" if tried.works else f"\nConnection failed!\n{printable(tried.message)}")
    return ACCEPTED if tried.works else COULD_NOT


@app.command("import")
def import_connections(
    file: Annotated[Path, typer.Argument(help="A .json, .yaml or .env file, such as Airflow exports.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace those whose ids are taken.")] = False,
) -> None:
    """Add the Connections in a file: all of them, or after an error none."""
    found = read_connections(file)
    skipped = _save(found, overwrite=overwrite)
    say(f"{counted(len(found) - len(skipped), 'Connection')} imported.")
    if skipped:
        say(f"Left as they were, for want of --overwrite: {reasons.listing(skipped)}.")


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="A .json, .yaml or .env file, or - for standard output.")],
    file_format: Annotated[
        FileFormat | None, typer.Option("--file-format", "--format", case_sensitive=False, help="If not by its name.")
    ] = None,
    serialization_format: Annotated[
        LineFormat | None, typer.Option(case_sensitive=False, help="What each line of an env file holds.")
    ] = None,
) -> None:
    """Write all Connections, unencrypted, in a form that Airflow imports."""
    kind = file_format or (FileFormat.JSON if str(file) == "-" else format_of(file))
    if serialization_format and kind != FileFormat.ENV:
        raise InvalidInput("--serialization-format is only for env files.", "Leave it out.")
    with opened_store() as store, store.read() as tx:
        found = connections.all_connections(tx, Cipher(store.settings))
    write_private(file, format_connections(found, kind, uris=serialization_format != LineFormat.JSON))
    say(f"{counted(len(found), 'Connection')} exported.")


def _save(new: list[SavedConnection], *, overwrite: bool) -> list[str]:
    """The ids that were skipped."""
    with changing() as op:
        editor = ConnectionEditor(op)
        taken = {} if overwrite else connections.connection_types(op.tx)
        for each in new:
            if each.conn_id not in taken:
                editor.save(each, "set", conn_id=each.conn_id)
    return [each.conn_id for each in new if each.conn_id in taken]


def _details(saved: SavedConnection, *, hidden: bool = False) -> dict[str, Any]:
    row = asdict(saved)
    extra = row.pop("extra")
    if hidden:
        uri = to_uri(replace(saved, login=None, password=None, extra=None))
        return row | {"password": saved.password and MASK, "extra_dejson": MASK if extra else {}, "get_uri": uri}
    return row | {"extra_dejson": json.loads(extra or "{}"), "get_uri": to_uri(saved)}
