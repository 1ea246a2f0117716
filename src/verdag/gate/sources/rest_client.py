"""Requests to Airflow's API: which API a server has, and when to log in again."""

import threading
import time
from contextlib import suppress
from copy import copy
from datetime import datetime
from http import HTTPStatus
from typing import Any, NamedTuple

from msgspec import Struct

from verdag.gate.sources.replies import Refused, Reply, Unreadable, decoded
from verdag.gate.sources.rest_http import Http
from verdag.gate.sources.rest_login import V1, V2, Credentials, Login
from verdag.gate.sources.rest_shapes import CHECK_THE_LOGIN, REFUSALS, is_outage, summary_of
from verdag.settings import Settings

# After a fresh login was forbidden something too, HTTP 403 means "not for this user" for so many seconds.
_FORBIDDEN_FOR = 60.0
_BASIC_REFUSED = (
    b"the username or password is wrong, or Airflow's `[api] auth_backends` lacks `airflow.api.auth.backend.basic_auth`"
)


class Api(NamedTuple):
    root: str  # "/api/v2", or "/api/v1" on Airflow 2
    version: str | None  # Airflow's, such as "2.11.0+astro.1", if the server shows it


class _NoApi(NamedTuple):
    error: Unreadable
    cause: Reply | None  # the server's answer. None if it gave none, or if logging in to Airflow 3 failed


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
        self._found: Api | _NoApi | None = None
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
        found = self._find_once()
        if isinstance(found, _NoApi):
            raise copy(found.error)
        return found

    def likely_api(self) -> Api:
        """Airflow 3's, if the server answers and does not tell. A call that finds it absent says what `api` would."""
        found = self._find_once()
        if isinstance(found, _NoApi) and found.cause is None:
            raise copy(found.error)
        return found if isinstance(found, Api) else Api(V2, None)

    def call(self, method: str, path: str, body: Any = None) -> Reply:
        """`path` begins with the API's root. A failure is a reply, and is not raised."""
        found = self._find_once()
        if isinstance(found, Api):
            return self._call(found.root, method, path, body)
        if found.cause:  # a proxy may let through only the requests for a run
            reply = self._call(V2, method, path, body)
            if reply.status == HTTPStatus.OK and reply.body.lstrip().startswith(b"{"):
                self._found = Api(V2, None)
                return reply
            if found.cause.request.startswith(V2) and _turned_away(found.cause) and not _turned_away(reply):
                return reply
        return _as_reply(path, found.error)

    def _find_once(self) -> Api | _NoApi:
        before = self._found
        with self._finding:
            found = self._found
            if found is None or (found is before and not isinstance(found, Api)):  # threads that waited share a failure
                self._found = found = self._find_api()
            return found

    def _call(self, root: str, method: str, path: str, body: Any) -> Reply:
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

    def _find_api(self) -> Api | _NoApi:
        replies: list[Reply] = []
        has_failed_login = False  # which is not tried again, since that may lock the account
        for path, shape in (("/version", _Version), ("/dags?limit=1", _Dags)):  # a proxy may hide the version
            for root in (V2, V1):
                held = self._login.current
                reply = self._send("GET", root + path, None, held if held.headers else Credentials())
                if reply.status is None or is_outage(reply):
                    return _no_api(self.url, [reply])
                if self._login.is_possible and _turned_away(reply):  # only now, since the way depends on the API
                    reply = self._send("GET", root + path, None, renewed := self._login.renewed(root, held))
                    has_failed_login |= bool(renewed.failure)
                if reply.status == HTTPStatus.OK:
                    with suppress(Unreadable):
                        return Api(root, getattr(decoded(reply.body, shape, reply.request), "version", None))
                replies.append(reply)
            if any(each.status in (None, HTTPStatus.UNAUTHORIZED) for each in replies):
                break
        found = _no_api(self.url, replies)
        return found._replace(cause=None) if has_failed_login else found


def _is_basic(credentials: Credentials) -> bool:
    return credentials.headers.get("Authorization", "").startswith("Basic ")


def _is_redirect(reply: Reply) -> bool:
    return HTTPStatus.MULTIPLE_CHOICES <= (reply.status or 0) < HTTPStatus.BAD_REQUEST


def _turned_away(reply: Reply) -> bool:
    return reply.status in REFUSALS or _is_redirect(reply)


def _as_reply(path: str, error: Unreadable) -> Reply:
    if isinstance(error, Refused):
        return Reply(path, HTTPStatus.UNAUTHORIZED.value, error.message.rstrip(".").encode())
    return Reply.none(path, error)


def _no_api(url: str, replies: list[Reply]) -> _NoApi:
    """The login of the API that a server lacks fails for good, so an outage or a refusal of the other tells more."""
    for reply in sorted(replies, key=lambda each: (not is_outage(each), each.status not in REFUSALS)):
        answered = f"{url} answered `{reply.request}` with"
        if reply.status is None:
            return _NoApi(reply.failure(), None)
        if reply.status in REFUSALS:
            return _NoApi(Refused(f"{url} refused the login with {summary_of(reply)}.", CHECK_THE_LOGIN), reply)
        if _is_redirect(reply):
            remedy = "If that is a login page, give a token that it accepts. If it is Airflow, give that address."
            return _NoApi(reply.failure(f"{answered} {summary_of(reply)}.", remedy), reply)
        if is_outage(reply):
            return _NoApi(Unreadable(f"{answered} HTTP {reply.status}."), reply)
    first = replies[0]
    what = "a page that is not Airflow's API" if first.status == HTTPStatus.OK else f"HTTP {first.status}"
    error = first.failure(
        f"There is no Airflow at {url}: it has neither {V2} nor {V1}, and answered `{V2}/version` with {what}.",
        "Give the address of Airflow's home page, with its path prefix if it has one.",
    )
    return _NoApi(error, first)
