"""Requests to Airflow's API: which API a server has, and when to log in again."""

import threading
import time
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from typing import Any, NamedTuple

from msgspec import Struct

from verdag.gate.sources.replies import Refused, Reply, Unreadable, decoded
from verdag.gate.sources.rest_http import Http
from verdag.gate.sources.rest_login import REFUSALS, V1, V2, Credentials, Login
from verdag.settings import Settings

# After a fresh login was forbidden something too, HTTP 403 means "not for this user" for so many seconds.
_FORBIDDEN_FOR = 60.0
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_BASIC_REFUSED = (
    b"the username or password is wrong, or Airflow's `[api] auth_backends` lacks `airflow.api.auth.backend.basic_auth`"
)
_CHECK_THE_LOGIN = "Check VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD, or VERDAG_AIRFLOW_TOKEN."


class Api(NamedTuple):
    root: str  # "/api/v2", or "/api/v1" on Airflow 2
    version: str | None  # Airflow's, such as "2.11.0+astro.1", if the server shows it


class _Version(Struct):
    version: str


class _Dags(Struct):
    dags: list[Any]


class RestClient:
    """Threads may share one."""

    def __init__(self, url: str, settings: Settings, timeout: float) -> None:
        self._http = Http(url, settings.airflow_ca_file, timeout)
        self._login = Login(self._http, settings, timeout)
        self.url, self.secrets = self._http.url, self._http.secrets
        self._found: Api | Unreadable | None = None
        self._finding = threading.Lock()
        self._forbidden_until = 0.0

    @property
    def server_time(self) -> datetime | None:
        """The `Date` of the latest reply that had one."""
        return self._http.server_time

    def close(self) -> None:
        self._http.close()

    def api(self) -> Api:
        """Asks the server until it has told once. Raises `Unreadable`."""
        before = self._found
        with self._finding:
            found = self._found
            if found is None or (found is before and not isinstance(found, Api)):  # threads that waited share a failure
                try:
                    self._found = found = self._find_api()
                except Unreadable as error:
                    self._found = found = error
        if isinstance(found, Unreadable):
            raise type(found)(found.message, found.remedy)
        return found

    def call(self, method: str, path: str, body: Any = None) -> Reply:
        """`path` begins with the API's root. A failure is a reply, and is not raised."""
        try:
            root = self.api().root
        except Unreadable as error:
            return _as_reply(path, error)
        held = self._login.current
        if self._login.is_possible and not held.headers:
            return self._send(method, path, body, self._login.renewed(root, held))
        reply = self._send(method, path, body, held)
        if reply.status == HTTPStatus.NOT_FOUND and root == V1 and b"removed in Airflow 3" in reply.body:
            self._found = None  # the server was upgraded meanwhile
        # A token runs out during a long wait or audit. Some servers then answer 403, or redirect to a login page.
        if not (self._login.is_possible and _turned_away(reply)) or (root == V1 and _is_basic(held)):
            return reply
        if reply.status == HTTPStatus.FORBIDDEN and time.monotonic() < self._forbidden_until:
            return reply
        reply = self._send(method, path, body, self._login.renewed(root, held))
        if reply.status == HTTPStatus.FORBIDDEN:
            self._forbidden_until = time.monotonic() + _FORBIDDEN_FOR
        return reply

    def _send(self, method: str, path: str, body: Any, credentials: Credentials) -> Reply:
        if credentials.failure:
            return _as_reply(path, credentials.failure)
        reply, _ = self._http.send(method, path, credentials.headers, json=body)
        if reply.status == HTTPStatus.UNAUTHORIZED and _is_basic(credentials):
            return Reply(path, reply.status, _BASIC_REFUSED)
        return reply

    def _find_api(self) -> Api:
        replies: list[Reply] = []
        for path, shape in (("/version", _Version), ("/dags?limit=1", _Dags)):  # a proxy may hide the version
            for root in (V2, V1):
                replies.append(reply := self._probe(root, root + path))
                if reply.status == HTTPStatus.OK:
                    with suppress(Unreadable):
                        return Api(root, getattr(decoded(reply.body, shape, reply.request), "version", None))
            if any(each.status in (None, HTTPStatus.UNAUTHORIZED) for each in replies):
                break
        raise _no_api(self.url, replies)

    def _probe(self, root: str, path: str) -> Reply:
        """Logs in only if it must, since the way to do so depends on the answer."""
        held = self._login.current
        reply = self._send("GET", path, None, held if held.headers else Credentials())
        if reply.status is None or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR or reply.status in _BUSY:
            raise Unreadable(
                reply.text if reply.status is None else f"{self.url} answered `{path}` with HTTP {reply.status}."
            )
        if self._login.is_possible and _turned_away(reply):
            return self._send("GET", path, None, self._login.renewed(root, held))
        return reply


def _is_basic(credentials: Credentials) -> bool:
    return credentials.headers.get("Authorization", "").startswith("Basic ")


def _is_redirect(reply: Reply) -> bool:
    return HTTPStatus.MULTIPLE_CHOICES <= (reply.status or 0) < HTTPStatus.BAD_REQUEST


def _turned_away(reply: Reply) -> bool:
    return reply.status in REFUSALS or _is_redirect(reply)


def _as_reply(path: str, error: Unreadable) -> Reply:
    if isinstance(error, Refused):
        return Reply(path, HTTPStatus.UNAUTHORIZED.value, error.message.rstrip(".").encode())
    return Reply.none(path, str(error))


def _no_api(url: str, replies: list[Reply]) -> Unreadable:
    for reply in replies:
        said = " ".join(reply.text[:300].split())
        if reply.status is None:
            return Unreadable(reply.text)
        if reply.status in REFUSALS:
            return Refused(f"{url} refused the login with HTTP {reply.status}: {said}.", _CHECK_THE_LOGIN)
        if _is_redirect(reply):
            return Unreadable(
                f"{url} answered `{reply.request}` with HTTP {reply.status}: {said}.",
                "If that is a login page, give a token that it accepts. If it is Airflow, give that address.",
            )
    what = "a page that is not Airflow's API" if replies[0].status == HTTPStatus.OK else f"HTTP {replies[0].status}"
    return Unreadable(
        f"There is no Airflow at {url}: it has neither {V2} nor {V1}, and answered `{V2}/version` with {what}.",
        "Give the address of Airflow's home page, with its path prefix if it has one.",
    )
