"""One attempt's or trigger's line to the server: its task's requests, and its log, heartbeats and end, in order."""

import asyncio
import contextlib
import logging
import secrets

from msgspec.structs import replace

from verdag.core.model.attempts import Assignment, Fired, Lost, Outcome, Report
from verdag.core.model.ports import Message
from verdag.core.model.reasons import Why
from verdag.core.model.remote import LOG_PIECE_BYTES, Grant, News, Standing
from verdag.core.model.triggerers import TriggerGrant
from verdag.engine.agent.remote.client import NotAllowed, RequestRefused, ServerClient

log = logging.getLogger(__name__)

LOG_DELAY = 1.0  # so that a short task's log goes along with its report
_LOG_REFUSED = b'\n{"level":"warning","event":"The server, or a proxy before it, refused a piece of this log."}\n'
_REPORT_REFUSED = "the server refused its report."


class AttemptSession:
    """A `ControlPlane`. Nothing but requests is sent unless `keep` runs."""

    def __init__(self, client: ServerClient, grant: Grant | TriggerGrant) -> None:
        self.superseded = asyncio.Event()
        self.has_ended = False
        self.is_refused = False
        self._client = client
        self._ticket = grant.ticket
        # A triggerer has one heartbeat for all its triggers.
        self._heartbeat = grant.heartbeat if isinstance(grant, Grant) else None
        self._session = None if isinstance(grant, Grant) else secrets.token_hex(4)
        self._log = bytearray()
        self._end: Report | Lost | Fired | None = None
        self._sent = 0
        self._due = asyncio.Event()
        self._closing = False

    async def ask(self, assignment: Assignment | None, request: Message) -> Message | None:
        return await self._client.ask(self._ticket, request, importing=assignment is None)

    async def fetch_code(self) -> bytes:
        return await self._client.request("/code", self._ticket)

    def write_log(self, lines: bytes) -> None:
        if lines and not self._log:
            asyncio.get_running_loop().call_later(LOG_DELAY, self._log_is_due)
        self._log += lines

    def end(self, end: Report | Lost | Fired) -> None:
        if not self.has_ended:
            self.has_ended, self._end = True, end
            self._due.set()

    def close(self) -> None:
        """No user code of the attempt runs any more. `keep` returns when the server has all."""
        self._closing = True
        self._due.set()

    async def keep(self) -> None:
        try:
            while not self._closing:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._heartbeat):
                        await self._due.wait()
                self._due.clear()
                if not (self.has_ended or self._closing or self._log):
                    await self._send(News())
                await self._flush()
            await self._flush()
            if not self.has_ended:
                await self._send(News(stopped=True))
        except RequestRefused as refusal:
            log.warning("The server no longer hears an attempt. %s", refusal)
            self.is_refused = True
            self._lose()

    def _log_is_due(self) -> None:
        if self._log:
            self._due.set()

    async def _flush(self) -> None:
        """The end follows all that was logged before it: whoever hears of a failure reads the log next."""
        end, self._end = self._end, None
        left = len(self._log)
        while left > LOG_PIECE_BYTES:
            await self._send(News(log=self._take(LOG_PIECE_BYTES)))
            left -= LOG_PIECE_BYTES
        if left or end:
            await self._send(News(log=self._take(left), end=end))
        if self._log:
            asyncio.get_running_loop().call_later(LOG_DELAY, self._log_is_due)

    def _take(self, size: int) -> bytes:
        piece = bytes(self._log[:size])
        del self._log[:size]
        return piece

    async def _send(self, news: News) -> None:
        self._sent += 1
        try:
            standing = await self._client.exchange(
                "/news", self._ticket, replace(news, number=self._sent, session=self._session), Standing
            )
        except RequestRefused as refusal:
            if isinstance(refusal, NotAllowed) or not (instead := _instead_of(news, refusal)):
                raise
            log.warning("The server refused some news of an attempt. %s", refusal)
            for each in instead:
                await self._send(each)
            return
        self._ticket = standing.ticket
        if not standing.live:
            self._lose()

    def _lose(self) -> None:
        if not self.has_ended:  # one that has reported is left to finish its callbacks
            self.superseded.set()


def _instead_of(news: News, refusal: RequestRefused) -> list[News]:
    """A log that cannot be delivered must cost neither the task nor its outcome."""
    end = news.end
    if news.log and end:
        return [News(log=news.log), News(end=end)]
    if news.log:
        return [News() if news.log == _LOG_REFUSED else News(log=_LOG_REFUSED)]
    if end is None or (not isinstance(end, Fired) and (end.detail or "").startswith(_REPORT_REFUSED)):
        return []
    detail = f"{_REPORT_REFUSED} {refusal}"
    if isinstance(end, Fired):
        return [
            News(
                end=Report(
                    token=end.token,
                    outcome=Outcome.FAILED,
                    why=Why.TRIGGER_FAILED,
                    detail=detail,
                    callbacks_pending=True,
                )
            )
        ]
    return [News(end=Report(token=end.token, outcome=Outcome.FAILED, why=Why.PROCESS_DIED, detail=detail))]
