"""Takes one claimed callback to its end, and tells the server of its start, its log and its end."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from verdag.core.model.callbacks import NEWS_REQUEST, CallbackEnd, CallbackJob, CallbackNews
from verdag.core.model.errors import VerdagError
from verdag.core.model.ports import ControlPlane
from verdag.engine.agent.callback_records import CallbackRecord
from verdag.engine.agent.supervision import HOSTNAME

log = logging.getLogger(__name__)

FAREWELL_SECONDS = 3.0


class CallbackSession:
    def __init__(self, job: CallbackJob, plane: ControlPlane, home: Path, *, shares_home: bool = True) -> None:
        """An agent that `shares_home` with its servers leaves the end in a record, if none is there to hear it."""
        self._job, self._plane, self._shares_home = job, plane, shares_home
        self._record = CallbackRecord(home, job.token)
        self._log = bytearray()
        self._log_sent = 0
        self._has_begun = False

    def write_log(self, lines: bytes) -> None:
        self._log += lines

    async def begin(self) -> bool:
        """Whether the callback may be called. If so, its start is stored."""
        self._has_begun = await self._tell(CallbackNews(token=self._job.token, begins_on=HOSTNAME))
        return self._has_begun

    async def run(self, work: Callable[[], Awaitable[CallbackEnd]]) -> None:
        """`work` must wait for `begin` before it calls the callback."""
        if self._shares_home:
            self._record.hold()
        heartbeats = asyncio.create_task(self._send_heartbeats())
        end, is_stopped = CallbackEnd(), False
        try:
            end = await work()
        except asyncio.CancelledError:
            end, is_stopped = self._cut_off("It was stopped, because its server or worker was."), True
            raise
        except Exception as error:  # the server must hear of every callback that it handed out
            log.error("Could not call a callback: %s", error, exc_info=not isinstance(error, VerdagError))
            end = self._cut_off(f"{type(error).__name__}: {error}")
        finally:
            heartbeats.cancel()
            await self._finish(end, is_stopped=is_stopped)

    def _cut_off(self, cause: str) -> CallbackEnd:
        return CallbackEnd(cause, never_began=not self._has_begun)

    async def _finish(self, end: CallbackEnd, *, is_stopped: bool) -> None:
        last = self._news(end)
        is_recorded = self._record.write(last)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(FAREWELL_SECONDS if is_recorded or is_stopped else None):
                    await self._tell(last)
                self._record.remove()
        finally:
            self._record.let_go()

    async def _send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(self._job.heartbeat)
            if await self._tell(news := self._news()):
                self._log_sent += len(news.log)

    def _news(self, end: CallbackEnd | None = None) -> CallbackNews:
        unsent = bytes(self._log[self._log_sent :])
        return CallbackNews(token=self._job.token, log=unsent, log_offset=self._log_sent, end=end)

    async def _tell(self, news: CallbackNews) -> bool:
        try:
            reply = await self._plane.ask(None, {"type": NEWS_REQUEST, **msgspec.to_builtins(news)})
        except VerdagError as error:
            reply = {"type": "ErrorResponse", "detail": str(error)}
        if reply and reply["type"] == "ErrorResponse":
            log.warning("The server refused the news of a callback: %s", reply["detail"])
        return bool(reply and reply.get("ok"))
