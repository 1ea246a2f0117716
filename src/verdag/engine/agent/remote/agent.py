"""Claims an attempt, fetches its code, runs it, and stops it if it is superseded."""

import asyncio
import logging
import secrets
import socket
from collections.abc import Callable

from msgspec.structs import replace

from verdag.airflow_config import airflow_setting
from verdag.core.model.attempts import Assignment, Event, Lost, Outcome, Report, Started
from verdag.core.model.errors import VerdagError
from verdag.core.model.features import KNOWN_FEATURES
from verdag.core.model.reasons import Why, label
from verdag.core.model.remote import Claim, Gone, Grant, Wait
from verdag.engine.agent.output import AttemptLog
from verdag.engine.agent.remote.attempt_session import AttemptSession
from verdag.engine.agent.remote.client import ServerClient, worker_token
from verdag.engine.agent.remote.fetched_code import FetchedCode
from verdag.engine.agent.runtime import Runtime
from verdag.masking import Secrets

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.5
FAREWELL_SECONDS = 5.0


class RemoteAgent:
    def __init__(self, runtime: Runtime, client: ServerClient) -> None:
        self.runtime, self.client = runtime, client
        self.token = worker_token(runtime.settings)
        self.code = FetchedCode(runtime.settings)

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

        Cancelling stops the task. The server is told if it had not begun, and with `hand_back` in any case.
        """
        assignment, line = grant.assignment, AttemptSession(self.client, grant)
        name = f"{assignment.run.dag_id} {assignment.run.run_id} {label(assignment.task_id, assignment.map_index)}"
        log.info("Took %s, try %d.", name, assignment.try_number)

        begun = asyncio.Event()

        def emit(event: Event) -> None:
            if isinstance(event, Started):  # the claim has told the server
                begun.set()
            elif isinstance(event, Report):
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
            if hand_back or not begun.is_set():
                why = Why.INTERRUPTED if begun.is_set() else Why.NEVER_STARTED
                line.end(Lost(assignment.token, why, "its worker was shut down"))
            line.close()
            await asyncio.wait([keeping], timeout=FAREWELL_SECONDS)
            raise
        finally:
            superseded.cancel()
            keeping.cancel()

    async def _work(self, assignment: Assignment, line: AttemptSession, emit: Callable[[Event], None]) -> None:
        try:
            async with self.code.on_this_machine(assignment.code, line.fetch_code) as code:
                await self.runtime.run(replace(with_own_base_url(assignment), code=code), line, line.write_log, emit)
        except Exception as error:  # the server must hear of every attempt that it granted
            log.error("Could not run `%s`: %s", assignment.task_id, error, exc_info=not isinstance(error, VerdagError))
            if not line.has_ended:
                AttemptLog(line.write_log, Secrets()).say(str(error))
                emit(Report(token=assignment.token, outcome=Outcome.FAILED, why=Why.COULD_NOT_START, detail=str(error)))


def with_own_base_url(assignment: Assignment) -> Assignment:
    """This machine's setting wins over the server's."""
    return replace(assignment, base_url=None) if airflow_setting("base_url", "api") else assignment


async def _stop(work: asyncio.Task[None]) -> None:
    if not work.cancelling():
        work.cancel()
    await asyncio.wait([work])
