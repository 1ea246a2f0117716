"""`verdag db`: the schema, and pruning."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from verdag.cli.common import current_user, opened_store
from verdag.cli.listing import DryRunOption, YesOption, confirm
from verdag.core.model.dates import parse_moment
from verdag.core.model.wording import counted
from verdag.engine.operations import pruning
from verdag.engine.store import schema

app = typer.Typer(help="Migrate and prune the database.", no_args_is_help=True)


@app.command()
def migrate() -> None:
    """Create the database or bring it up to date. Every other command does so too, when it has to."""
    with opened_store() as store, store.read() as tx:
        print(f"The schema of {store.name} is {schema.stored_revision(tx)}, the newest.")


@app.command()
def clean(
    before: Annotated[
        str, typer.Option("--before", "--clean-before-timestamp", metavar="DATE", help="Runs that ended before this.")
    ],
    force: Annotated[bool, typer.Option("--force", help="Runs that were not accepted too.")] = False,
    dag_ids: Annotated[str, typer.Option(help="Only these DAGs, separated by commas.")] = "",
    dry_run: DryRunOption = False,
    yes: YesOption = False,
) -> None:
    """Delete old runs with their logs, and the events, versions and code that no run needs. A terminal is asked."""
    names = tuple(filter(None, map(str.strip, dag_ids.split(","))))
    wanted = pruning.Pruning(parse_moment(before, "--before"), force, names)
    with opened_store() as store:
        going, kept = pruning.count_runs(store, wanted)
        which = f"{counted(going, 'run')} that ended before {wanted.before.isoformat()}"
        if dry_run:
            print(f"Would delete {which}.")
        else:
            if not yes and sys.stdin.isatty():
                confirm(f"Delete {which}, and other history as old?")
            deleted = pruning.prune(store, wanted, current_user(), datetime.now(UTC))
            counts = (f"{name}: {count:,}" for name, count in deleted.items() if count or name == "runs")
            print(f"Deleted {', '.join(counts)}.")
    if kept:
        print(f"Kept, since not accepted: {counted(kept, 'run')}. --force deletes those too.")
