"""What an Airflow Connection says of the server to ask. Its fields mean what they do in an HTTP Connection."""

import re
from typing import Any
from urllib.parse import urlsplit

from verdag.core.model.errors import InvalidInput

_SCHEMES = ("http", "https")
_EXTRAS = ("token", "token_type", "ca_file")
_SETTING = re.compile(r"VERDAG_AIRFLOW_([A-Z_]+)")


def server_of(connection: Any, token_command: str | None) -> tuple[str, dict[str, Any]]:
    """Its URL, and how to log in. A worker's VERDAG_AIRFLOW_* login is not sent to whatever a Connection names."""
    extra = connection.extra_dejson
    if "token_command" in extra:  # whoever may edit a Connection must not get to run programs on the workers
        raise InvalidInput(
            f"The Connection `{connection.conn_id}` names a command, which is never run.",
            "Give `token_command` to the sensor.",
        )
    login = {name: str(extra[name]) for name in _EXTRAS if extra.get(name)}
    if connection.login:
        login |= {"username": connection.login, "password": connection.password or ""}
    else:
        login.setdefault("token", connection.password or "")
    return _url(connection), {**login, "token_command": token_command}


def in_its_terms(text: str, conn_id: str) -> str:
    """The gate's remedies name settings, which the sensor does not read."""
    places = {"username": f"the login of the Connection `{conn_id}`", "password": "its password"}
    places["token_command"] = "`token_command`"
    extra = "the Connection's extra `{}`".format
    return _SETTING.sub(lambda found: places.get(name := found[1].lower()) or extra(name), text)


def _url(connection: Any) -> str:
    host, schema = (connection.host or "").strip(), (connection.schema or "").strip("/")
    is_secure = connection.conn_type == "https" or connection.port == 443
    scheme = schema.lower() if schema.lower() in _SCHEMES else "https" if is_secure else "http"
    try:
        url = urlsplit(host if "://" in host else f"{scheme}://{host}")
        port = f":{connection.port}" if connection.port and not url.port else ""
    except ValueError:
        url = urlsplit("")
    if not url.hostname:
        raise InvalidInput(
            f"The Connection `{connection.conn_id}` has no usable host.", "Write it like https://airflow.example.com."
        )
    # A Connection that is written as a URI has its path as its schema.
    prefix = "" if schema.lower() in ("", *_SCHEMES) else f"/{schema}"
    return url._replace(netloc=url.netloc + port, path=url.path.rstrip("/") + prefix).geturl()
