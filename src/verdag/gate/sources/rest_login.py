"""The ways to log in to Airflow's API. Each ends in the headers that a request then carries."""

import base64
import os
import threading
from http import HTTPStatus
from typing import Any

from msgspec import Struct

from verdag.core.model.errors import InvalidInput
from verdag.gate.sources.replies import Lasting, Refused, Reply, Unreadable, decoded
from verdag.gate.sources.rest_http import Http
from verdag.gate.sources.rest_shapes import REFUSALS
from verdag.gate.sources.token_command import TokenCommand, is_token
from verdag.settings import Settings, load_settings, variable_for

V1, V2 = "/api/v1", "/api/v2"
_CREDENTIALS = ("username", "password", "token", "token_command")
_KEPT_TOKENS = 100  # for masking; `verdag watch` logs in for months
_JWT_LOGIN = "/auth/token"
# Where Amazon MWAA takes a web login token, and the cookie that it gives for one.
_MWAA = {V1: ("/aws_mwaa/login", "session"), V2: ("/pluginsv2/aws_mwaa/login", "_token")}


def settings_with(**given: Any) -> Settings:
    """The VERDAG_AIRFLOW_* settings, with these in their place. Parts of two logins are never mixed."""
    given = {name: value for name, value in given.items() if value is not None}
    names = ["ca_file"] if given.keys() & _CREDENTIALS else ["ca_file", "token_type", *_CREDENTIALS]
    inherited = {name: os.environ.get(variable_for(f"airflow_{name}"), "") for name in names}
    return load_settings({variable_for(f"airflow_{name}"): str(value) for name, value in (inherited | given).items()})


class _Token(Struct):
    access_token: str


class Credentials(Struct, frozen=True):
    """The outcome of one login."""

    headers: dict[str, str] = {}
    failure: Unreadable | None = None


class Login:
    def __init__(self, http: Http, settings: Settings, timeout: float) -> None:
        self._http, self._lock = http, threading.Lock()
        self._username, self._password = settings.airflow_username, settings.airflow_password
        self._token, command = (settings.airflow_token or "").strip(), settings.airflow_token_command
        self._command = TokenCommand(command, timeout) if command else None
        self._is_mwaa = settings.airflow_token_type == "mwaa"
        if not (self._token or command) and bool(self._username) != bool(self._password):
            raise InvalidInput("Only one of VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD is set.", "Set both.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise InvalidInput("VERDAG_AIRFLOW_TOKEN holds characters that no token has.", "Copy it again.")
        if self._is_mwaa and not command:
            raise InvalidInput("A web login token of MWAA lasts a minute.", "Set VERDAG_AIRFLOW_TOKEN_COMMAND.")
        http.secrets += filter(None, (self._token, self._password))
        self.is_possible = bool(command or (self._username and self._password))
        self.current = Credentials(self._bearer(self._token) if self._token and not self._is_mwaa else {})

    def renewed(self, root: str, stale: Credentials) -> Credentials:
        """Threads that found the same credentials stale share one login, also one that fails."""
        with self._lock:
            if self.current is stale:
                try:
                    self.current = Credentials(self._log_in(root))
                except Unreadable as error:
                    self.current = Credentials(failure=error)
            return self.current

    def _log_in(self, root: str) -> dict[str, str]:
        if self._command:
            token = self._secret(self._command.token())
            return self._at_mwaa(root, token) if self._is_mwaa else self._bearer(token)
        if root == V1:
            pair = base64.b64encode(f"{self._username}:{self._password}".encode(errors="surrogateescape"))
            return {"Authorization": f"Basic {self._secret(pair.decode())}"}
        account = {"username": self._username, "password": self._password}
        reply, _ = self._http.send("POST", _JWT_LOGIN, {}, json=account)
        if reply.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
            raise self._failure(reply, "the username or password is wrong")
        token = decoded(reply.body, _Token, _JWT_LOGIN).access_token
        if not (token.isascii() and token.isprintable()):
            raise Unreadable(f"The login at {self._http.url}{_JWT_LOGIN} gave no usable token.")
        return self._bearer(token)

    def _at_mwaa(self, root: str, web_token: str) -> dict[str, str]:
        path, name = _MWAA[root]
        reply, cookies = self._http.send("POST", path, {}, data={"token": web_token})
        if (reply.status or 500) >= HTTPStatus.BAD_REQUEST or not is_token(cookie := cookies.get(name, "")):
            raise self._failure(reply, "MWAA did not take the web login token")
        return {"Cookie": f"{name}={self._secret(cookie)}"} if root == V1 else self._bearer(cookie)

    def _failure(self, reply: Reply, refusal: str) -> Unreadable:
        """What the server says of a login is never passed on, since it may quote the password."""
        if reply.status is None:
            return reply.failure()
        if reply.status in REFUSALS:
            return Refused(refusal)
        failed = f"The login at {self._http.url}{reply.request} failed with HTTP {reply.status}."
        if reply.status == HTTPStatus.NOT_FOUND:
            return Lasting(failed, "This server has no such login. Check which kind it takes.")
        return reply.failure(failed)

    def _bearer(self, token: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._secret(token)}"}

    def _secret(self, text: str) -> str:
        if text not in self._http.secrets:
            self._http.secrets.append(text)
            del self._http.secrets[2:-_KEPT_TOKENS]  # the first two may be from the settings
        return text
