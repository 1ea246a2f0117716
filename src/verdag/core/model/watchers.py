"""Asset watchers: event-driven triggers that run while a DAG is scheduled on their asset."""

import hmac
import zlib
from collections.abc import Awaitable, Callable

from msgspec import Struct
from msgspec.structs import replace

from verdag.core.model.about import WatcherAbout
from verdag.core.model.assets import leaves
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec

EVENT = "WatcherEvent"  # the request that stores an event, with `trigger`, `id` and `payload`
HEALTH = "WatcherHealth"  # the request that says how a trigger does, with `trigger` and `failure`, which may be None
SENDER = "watcher"  # the key under which each request of a job has its token

RESTART_SECONDS = 1.0  # at least, from one start of a trigger to the next
LONGEST_PAUSE_SECONDS = 60.0
HEALTHY_SECONDS = 30.0  # a trigger that has run this long is no longer failing


class WatchedTrigger(Struct, frozen=True):
    """A trigger, with the DAG from whose file its arguments are read."""

    watcher: WatcherAbout
    dag_id: str
    code: Code
    assets: tuple[tuple[str, str], ...]  # the name and URI of each asset that it updates


class WatcherJob(Struct, frozen=True):
    """One trigger, or all those of a shared stream. They start together, so that none misses a message."""

    token: str
    code: Code  # that the triggers run with
    triggers: tuple[WatchedTrigger, ...]

    @property
    def uses_project(self) -> bool:
        return any(each.watcher.uses_project for each in self.triggers)

    @property
    def label(self) -> str:
        return ", ".join(f"`{each.watcher.name}`" for each in self.triggers)


class TriggerCall(Struct, frozen=True):
    """How to make a trigger. It holds secrets, so it stays on the machine that runs the trigger, and in memory."""

    classpath: str
    arguments: bytes  # pickled
    secrets: tuple[str, ...]


RunWatchers = Callable[[WatcherJob], Awaitable[str]]
"""Runs a job until it is cancelled. It returns only if the job as a whole has broken, and says why."""


def pause_after(failures: int) -> float:
    """Before a trigger that has failed so many times in a row is started again."""
    return min(RESTART_SECONDS * 2.0 ** min(failures, 16), LONGEST_PAUSE_SECONDS)


def is_scheduled_on_a_watcher(spec: DagSpec) -> bool:
    watched = {each.asset_name for each in spec.about.watchers}
    return bool(watched) and any(leaf.name in watched for leaf in leaves(spec.asset_condition))


def with_hashes_keyed(spec: DagSpec, key: bytes | None) -> DagSpec:
    """A weak password could be guessed from the compiler's hashes of arguments, so they are never stored or shown.

    Without a key they are left out, which does for a spec whose watchers are not to run.
    """

    def keyed(digest: str | None) -> str | None:
        return hmac.new(key, digest.encode(), "sha256").hexdigest()[:32] if key and digest else None

    watchers = (
        replace(each, trigger=keyed(each.trigger) or "", stream=keyed(each.stream)) for each in spec.about.watchers
    )
    return replace(spec, about=replace(spec.about, watchers=tuple(watchers)))


def trigger_id(trigger: str) -> int:
    """For Airflow's code and API, which know a trigger by a number."""
    return zlib.crc32(trigger.encode()) >> 1
