"""Tells a URL of each run that is not accepted.

A notice is stored in the transaction that ends its run, and stays until the URL has taken it. So it
arrives at least once, and `id` lets the receiver drop a repeat.
"""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from verdag import __version__
from verdag.core.model.errors import InvalidInput, StoreUnavailable
from verdag.engine.store import notices
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)

TIMEOUT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=7)


class Webhook:
    def __init__(self, store: Store, url: str, clock: Callable[[], datetime]) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        except ValueError:
            usable = False
        if not usable:
            raise InvalidInput("VERDAG_WEBHOOK_URL is not an HTTP URL.", "Write it like https://example.com/hook.")
        self._store = store
        self._url = url  # often a secret, so it is never logged
        self._clock = clock
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until cancelled. The scheduler wakes it when a notice is due."""
        while True:
            await self._woken.wait()
            self._woken.clear()
            with contextlib.suppress(StoreUnavailable):  # the scheduler tells of it
                await self.send_due()

    async def send_due(self) -> None:
        while notice := await asyncio.to_thread(self._claim):
            await asyncio.to_thread(self._settle, notice, await self._post(notice.body))

    def _claim(self) -> notices.Notice | None:
        now = self._clock()
        with self._store.write(durable=False) as tx:
            if expired := notices.expire(tx, now - GIVE_UP_AFTER):
                log.error("Gave up telling the webhook of %d runs, after %d days.", expired, GIVE_UP_AFTER.days)
            return notices.claim(tx, now, until=now + 2 * TIMEOUT)

    async def _post(self, body: dict[str, Any]) -> str | None:
        """What went wrong, if anything. The answer's body is never read."""
        import httpx

        headers = {"User-Agent": f"verdag/{__version__}", "Idempotency-Key": body["id"]}
        try:
            client = await asyncio.to_thread(httpx.AsyncClient, timeout=None)  # it loads certificates
            async with (
                asyncio.timeout(TIMEOUT.total_seconds()),
                client,
                client.stream("POST", self._url, json=body, headers=headers) as answer,
            ):
                return None if answer.is_success else f"it answered {answer.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            return type(error).__name__

    def _settle(self, notice: notices.Notice, failure: str | None) -> None:
        with self._store.write(durable=False, wake=bool(failure)) as tx:
            if failure:
                wait = min(timedelta(seconds=2 ** min(notice.failures, 20)), LONGEST_WAIT)
                run = f"{notice.body['dag_id']} {notice.body['run_id']}"
                log.warning("The webhook was not told of %s (%s). Trying again in %s.", run, failure, wait)
                notices.put_off(tx, notice.key, self._clock() + wait)
            else:
                notices.remove(tx, notice.key)
