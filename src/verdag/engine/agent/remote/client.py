"""Requests to the server. Each is repeated for as long as the server is away."""

import asyncio
import logging
import random
from typing import Any, Self

import httpx
import msgspec

from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.ports import Message
from verdag.core.model.remote import PREFIX
from verdag.settings import Settings

log = logging.getLogger(__name__)

SHORTEST_TOKEN = 16
LONGEST_PAUSE = 2.0
TRIES_ON_A_BUG = 5
_COME_BACK_LATER = frozenset({408, 429, 502, 503, 504})


class RequestRefused(VerdagError):
    """The server answered, and asking again would not help."""


class NotAllowed(RequestRefused):
    """The token is wrong, or has served its time."""


class NotServed(RequestRefused):
    """The server and this agent are of different releases, or are set up differently."""


def server_url(settings: Settings) -> str:
    remedy = "Set it to the address at which workers reach a server, such as http://verdag:8080."
    try:
        url = httpx.URL((settings.server_url or "").strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidInput(f"VERDAG_SERVER_URL is not {'an HTTP URL' if settings.server_url else 'set'}.", remedy)
    return str(url).rstrip("/")


def worker_token(settings: Settings) -> str:
    token = (settings.worker_token or "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InvalidInput(
            f"VERDAG_WORKER_TOKEN is not {'printable ASCII' if token else 'set'}.",
            "Make one with `openssl rand -hex 32`, and give it to every server and worker.",
        )
    return token


def check_worker_token(settings: Settings) -> None:
    """For a server that takes it."""
    if len(worker_token(settings)) < SHORTEST_TOKEN:
        remedy = "Make one with `openssl rand -hex 32`."
        raise InvalidInput(f"VERDAG_WORKER_TOKEN is shorter than {SHORTEST_TOKEN} characters.", remedy)


class ServerClient:
    def __init__(self, settings: Settings) -> None:
        self._http = httpx.AsyncClient(
            base_url=server_url(settings) + PREFIX,
            timeout=httpx.Timeout(60, connect=5),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=30),  # no heartbeat waits behind an upload
            headers={"accept-encoding": "identity"},
        )
        self._away = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def exchange(self, path: str, token: str, message: object, reply: Any) -> Any:
        """In JSON. `reply` is the type of the answer."""
        body = await self.request(path, token, None if message is None else msgspec.json.encode(message))
        try:
            return msgspec.json.decode(body, type=reply)
        except msgspec.DecodeError as error:
            remedy = "Upgrade Verdag here to the server's release, and check VERDAG_SERVER_URL."
            raise RequestRefused(f"The server's answer cannot be read: {error}.", remedy) from None

    async def ask(self, ticket: str, request: Message, *, importing: bool) -> Message | None:
        """One of the SDK's requests."""
        body = msgspec.msgpack.encode(request)
        limits.check_size(
            "The request", len(body), 2 * limits.XCOM_BYTES, "Store the data elsewhere, and pass its path."
        )
        reply: Message | None = msgspec.msgpack.decode(
            await self.request("/ask" + "?importing" * importing, ticket, body)
        )
        return reply

    async def request(self, path: str, token: str, body: bytes | None = None) -> bytes:
        method, headers = "GET" if body is None else "POST", {"authorization": f"Bearer {token}"}
        pause, bugs = 0.05, 0
        while True:
            try:
                response = await self._http.request(method, path, content=body, headers=headers)
            except httpx.RequestError as error:
                self._note_absence(str(error) or type(error).__name__)
            else:
                bugs += response.status_code == 500
                if response.status_code not in _COME_BACK_LATER | {500} or bugs >= TRIES_ON_A_BUG:
                    return self._content(response)
                self._note_absence(_complaint(response))
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, LONGEST_PAUSE)

    def _content(self, response: httpx.Response) -> bytes:
        if self._away:
            log.info("The server answers again.")
            self._away = False
        if not response.is_success:
            raise {401: NotAllowed, 501: NotServed}.get(response.status_code, RequestRefused)(_complaint(response))
        return response.content

    def _note_absence(self, cause: str) -> None:
        if not self._away:
            log.warning("Waiting for the server at %s: %s", self._http.base_url.netloc.decode(), cause)
            self._away = True


def _complaint(response: httpx.Response) -> str:
    try:
        return str(response.json()["detail"])
    except (ValueError, LookupError, TypeError):
        return f"The server answered {response.status_code} {response.reason_phrase}. Check VERDAG_SERVER_URL."
