"""Looks after the attempts that this server's scheduler does not hear of directly.

Those are the attempts of an earlier server's agent, and those of its own agent whose runs another server has taken.
What their records say goes to the inbox, as a remote agent's news does, so it does not matter who owns the run.
Every step may be repeated, also by several servers at once.
"""

import asyncio
import logging
import time
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from verdag.core.model.attempts import Assignment, Lost
from verdag.core.model.errors import StoreUnavailable
from verdag.core.model.ports import ControlPlane
from verdag.core.model.reasons import Why
from verdag.core.model.states import TaskState
from verdag.engine.agent import descendants
from verdag.engine.executors.local import InstanceId, instance_of
from verdag.engine.executors.local_agent.agent import SERVER_STOPPED
from verdag.engine.executors.local_agent.agent_link import AgentLink
from verdag.engine.executors.local_agent.elsewhere import Elsewhere
from verdag.engine.executors.local_agent.folder import AgentFolder, Record
from verdag.engine.executors.local_agent.protocol import PING_SECONDS, Stop, patience
from verdag.engine.store import attempts
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

BUSY_SECONDS = 0.2  # between looks while an attempt is looked after; otherwise `PING_SECONDS`
LONGEST_HEARTBEAT = 5.0

_Running = dict[str, tuple[AgentFolder, InstanceId | None]]


@dataclass
class _Adopted:
    assignment: Assignment
    place: AgentFolder | Elsewhere | None = None  # None until it has been looked up
    cancelled: bool = False


class Adoption:
    def __init__(
        self, store: Store, plane: ControlPlane, own: AgentFolder | None = None, direct: Container[str] = ()
    ) -> None:
        """`direct` are the tokens in the server's `own` folder that need no looking after."""
        self._store, self._settings, self._plane = store, store.settings, plane
        self._own, self._direct = own, direct
        self._adopted: dict[str, _Adopted] = {}
        self._running: _Running = {}  # as of the last look
        self._told: dict[str, tuple[Record, float]] = {}
        self._links: dict[AgentFolder, AgentLink] = {}
        self._looked_at = time.monotonic()
        self._looking = asyncio.Lock()
        self._due = asyncio.Event()

    async def start(self) -> None:
        """It looks once first, so that nothing is launched beside an attempt that still runs."""
        await self.look()
        self._watching = asyncio.create_task(self._keep_looking())

    async def close(self) -> int:
        """Gives the number of tasks that go on."""
        self._watching.cancel()
        self._own = None
        await self.look()
        for link in self._links.values():
            link.close()
        return len(self._running)

    def adopt(self, assignments: Sequence[Assignment]) -> None:
        for assignment in assignments:
            self._adopted.setdefault(assignment.token, _Adopted(assignment))
            self._told.pop(assignment.token, None)
        self._due.set()

    def cancel(self, token: str) -> None:
        if adopted := self._adopted.get(token):
            adopted.cancelled = True
            self._due.set()

    def may_be_running(self, instance: InstanceId) -> bool:
        return any(each == instance for _, each in self._running.values()) or any(
            instance_of(each.assignment) == instance for each in self._adopted.values()
        )

    async def until_stopped(self, instance: InstanceId) -> None:
        self._due.set()
        while self.may_be_running(instance):
            await asyncio.sleep(BUSY_SECONDS / 4)

    async def stop_tasks(self) -> None:
        """It needs no database."""
        running = {token: folder for token, (folder, _) in self._running.items() if folder in self._links}
        for token, folder in running.items():
            self._links[folder].send(Stop(token, SERVER_STOPPED))
        with suppress(TimeoutError, OSError):
            async with asyncio.timeout(2 * self._settings.kill_grace + PING_SECONDS):
                for token, folder in running.items():
                    while not folder.read(token).end:
                        await asyncio.sleep(BUSY_SECONDS / 4)

    async def _keep_looking(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(BUSY_SECONDS if self._running else PING_SECONDS):
                    await self._due.wait()
            self._due.clear()
            await self.look()

    async def look(self) -> None:
        async with self._looking:
            try:
                await self._look()
            except StoreUnavailable:
                pass  # the scheduler tells of it
            except Exception:
                log.exception("A bug in Verdag stopped a look at the tasks of earlier servers.")

    async def _look(self) -> None:
        # A database that is away, or a server that stands still, must not count as an agent's silence.
        seconds, self._looked_at = min(time.monotonic() - self._looked_at, 2 * PING_SECONDS), time.monotonic()
        known = {*AgentFolder.all_in(self._settings.home, self._store.name), *self._links}
        for folder in known:  # before the database is needed, or an outage would leave its tasks without a server
            if folder != self._own and not folder.has("server"):
                await self._link_to(folder)
        await self._find_places()
        tokens: dict[AgentFolder, set[str]] = {folder: set() for folder in known}
        for token, adopted in self._adopted.items():
            if isinstance(adopted.place, AgentFolder):
                tokens.setdefault(adopted.place, set()).add(token)
        abandoned = {folder for folder in tokens if folder != self._own and not folder.has("server")}
        for folder in tokens.keys() & {*abandoned, self._own}:
            tokens[folder] |= {token for token in folder.tokens() if token not in self._direct}
        if not (abandoned or self._adopted or self._running or self._links or any(tokens.values())):
            return
        with self._store.read() as tx:  # after the records were listed: one that is not found here is over
            placed = attempts.placed(tx)
        running: _Running = {}
        for folder, own_tokens in tokens.items():
            if folder in abandoned:
                own_tokens |= {token for token, each in placed.items() if _is_with(each, folder)}
            try:
                running |= await self._look_into(folder, own_tokens, placed, abandoned=folder in abandoned)
            except OSError as error:
                log.debug("Cannot use %s: %s", folder.path, error)
        self._running = running
        self._told = {token: told for token, told in self._told.items() if token in placed}
        for token, adopted in list(self._adopted.items()):
            if isinstance(adopted.place, Elsewhere):
                if adopted.place.is_over(self._store, seconds, live=token in placed, cancelled=adopted.cancelled):
                    del self._adopted[token]
            elif adopted.place and token not in placed and token not in running:
                del self._adopted[token]

    async def _find_places(self) -> None:
        for adopted in self._adopted.values():
            if isinstance(adopted.place, AgentFolder) and not adopted.place.path.exists():
                adopted.place = None
        if not (new := {token: each for token, each in self._adopted.items() if not each.place}):
            return
        with self._store.read() as tx:
            placed = attempts.placed(tx)
        ownerless = []
        for token, adopted in new.items():
            claimant = placed[token].claimed_by if token in placed else None
            adopted.place = (claimant and AgentFolder.find(claimant, self._settings.home)) or None
            if adopted.place:
                continue
            # A SQLite database has no other machine, and release 0.1 ran its tasks in the server's own processes.
            if token in placed and (not claimant or (self._store.is_sqlite and Path(claimant).is_absolute())):
                ownerless.append(placed[token])
            else:
                adopted.place = Elsewhere(adopted.assignment)
        if ownerless:
            await asyncio.to_thread(descendants.kill_orphans, self._settings.home)
        for each in ownerless:
            with self._store.write(wake=True) as tx:
                # The claim keeps out a worker that was offered the attempt before a change of executor.
                unbegun = each.state == TaskState.QUEUED and attempts.claim(tx, each.token, "nobody", datetime.now(UTC))
                attempts.post(tx, Lost(each.token) if unbegun else Lost(each.token, Why.INTERRUPTED, SERVER_STOPPED))
            del self._adopted[each.token]

    async def _link_to(self, folder: AgentFolder) -> AgentLink | None:
        if (link := self._links.get(folder)) and link.closed.done():
            del self._links[folder]
        if folder not in self._links and (connection := folder.connect()):
            link = self._links[folder] = AgentLink(self._plane)
            await link.open(connection)
        return self._links.get(folder)

    async def _look_into(
        self, folder: AgentFolder, tokens: set[str], live: Mapping[str, attempts.Placed], *, abandoned: bool
    ) -> _Running:
        """Gives the attempts that still run."""
        is_dead = folder != self._own and not folder.has("agent")  # its own server tells of that one's death
        if is_dead and tokens:
            await asyncio.to_thread(descendants.kill_orphans, folder.home)
        running = {}
        for token in tokens:
            record = folder.read_last(token, "the process that supervised it died") if is_dead else folder.read(token)
            if not record.end:
                if not (link := await self._link_to(folder)):
                    self._leave_to_its_machine(folder, token)
                    continue
                is_silent = link.silence > patience(self._settings)
                if token not in live or is_silent:
                    link.send(Stop(token))
                record = record._replace(end=link.unrecorded.get(token))
                if is_silent and not record.end:
                    await asyncio.to_thread(folder.kill_agent)  # or its tasks would go on beside their retries
                    record = folder.read_last(token, "the process that supervised it stopped answering")
            if not record.end:
                running[token] = folder, record.instance
            if token in live:
                if record.end == Lost(token) and live[token].state == TaskState.RUNNING:
                    # Its record went when its end was stored, and a failover or a restore has undone that.
                    record = Record(end=Lost(token, Why.INTERRUPTED, "the database has lost its report"))
                self._tell(token, record)
            elif record.end:
                self._forget(folder, token)
        if not abandoned and not running and (link := self._links.pop(folder, None)):
            link.close()
        if abandoned and is_dead and not any(token in live for token in tokens):
            self._links.pop(folder, None)
            folder.remove()
        return running

    def _leave_to_its_machine(self, folder: AgentFolder, token: str) -> None:
        """A lock that is held and a socket that is not there: the home is on a disk that machines share."""
        if (adopted := self._adopted.get(token)) and folder != self._own and folder.has("agent"):
            adopted.place = Elsewhere(adopted.assignment)

    def _tell(self, token: str, record: Record) -> None:
        """What is new, and now and then a heartbeat. An end is told again until it has been applied."""
        told, told_at = self._told.get(token, (Record(), None))
        interval = min(self._settings.heartbeat_timeout / 6, LONGEST_HEARTBEAT) * (6 if record.end else 1)
        if record == told and told_at and time.monotonic() < told_at + interval:
            return
        news = [record.started if record.started != told.started else None, record.end]
        now = datetime.now(UTC)
        with self._store.write(durable=False, wake=any(news)) as tx:
            for event in filter(None, news):
                attempts.post(tx, event)
            attempts.renew_busy_agent(tx, token, now)
            attempts.heartbeat(tx, token, now)
        self._told[token] = record, time.monotonic()

    def _forget(self, folder: AgentFolder, token: str) -> None:
        if folder != self._own or token in self._adopted:  # a server elsewhere may be waiting for it to stop
            with self._store.write(durable=False) as tx:
                attempts.remove_busy_agent(tx, token)
        folder.forget(token)


def _is_with(attempt: attempts.Placed, folder: AgentFolder) -> bool:
    return Path(attempt.claimed_by or "").name == folder.path.name
