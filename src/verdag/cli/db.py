"""`verdag db`: whether it answers, the schema, and pruning."""

import sys
import time
from datetime import UTC, datetime
from typing import Annotated

import typer

from verdag.cli.airflow_flags import VerboseOption
from verdag.cli.common import current_user, opened_store
from verdag.cli.listing import DryRunOption, YesOption, confirm, say
from verdag.core.model.dates import parse_moment
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.wording import counted
from verdag.engine.operations import pruning
from verdag.engine.store import schema
from verdag.engine.store.database import Store
from verdag.settings import load_settings

app = typer.Typer(help="Check, migrate and prune the database.", no_args_is_help=True)


@app.command()
def check(
    retry: Annotated[int, typer.Option(metavar="N", min=0, help="Try this many more times if it fails.")] = 0,
    retry_delay: Annotated[int, typer.Option(metavar="SECONDS", min=1, max=86_400, help="Between the tries.")] = 1,
    verbose: VerboseOption = False,
) -> None:
    """Exit with 0 if the database answers, and otherwise with 1. It creates no table and migrates nothing."""
    settings = load_settings()
    for left in reversed(range(retry + 1)):
        try:
            with Store.open(settings, migrate=False) as store, store.read() as tx:
                revision = schema.stored_revision(tx)
                has = f"the schema {revision}" if revision else "no tables of Verdag's yet"
                print(f"Connection successful: {store.name} has {has}.")
                return
        except StoreUnavailable as error:
            if not left:
                raise
            say(f"{error.message} Trying again in {retry_delay} s, {counted(left, 'more time')} at most.")
            time.sleep(retry_delay)


@app.command()
def migrate() -> None:
    """Create the database or bring it up to date. The other commands do so too, when they have to."""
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
