"""`verdag jobs`, for the liveness probes that were written for Airflow."""

import socket
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated

import typer

from verdag.cli.airflow_flags import VerboseOption
from verdag.cli.common import ACCEPTED, COULD_NOT, opened_store
from verdag.cli.listing import say
from verdag.core.model.errors import InvalidInput
from verdag.engine.scheduler.lease import is_living
from verdag.engine.store import owners

app = typer.Typer(help="Check that a server is alive.", no_args_is_help=True)


class JobType(StrEnum):
    SCHEDULER = "SchedulerJob"
    TRIGGERER = "TriggererJob"
    DAG_PROCESSOR = "DagProcessorJob"


@app.command()
def check(
    job_type: Annotated[JobType | None, typer.Option(help="Each server is a job of all three types.")] = None,
    hostname: Annotated[str | None, typer.Option(metavar="NAME", help="Only the servers on this host.")] = None,
    local: Annotated[bool, typer.Option("--local", help="Only the servers on this machine.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", min=0, help="Look at the latest N servers, or with 0 all.")] = 1,
    allow_multiple: Annotated[bool, typer.Option("--allow-multiple", help="Accept more than one.")] = False,
    verbose: VerboseOption = False,
) -> int:
    """Exit with 0 if a `verdag serve` is alive and renews its lease, and otherwise with 1."""
    if allow_multiple and limit == 1:
        raise InvalidInput("--allow-multiple cannot find several under --limit 1.", "Add --limit 0, or a higher one.")
    if hostname and local:
        raise InvalidInput("--hostname cannot be given with --local.", "Give one of them.")
    host = socket.gethostname() if local else hostname
    with opened_store() as store, store.read() as tx:
        servers = [each for each in owners.read_owners(tx) if each.serves and _is_on(each.hostname, host)]
        now = datetime.now(UTC)
        # The lock shows a death at once. Only the lease shows a server that hangs.
        alive = [each for each in servers if each.lease_until >= now and is_living(tx, store.settings.home, each.id)]
    count = len(alive[: limit or None])
    if count == 0 or (count > 1 and not allow_multiple):
        say(f"Found {count} alive jobs. Expected only one." if count else "No alive jobs found.")
        return COULD_NOT
    print("Found one alive job." if count == 1 else f"Found {count} alive jobs.")
    return ACCEPTED


def _is_on(hostname: str, wanted: str | None) -> bool:
    """Airflow knows a host by its full name, so a probe may give that."""
    return not wanted or wanted == hostname or wanted.startswith(f"{hostname}.")
