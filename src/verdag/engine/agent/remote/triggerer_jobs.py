"""Fetches the code of one trigger, watcher or callback, runs it, and tells the server what it logs and how it ends."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from verdag.airflow_config import airflow_setting
from verdag.core.model import limits
from verdag.core.model.attempts import Assignment, Fired
from verdag.core.model.callbacks import CallbackEnd, assignment_of, with_code
from verdag.core.model.errors import VerdagError
from verdag.core.model.instances import Resumption
from verdag.core.model.listeners import RunListeners
from verdag.core.model.ports import Message
from verdag.core.model.runs import Code
from verdag.core.model.triggerers import WATCHER_LOG_BYTES, CallbackGrant, TriggerGrant, WatcherGrant, WatcherNews
from verdag.engine.agent.callback_session import CallbackSession
from verdag.engine.agent.output import AttemptLog
from verdag.engine.agent.remote.agent import FAREWELL_SECONDS, RemoteAgent, with_own_base_url
from verdag.engine.agent.remote.attempt_session import LOG_DELAY, AttemptSession
from verdag.engine.agent.remote.client import RequestRefused, ServerClient
from verdag.masking import Secrets

log = logging.getLogger(__name__)


class TriggererJobs:
    def __init__(self, agent: RemoteAgent) -> None:
        self._runtime, self._client, self._code = agent.runtime, agent.client, agent.code

    async def run_trigger(self, grant: TriggerGrant) -> bool:
        """Whether the server has heard its end."""
        line = AttemptSession(self._client, grant)
        assignment, keeping = with_own_base_url(grant.assignment), asyncio.create_task(line.keep())
        try:
            try:
                async with self._code.on_this_machine(assignment.code, line.fetch_code) as code:
                    line.end(
                        await self._runtime.watch(replace(assignment, code=code), grant.deferral, line, line.write_log)
                    )
            except Exception as error:  # the task waits for some end
                failure = _told(f"the trigger of `{assignment.task_id}`", error)
                AttemptLog(line.write_log, Secrets()).say(failure)
                line.end(Fired(assignment.token, Resumption("__fail__", {"error": failure}), failure))
            line.close()
            await asyncio.shield(keeping)
            return not line.is_refused
        except asyncio.CancelledError:
            line.close()
            await asyncio.wait([keeping], timeout=FAREWELL_SECONDS)
            raise
        finally:
            keeping.cancel()

    async def call_back(self, grant: CallbackGrant) -> None:
        line = _JobLine(self._client, grant.ticket)
        session = CallbackSession(grant.job, line, self._runtime.settings.home, shares_home=False)

        async def call() -> CallbackEnd:
            async with self._code.on_this_machine(grant.job.code, partial(line.fetch_code, grant.job.code)) as code:
                payload = grant.job.payload
                if assignment := assignment_of(payload):
                    payload = replace(payload, assignment=with_own_base_url(assignment))
                if isinstance(payload, RunListeners) and airflow_setting("base_url", "api"):
                    payload = replace(payload, base_url=None)
                job = replace(
                    grant.job, code=code, payload=with_code(payload, code), log_limit=limits.CALLBACK_LOG_BYTES
                )
                return await self._runtime.call_back(job, line, session.write_log, session.begin)

        await session.run(call)

    async def run_watchers(self, grant: WatcherGrant) -> None:
        line = _JobLine(self._client, grant.ticket)
        sending = asyncio.create_task(line.keep_sending_log())
        try:
            failure = await self._run_watchers(grant, line)
        except Exception as error:  # its server starts it again
            failure = _told(f"the watcher {grant.job.label}", error)
        except asyncio.CancelledError:
            with suppress(TimeoutError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await line.send_log()
            raise
        finally:
            sending.cancel()
        await line.send_log(failure[-limits.ERROR_CHARS :])

    async def _run_watchers(self, grant: WatcherGrant, line: "_JobLine") -> str:
        job = grant.job
        async with AsyncExitStack() as fetched:
            here = {
                code: await fetched.enter_async_context(
                    self._code.on_this_machine(code, partial(line.fetch_code, code))
                )
                for code in {job.code, *(each.code for each in job.triggers)}
            }
            triggers = tuple(replace(each, code=here[each.code]) for each in job.triggers)
            return await self._runtime.run_watchers(
                replace(job, code=here[job.code], triggers=triggers), line, line.write_log
            )


class _JobLine:
    """A `ControlPlane` for a callback or a watcher."""

    def __init__(self, client: ServerClient, ticket: str) -> None:
        self._client, self._ticket = client, ticket
        self._log = bytearray()
        self._has_log = asyncio.Event()

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        return await self._client.ask(self._ticket, request, importing=assignment is None)

    async def fetch_code(self, code: Code) -> bytes:
        return await self._client.request(f"/code?digest={code.digest}", self._ticket)

    def write_log(self, lines: bytes) -> None:
        """While no server takes them, those that do not fit are dropped."""
        if len(self._log) + len(lines) <= WATCHER_LOG_BYTES:
            self._log += lines
            self._has_log.set()

    async def keep_sending_log(self) -> None:
        while await self._has_log.wait():
            await asyncio.sleep(LOG_DELAY)
            await self.send_log()

    async def send_log(self, failure: str | None = None) -> None:
        news = WatcherNews(bytes(self._log), failure)
        self._log.clear()
        self._has_log.clear()
        if news.log or failure:
            with suppress(RequestRefused):  # it has been withdrawn
                await self._client.request("/watcher", self._ticket, msgspec.json.encode(news))


def _told(what: str, error: Exception) -> str:
    log.error("Could not run %s: %s", what, error, exc_info=not isinstance(error, VerdagError))
    return str(error) if isinstance(error, VerdagError) else f"{type(error).__name__}: {error}"
