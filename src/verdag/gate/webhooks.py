"""How a notice goes to a webhook, for `verdag serve` and `verdag watch`. Its URL, a secret, is never shown."""

import asyncio
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from verdag import __version__
from verdag.core.model.errors import InvalidInput

TIMEOUT = timedelta(seconds=10)
LONGEST_WAIT = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=7)


class Failure(NamedTuple):
    cause: str
    retry_after: float = 0  # the seconds for which the receiver asked to be left alone


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise InvalidInput(f"{source} is not an HTTP URL.", "Write it like https://example.com/hook.")
    return url


def wait_after(earlier_failures: int) -> timedelta:
    return min(timedelta(seconds=2 ** min(earlier_failures, 20)), LONGEST_WAIT)


async def post(url: str, body: dict[str, Any], notice_id: str) -> Failure | None:
    """The answer's body is never read."""
    import httpx

    headers = {"User-Agent": f"verdag/{__version__}", "Idempotency-Key": notice_id}
    try:
        client = await asyncio.to_thread(httpx.AsyncClient, timeout=None)  # it loads certificates
        async with (
            asyncio.timeout(TIMEOUT.total_seconds()),
            client,
            client.stream("POST", url, json=body, headers=headers) as answer,
        ):
            asked = answer.headers.get("Retry-After", "")
            retry_after = min(float(asked), LONGEST_WAIT.total_seconds()) if asked.isdecimal() else 0
            return None if answer.is_success else Failure(f"it answered {answer.status_code}", retry_after)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        return Failure(type(error).__name__)
