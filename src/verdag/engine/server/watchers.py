"""Keeps the asset watchers running whose assets a DAG waits for. Each runs under the lease of one server."""

import asyncio
import contextlib
import logging
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Hashable
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from verdag.core.model.about import WatcherAbout
from verdag.core.model.errors import InvalidInput, StoreUnavailable, Unsupported
from verdag.core.model.versions import Version
from verdag.core.model.watchers import HEALTHY_SECONDS, RunWatchers, WatchedTrigger, WatcherJob, pause_after
from verdag.engine.agent import SHUTTING_DOWN, LogSink, Runtime
from verdag.engine.agent.output import logger_sink
from verdag.engine.code.locating import locate
from verdag.engine.operations.watchers import note_health
from verdag.engine.scheduler.lease import Lease
from verdag.engine.store import watchers
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi

log = logging.getLogger(__name__)

LOOK_SECONDS = 1.0

Defined = list[tuple[WatcherAbout, Version]]
"""The watchers of one job, each with the version that defines it. The newest comes last."""


class _Running(NamedTuple):
    identity: Hashable
    task: asyncio.Task[None]


class Watchers:
    def __init__(self, store: Store, lease: Lease, run: RunWatchers, clock: Callable[[], datetime]) -> None:
        self._store, self._lease, self._run, self._clock = store, lease, run, clock
        self._running: dict[str, _Running] = {}
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until cancelled. The scheduler wakes it once some DAG has watchers, and it looks on while any is active."""
        try:
            while True:
                await self._woken.wait()
                self._woken.clear()
                if await self.look():
                    self._woken.set()
                await asyncio.sleep(LOOK_SECONDS)
        finally:
            self._woken.set()
            await self._stop(dict.fromkeys(self._running, SHUTTING_DOWN))

    async def look(self) -> bool:
        """Stops, claims and starts what needs it. Says whether there is anything to look at again."""
        if not self._lease.until or self._lease.until < self._clock():  # another server may have them by now
            await self._stop(dict.fromkeys(self._running, SHUTTING_DOWN))
            return True
        try:
            wanted, claims = await asyncio.to_thread(self._read)
            ours = {name: defined for name, defined in wanted.items() if claims.get(name) == self._lease.id}
            await self._stop(
                {
                    name: SHUTTING_DOWN if name in wanted else None
                    for name, running in self._running.items()
                    if name not in ours or running.identity != _identity(ours[name])
                }
            )
            for name, job in (await asyncio.to_thread(self._settle, wanted, claims)).items():
                task = asyncio.create_task(self._keep_running(name, job))
                self._running[name] = _Running(_identity(wanted[name]), task)
        except StoreUnavailable:  # the scheduler tells of it
            return True
        return bool(wanted)

    def _read(self) -> tuple[dict[str, Defined], dict[str, str]]:
        wanted: defaultdict[str, Defined] = defaultdict(list)
        with self._store.read() as tx:
            for each in watchers.active(tx):
                with contextlib.suppress(Unsupported, InvalidInput):  # left to a server that can read it
                    version = self._store.version(tx, each.version_key)
                    watcher = version.spec.about.watchers[each.position]
                    wanted[watcher.stream or watcher.trigger].append((watcher, version))
            return wanted, watchers.claims(tx)

    def _settle(self, wanted: dict[str, Defined], claims: dict[str, str]) -> dict[str, WatcherJob]:
        """Gives up the claims that are over, takes the free ones, and gives the jobs that are ours and do not run."""
        us = self._lease.id
        over = [name for name, owner in claims.items() if owner == us and name not in wanted]
        free = wanted.keys() - claims.keys()
        if over or free:
            with self._store.write() as tx:
                watchers.release(tx, over, us)
                if free:
                    watchers.claim(tx, free, us)
                claims = watchers.claims(tx)
        if not (idle := [name for name in wanted if claims.get(name) == us and name not in self._running]):
            return {}
        with self._store.read() as tx:
            return {name: self._job(tx, wanted[name]) for name in idle}

    def _job(self, tx: Connection, defined: Defined) -> WatcherJob:
        newest = {watcher.trigger: (watcher, version) for watcher, version in defined}
        triggers = tuple(
            WatchedTrigger(
                watcher,
                version.spec.dag_id,
                locate(tx, self._store.settings, version),
                tuple(sorted({(each.asset_name, each.asset_uri) for each, _ in defined if each.trigger == trigger})),
            )
            for trigger, (watcher, version) in newest.items()
        )
        return WatcherJob(uuid.uuid4().hex, locate(tx, self._store.settings, defined[-1][1]), triggers)

    async def _keep_running(self, name: str, job: WatcherJob) -> None:
        failures = 0
        log.info("Starting the watcher %s.", job.label)
        while True:
            began = time.monotonic()
            try:
                failure = await self._run(job)
            except Exception as error:
                log.exception("A bug in Verdag stopped the watcher %s.", job.label)
                failure = f"A bug in Verdag stopped it: {type(error).__name__}."
            failures = 1 if time.monotonic() - began > HEALTHY_SECONDS else failures + 1
            log.error("The watcher %s starts again in %g s. %s", job.label, pause_after(failures), failure)
            await asyncio.to_thread(self._note_failure, job, failure)
            await asyncio.sleep(pause_after(failures))
            job = await asyncio.to_thread(self._renewed, name, job)

    def _renewed(self, name: str, job: WatcherJob) -> WatcherJob:
        """A job may outlive the version that it began with, whose files are then deleted."""
        with contextlib.suppress(StoreUnavailable, OSError):
            if defined := self._read()[0].get(name):
                with self._store.read() as tx:
                    return self._job(tx, defined)
        return msgspec.structs.replace(job, token=uuid.uuid4().hex)

    def _note_failure(self, job: WatcherJob, failure: str) -> None:
        with contextlib.suppress(StoreUnavailable), self._store.write(durable=False) as tx:
            for each in job.triggers:
                note_health(tx, each.watcher.trigger, failure, self._clock())

    async def _stop(self, messages: dict[str, str | None]) -> None:
        """With no message, the triggers are over for good, and their `on_kill` is called."""
        tasks = [self._running.pop(name).task for name in messages]
        for task, message in zip(tasks, messages.values(), strict=True):
            task.cancel(message)
        if tasks:
            await asyncio.wait(tasks)


def _identity(defined: Defined) -> Hashable:
    """A job starts again when this changes. An edit leaves alone a trigger that does not depend on the project."""
    triggers = frozenset((watcher.trigger, watcher.asset_name, watcher.asset_uri) for watcher, _ in defined)
    code = defined[-1][1].code
    return triggers, (code.digest, code.bundle_snapshot) if any(each.uses_project for each, _ in defined) else None


@contextlib.asynccontextmanager
async def on_this_server(store: Store) -> AsyncIterator[RunWatchers]:
    """Not under the local agent, which outlives its server. No process is started until there is a watcher."""
    plane = TaskApi(store)
    async with Runtime(store.settings, plane, eager=False) as runtime:
        yield lambda job: runtime.run_watchers(job, plane, server_log(job))


def server_log(job: WatcherJob) -> LogSink:
    return logger_sink(log, f"Watcher {job.label}")
