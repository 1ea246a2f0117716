"""Claims an attempt, fetches its code, runs it, and stops it if it is superseded."""

import asyncio
import contextlib
import logging
import os
import secrets
import shutil
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from verdag import snapshots
from verdag.agent.output import AttemptLog, Secrets
from verdag.agent.remote.client import Client, worker_token
from verdag.agent.remote.line import Line
from verdag.agent.runtime import Runtime
from verdag.model.attempts import Assignment, Event, Lost, Outcome, Report
from verdag.model.errors import VerdagError
from verdag.model.features import KNOWN_FEATURES
from verdag.model.reasons import Why, label
from verdag.model.remote import Claim, Gone, Grant, Wait
from verdag.model.runs import Code

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.5
FAREWELL_SECONDS = 5.0
CODE_KEPT_SECONDS = 7 * 24 * 60 * 60


class RemoteAgent:
    def __init__(self, runtime: Runtime, client: Client) -> None:
        self.runtime, self.client = runtime, client
        self.token = worker_token(runtime.settings)
        self._cache = runtime.settings.home / "fetched"
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def claim(self, token: str) -> Grant | None:
        """None if the attempt is not ours to run."""
        claim = Claim(
            token=token,
            nonce=secrets.token_hex(8),
            hostname=socket.gethostname(),
            features=KNOWN_FEATURES,
            redis_xcom=bool(self.runtime.settings.xcom_redis_url),
        )
        while isinstance(answer := await self.client.exchange("/claim", self.token, claim, Grant | Wait | Gone), Wait):
            await asyncio.sleep(WAIT_SECONDS)
        return answer if isinstance(answer, Grant) else None

    async def run(
        self, grant: Grant, *, record: Callable[[Report], None] | None = None, hand_back: bool = False
    ) -> None:
        """Returns when the server has the attempt's end. `record` is given the report before the server is.

        Cancelling stops the task. With `hand_back`, it is then placed again without using a retry.
        """
        assignment, line = grant.assignment, Line(self.client, grant)
        name = f"{assignment.run.dag_id} {assignment.run.run_id} {label(assignment.task_id, assignment.map_index)}"
        log.info("Took %s, try %d.", name, assignment.try_number)

        def emit(event: Event) -> None:
            if isinstance(event, Report):  # the claim has told of the start
                if record:
                    record(event)
                line.end(event)

        keeping = asyncio.create_task(line.keep())
        work = asyncio.create_task(self._work(assignment, line, emit))
        superseded = asyncio.create_task(line.superseded.wait())
        try:
            await asyncio.wait([work, superseded], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                log.warning("Stopping %s: it was cleared, marked or replaced.", name)
                await _stop(work)
            line.close()
            await asyncio.shield(keeping)
        except asyncio.CancelledError:
            await _stop(work)
            if hand_back:
                line.end(Lost(assignment.token, Why.INTERRUPTED, "its worker was shut down"))
            line.close()
            await asyncio.wait([keeping], timeout=FAREWELL_SECONDS)
            raise
        finally:
            superseded.cancel()
            keeping.cancel()

    async def _work(self, assignment: Assignment, line: Line, emit: Callable[[Event], None]) -> None:
        try:
            code = await self._local_copy(assignment.code, line)
            await self.runtime.run(replace(assignment, code=code), line, line.write_log, emit)
        except Exception as error:  # the server must hear of every attempt that it granted
            log.error("Could not run `%s`: %s", assignment.task_id, error, exc_info=not isinstance(error, VerdagError))
            if not line.has_ended:
                AttemptLog(line.write_log, Secrets()).say(str(error))
                emit(Report(token=assignment.token, outcome=Outcome.FAILED, why=Why.COULD_NOT_START, detail=str(error)))

    async def _local_copy(self, code: Code, line: Line) -> Code:
        folder = snapshots.folder_for(self._cache, code.digest or "")
        try:
            os.utime(folder)  # marks it as lately used
        except FileNotFoundError:
            async with self._fetching[folder.name]:
                if not folder.is_dir():
                    await asyncio.to_thread(self._unpack, await line.fetch_code(), folder)
            self._fetching.pop(folder.name, None)
        return await asyncio.to_thread(snapshots.with_scratch_folder, code, folder)

    def _unpack(self, archive: bytes, folder: Path) -> None:
        snapshots.unpack_archive(archive, folder.name, self._cache, self.runtime.settings.max_code_bytes)
        for other in self._cache.iterdir():
            with contextlib.suppress(OSError):  # another worker of this home may be at it too
                if other.stat().st_mtime < time.time() - CODE_KEPT_SECONDS:
                    shutil.rmtree(other.rename(other.with_name(f"old-{other.name[-64:]}")))


async def _stop(work: asyncio.Task[None]) -> None:
    if not work.cancelling():
        work.cancel()
    await asyncio.wait([work])
