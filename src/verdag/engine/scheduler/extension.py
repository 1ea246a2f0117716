"""Where a server adds to the scheduler: schedules, assets and backfills. `verdag run` adds only its view."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from verdag.core.model.attempts import Report
from verdag.core.model.instances import Instance
from verdag.core.model.runs import Code, Run
from verdag.core.model.versions import Version
from verdag.engine.scheduler.set_aside import SetAside


class SchedulerExtension:
    """Each method that takes `tx` runs inside the scheduler's transaction, which may be rolled back and repeated."""

    has_listeners = False  # known without a query, so that a project without any pays none

    def look(self, tx: Connection, now: datetime, set_aside: SetAside | None = None) -> datetime | None:
        """Create the runs that are due, and say when to be called again at the latest.

        Also called at the start, after each wake-up, after a run ends, and after a task with outlets succeeds.
        Pass over what is in `set_aside`, and keep its `current` up to date.
        """
        return None

    def task_succeeded(
        self, tx: Connection, run: Run, version: Version, instance: Instance, report: Report, now: datetime
    ) -> None:
        """Called only for a task that has outlets, which it may have added while it ran."""

    def run_ended(self, tx: Connection, run: Run, version: Version, now: datetime) -> None:
        """Called each time that this scheduler ends the run, so again after a clear."""

    def consumed_events(self, tx: Connection, run: Run) -> tuple[dict[str, Any], ...]:
        """For `Assignment.consumed_asset_events`."""
        return ()

    def locate(self, tx: Connection, version: Version) -> Code:
        """The version's code, with a `root` that exists on this machine."""
        return version.code

    def stored(self, run: Run, instances: Iterable[Instance]) -> None:
        """After a commit that changed this run, with the instances that it changed."""

    def released(self, run_key: int) -> None:
        """After a commit at which the run ended, or was found to be no longer this scheduler's."""
