"""`verdag pools`, with Airflow's verbs and flags."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from verdag.cli.common import opened_store
from verdag.cli.listing import TAKES_NEGATIVES, OutputFormat, OutputOption, print_rows, say
from verdag.cli.operation_options import changing
from verdag.core.model.configuration import Pool
from verdag.core.model.wording import counted
from verdag.engine.import_export.files import write_private
from verdag.engine.import_export.pools import format_pools, read_pools
from verdag.engine.operations.configuration import PoolEditor
from verdag.engine.store import pools

app = typer.Typer(help="Manage pools, which limit how many tasks run at once across all runs.", no_args_is_help=True)


@app.command("list")
def list_pools(output: OutputOption = OutputFormat.TABLE) -> None:
    """List the pools."""
    with opened_store() as store, store.read() as tx:
        _show(pools.all_pools(tx), output)


@app.command()
def get(pool: str, output: OutputOption = OutputFormat.TABLE) -> None:
    """Show one pool."""
    with opened_store() as store, store.read() as tx:
        if (found := pools.find_pool(tx, pool)) is None:
            raise pools.missing(pool)
    _show([found], output)


@app.command("set", context_settings=TAKES_NEGATIVES)
def set_pool(
    pool: str,
    slots: Annotated[int, typer.Argument(help="-1 for no limit.")],
    description: Annotated[str, typer.Argument()] = "",
    include_deferred: Annotated[bool, typer.Option("--include-deferred", help="Deferred tasks keep slots.")] = False,
    output: OutputOption = OutputFormat.TABLE,
) -> None:
    """Add a pool, or replace it. A server acts on it at once."""
    new = Pool(pool, slots, description, include_deferred)
    _save([new])
    _show([new], output)


@app.command()
def delete(pool: str, output: OutputOption = OutputFormat.TABLE) -> None:
    """Delete a pool. Tasks that name it wait until it is there again."""
    with changing() as op:
        editor = PoolEditor(op)
        found = pools.find_pool(op.tx, pool)
        editor.delete(pool, pool=pool)
    _show(filter(None, [found]), output)


@app.command("import")
def import_pools(file: Annotated[Path, typer.Argument(help="A JSON file, such as Airflow exports.")]) -> None:
    """Add or replace the pools in a file: all of them, or after an error none."""
    found = read_pools(file)
    _save(found)
    say(f"{counted(len(found), 'pool')} imported.")


@app.command()
def export(file: Annotated[Path, typer.Argument(help="A JSON file, or - for standard output.")]) -> None:
    """Write all pools in the form that Airflow imports."""
    with opened_store() as store, store.read() as tx:
        found = pools.all_pools(tx)
    write_private(file, format_pools(found))
    say(f"{counted(len(found), 'pool')} exported.")


def _save(new: Iterable[Pool]) -> None:
    with changing() as op:
        editor = PoolEditor(op)
        for pool in new:
            editor.save(pool, "set", pool=pool.name, slots=pool.slots)


def _show(found: Iterable[Pool], output: OutputFormat) -> None:
    keys = ("slots", "description", "include_deferred")
    print_rows(({"pool": pool.name, **{key: getattr(pool, key) for key in keys}} for pool in found), output)
