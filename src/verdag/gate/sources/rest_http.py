"""HTTP to one server: its address, its certificate, and limits on the time and size of each reply."""

import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx
from msgspec.structs import replace

from verdag import __version__
from verdag.core.model import limits
from verdag.core.model.errors import InvalidInput
from verdag.gate.redaction import without_secrets
from verdag.gate.sources.replies import Lasting, Reply, Unreadable
from verdag.gate.sources.rest_shapes import fails_its_schema

_PASTED_WITH = re.compile(r"/(api/v[12]|home)$")
_TLS_MISMATCH = re.compile(r"CERTIFICATE_VERIFY_FAILED(?!.*has expired)|WRONG_VERSION_NUMBER")
_A_LOGIN_PAGE = re.compile(rb"a redirect to .*(log-?in|sign-?in|auth|sso)", re.IGNORECASE)
_OUR_FAULT = (
    HTTPStatus.MOVED_PERMANENTLY,
    HTTPStatus.PERMANENT_REDIRECT,
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.METHOD_NOT_ALLOWED,
    HTTPStatus.UNPROCESSABLE_ENTITY,
)


class Http:
    """Follows no redirect, so that the credentials go to the given server alone."""

    def __init__(self, url: str, ca_file: Path | None, timeout: float) -> None:
        self.url = _base_url(url)
        self.secrets: list[str] = []
        self.server_time: datetime | None = None
        self._timeout = timeout
        headers = {"Accept": "application/json", "User-Agent": f"verdag/{__version__}"}
        try:
            self._client = httpx.Client(timeout=timeout, headers=headers, verify=_trusting(ca_file))
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            remedy = "Check SSL_CERT_FILE, SSL_CERT_DIR and the proxy variables."
            raise InvalidInput(f"HTTP cannot be set up here: {type(error).__name__}.", remedy) from None

    def close(self) -> None:
        self._client.close()

    def send(self, method: str, path: str, headers: Mapping[str, str], **content: Any) -> tuple[Reply, dict[str, str]]:
        """The reply, and the cookies that it sets. `content` is httpx's `json` or `data`."""
        deadline, body = time.monotonic() + self._timeout, bytearray()
        try:
            with self._client.stream(method, self.url + path, headers=headers, **content) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:  # httpx's own limit starts again with every byte
                        raise httpx.ReadTimeout("")
                    if len(body) > limits.LOG_BYTES:
                        too_long = Lasting(f"The reply to `{path}` is over {limits.LOG_BYTES:,} bytes.")
                        return Reply.none(path, too_long), {}
        except httpx.TimeoutException:
            return Reply.none(path, f"`{path}` timed out: Airflow did not answer in {self._timeout:g} s."), {}
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = without_secrets(str(error).encode(), self.secrets).decode().rstrip(".")
            remedy = " For a private CA, set VERDAG_AIRFLOW_CA_FILE." if "CERTIFICATE_VERIFY_FAILED" in cause else ""
            kind = Lasting if _TLS_MISMATCH.search(cause) else Unreadable
            return Reply.none(path, kind(f"Cannot read `{path}` from {self.url}: {cause}.{remedy}")), {}
        with suppress(ValueError, OverflowError):
            self.server_time = parsedate_to_datetime(response.headers.get("Date", "")).replace(tzinfo=UTC)
        said = bytes(body)
        if target := response.next_request:  # its query may hold a one-time code
            said = f"a redirect to {target.url.copy_with(userinfo=b'', query=None, fragment=None)}".encode()
        # An error may quote the request, and its text goes on into reasons.
        said = said if response.is_success else without_secrets(said, self.secrets)
        cookies = {cookie.name: cookie.value for cookie in response.cookies.jar if cookie.value}
        reply = Reply(path, response.status_code, said)
        is_lasting = reply.status in _OUR_FAULT or fails_its_schema(reply) or bool(_A_LOGIN_PAGE.match(said))
        return replace(reply, is_lasting=is_lasting), cookies


def _trusting(ca_file: Path | None) -> ssl.SSLContext | bool:
    if ca_file is None:
        return True
    try:
        return ssl.create_default_context(cafile=ca_file)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) and not isinstance(error, ssl.SSLError) else None
        raise InvalidInput(
            f"The CA file {ca_file} cannot be used: {cause or 'it holds no certificate'}.",
            "Set VERDAG_AIRFLOW_CA_FILE to a file of certificates in PEM form.",
        ) from None


def _base_url(text: str) -> str:
    remedy = "Write it like https://airflow.example.com or http://localhost:8080."
    try:
        url = httpx.URL(text.strip()).copy_remove_param("orgId")  # Astro's links have one
    except (httpx.InvalidURL, UnicodeError):
        raise InvalidInput("Airflow's address is not a URL.", remedy) from None
    if url.userinfo:
        raise InvalidInput(
            "Airflow's URL holds a login.", "Put it in VERDAG_AIRFLOW_USERNAME and VERDAG_AIRFLOW_PASSWORD."
        )
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or (url.port or 0) > 65535:
        raise InvalidInput("Airflow's URL is not the address of a server.", remedy)
    prefix = _PASTED_WITH.sub("", url.raw_path.decode().rstrip("/?"))
    return f"{url.scheme}://{url.netloc.decode()}{prefix}"
