"""An import reaches no server: it would send made-up credentials, and might wait for long."""

from __future__ import annotations

import functools
import socket
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from ..wrapping import around
from . import patches
from .ledger import Origin, ledger
from .libraries import httpx, requests
from .values import Name, value

_KIND = "server"


def install() -> None:
    if requests:
        around(requests.Session, "request", _request)
        around(requests.Session, "send", _send)
    if httpx:
        around(httpx.Client, "request", _request)
    for target in patches.SESSIONS:
        target.set(Name()._named("session", Origin(_KIND, "metadata database")))
    sys.addaudithook(_refuse)


def cover_drivers() -> None:
    """psycopg2 connects in native code, which no audit hook sees. It is covered once the user's code has loaded it."""
    if hasattr(driver := sys.modules.get("psycopg2"), "connect"):
        _cover(driver)


@functools.cache
def _cover(driver: ModuleType) -> None:
    around(driver, "connect", lambda *_, **__: value("connection", ledger.note(Origin(_KIND, "PostgreSQL"))))


def _request(_: Callable[..., Any], client: object, /, method: str, url: object, *__: Any, **___: Any) -> Any:
    """Only the host is recorded, since the rest of an address may hold a token."""
    host = (
        urlsplit(str.__str__(str(url))).hostname or str(getattr(client, "base_url", "")).partition("?")[0] or "unknown"
    )
    response = value("response", ledger.note(Origin(_KIND, host.rpartition("@")[2])))
    response.status_code = 200
    return response


def _send(original: Callable[..., Any], session: object, /, request: Any, **_: Any) -> Any:
    """As `HttpHook` does it."""
    return _request(original, session, request.method or "", request.url)


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX:
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] not in (None, socket.gethostname()):
        host = arguments[0]
    else:
        return
    ledger.note(Origin(_KIND, str(host)))
    raise ConnectionRefusedError(f"With --stub-missing, an import cannot reach {host}.")
