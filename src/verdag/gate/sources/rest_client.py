"""HTTP to Airflow's API: logging in, and limits on the time and size of each reply."""

import threading
import time
from http import HTTPStatus
from typing import Any

import httpx
from msgspec import Struct

from verdag import __version__
from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput
from verdag.gate.redaction import without_secrets
from verdag.gate.sources.replies import Reply, Unreadable, decoded
from verdag.settings import Settings

_LOGIN = "/auth/token"


class _Token(Struct):
    access_token: str


class RestClient:
    """Follows no redirect, so that the credentials go to the given server alone."""

    def __init__(self, url: str, settings: Settings, timeout: float) -> None:
        self.url = _base_url(url)
        self._timeout = timeout
        self._token = (settings.airflow_token or "").strip()
        self._account = {"username": settings.airflow_username, "password": settings.airflow_password}
        if not self._token and any(self._account.values()) and not all(self._account.values()):
            raise InvalidInput("Only one of VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD is set.", "Set both.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise InvalidInput("VERDAG_AIRFLOW_TOKEN holds characters that no token has.", "Copy it again.")
        self.secrets = [secret for secret in (self._token, settings.airflow_password) if secret]
        self._logging_in = threading.Lock()
        headers = {"Accept": "application/json", "User-Agent": f"verdag/{__version__}"}
        try:
            self._http = httpx.Client(timeout=timeout, headers=headers)
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            remedy = "Check SSL_CERT_FILE, SSL_CERT_DIR and the proxy variables."
            raise InvalidInput(f"HTTP cannot be set up here: {type(error).__name__}.", remedy) from None

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: Any = None) -> Reply:
        token, can_log_in = self._token, all(self._account.values())
        if token or not can_log_in:
            reply = self._send(method, path, body, token)
            # A token runs out during a long wait or audit.
            if reply.status != HTTPStatus.UNAUTHORIZED or not can_log_in:
                return reply
        if failure := self._log_in(token):
            return Reply(path, failure.status, failure.body)
        return self._send(method, path, body, self._token)

    def _log_in(self, stale: str) -> Reply | None:
        """What went wrong, if anything did."""
        with self._logging_in:
            if self._token != stale:
                return None
            reply = self._send("POST", _LOGIN, self._account, "")
            if reply.status is None:
                return reply
            # What the server says of a login is never passed on, since it may quote the password.
            if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                return Reply(_LOGIN, HTTPStatus.UNAUTHORIZED.value, b"the username or password is wrong")
            if reply.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
                return Reply.none(_LOGIN, f"The login at {self.url}{_LOGIN} failed with HTTP {reply.status}.")
            try:
                self._token = decoded(reply.body, _Token, _LOGIN).access_token
            except Unreadable as error:
                return Reply.none(_LOGIN, str(error))
            self.secrets.append(self._token)
            return None

    def _send(self, method: str, path: str, body: Any, token: str) -> Reply:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        deadline, content = time.monotonic() + self._timeout, bytearray()
        try:
            with self._http.stream(method, self.url + path, json=body, headers=headers) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:  # httpx's own limit starts again with every byte
                        raise httpx.ReadTimeout("")
                    if len(content) > limits.LOG_BYTES:
                        return Reply.none(path, f"The reply to `{path}` is over {limits.LOG_BYTES:,} bytes.")
        except httpx.TimeoutException:
            return Reply.none(path, f"`{path}` timed out: Airflow did not answer in {self._timeout:g} s.")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = without_secrets(str(error).encode(), self.secrets).decode().rstrip(".")
            return Reply.none(path, f"Cannot read `{path}` from {self.url}: {cause}.")
        # An error may quote the request, and its text goes on into reasons.
        said = bytes(content) if response.is_success else without_secrets(bytes(content), self.secrets)
        return Reply(path, response.status_code, said)


def _base_url(text: str) -> str:
    remedy = "Write it like https://airflow.example.com or http://localhost:8080."
    try:
        url = httpx.URL(text.strip())
    except (httpx.InvalidURL, UnicodeError):
        raise InvalidInput("--airflow-url is not a URL.", remedy) from None
    if url.userinfo:
        raise InvalidInput(
            "--airflow-url holds a login.", "Put it in VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD."
        )
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or (url.port or 0) > 65535:
        raise InvalidInput("--airflow-url is not the address of a server.", remedy)
    return str(url).rstrip("/").removesuffix("/api/v2")
