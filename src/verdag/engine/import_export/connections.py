"""Connections as Airflow writes them: a URI, or an object of fields."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import yaml
from msgspec.structs import asdict, replace

from verdag.core.model.configuration import SavedConnection
from verdag.core.model.documents import parse_json
from verdag.core.model.errors import InvalidInput
from verdag.engine.import_export.files import read_entries

_WHOLE_EXTRA = "__extra__"  # the query parameter for an extra that is more than strings
_FIELDS = SavedConnection.__struct_fields__


def read_connections(path: Path) -> list[SavedConnection]:
    return [parse_connection(conn_id, entry) for conn_id, entry in read_entries(path).items()]


def parse_connection(conn_id: str, entry: Any) -> SavedConnection:
    """From a URI, an object, or the JSON text of one."""
    if isinstance(entry, list) and len(entry) == 1:
        [entry] = entry
    if isinstance(entry, str) and (quoted := re.fullmatch(r"""\s*(["'])(.*)\1\s*""", entry)):  # as for a shell
        entry = quoted[2]
    if isinstance(entry, str) and entry.lstrip().startswith("{"):
        entry = parse_json(entry, f"The Connection {conn_id!r}")
    if isinstance(entry, str):
        return from_uri(conn_id, entry)
    if isinstance(entry, dict):
        return _from_fields(conn_id, entry)
    raise InvalidInput(f"The Connection {conn_id!r} is neither a URI nor an object.", "Give it as one of those.")


def from_uri(conn_id: str, uri: str) -> SavedConnection:
    """The host may have a scheme of its own, as in `http://https://example.com`."""
    invalid = InvalidInput(
        f"The URI of the Connection {conn_id!r} cannot be read.",
        "Write it like type://login:password@host:port/schema?key=value, with @ : / ? # in a value percent-encoded.",
    )
    found = re.fullmatch(r"([A-Za-z][\w+.-]*)://([A-Za-z][\w+.-]*://)?([^#]*)", uri.strip())
    if found is None:
        raise invalid
    try:
        parts = urlsplit(f"//{found[3]}")
        port = parts.port
    except ValueError:
        raise invalid from None
    if "@" in parts.path:  # a bare / in the password
        raise invalid
    host = unquote(parts.hostname or "")
    if "/" in host:  # a path keeps its letter case
        host = unquote(parts.netloc.rpartition("@")[2].partition(":")[0])
    return SavedConnection(
        conn_id=conn_id,
        conn_type=_usual_type(found[1]),
        host=host and f"{(found[2] or '').lower()}{host}",
        login=parts.username and unquote(parts.username),
        password=parts.password and unquote(parts.password),
        schema=unquote(parts.path[1:]),
        port=port,
        extra=_extra_from(parts.query),
    )


def to_uri(saved: SavedConnection) -> str:
    scheme, separator, host = (saved.host or "").partition("://")
    if not separator or scheme == saved.conn_type:
        scheme, separator, host = "", "", saved.host or ""
    account = quote(saved.login or "", safe="")
    if saved.password is not None:
        account += f":{quote(saved.password, safe='')}"
    uri = f"{saved.conn_type.lower().replace('_', '-')}://{scheme}{separator}"
    uri += f"{account}@" if account or (saved.port and not host) else ""
    uri += quote(host, safe="") + (f":{saved.port}" if saved.port else "")
    uri += f"/{quote(saved.schema, safe='')}" if saved.schema else ""
    return f"{uri}{'' if saved.schema else '/'}?{_query_for(saved.extra)}" if saved.extra else uri


def format_connections(connections: Iterable[SavedConnection], kind: str, *, uris: bool = True) -> str:
    """Each line of an env file holds a URI, which has no description, or else JSON."""
    if kind == "env":
        return "".join(
            f"{each.conn_id}={to_uri(each) if uris else json.dumps(_fields(each))}\n" for each in connections
        )
    entries = {each.conn_id: _fields(each) for each in connections}
    return yaml.safe_dump(entries) if kind == "yaml" else json.dumps(entries, indent=2) + "\n"


def _fields(saved: SavedConnection) -> dict[str, Any]:
    return {name: value for name, value in asdict(saved).items() if name != "conn_id"}


def _usual_type(conn_type: str) -> str:
    conn_type = conn_type.strip().lower()
    return "postgres" if conn_type == "postgresql" else conn_type.replace("-", "_")


def _from_fields(conn_id: str, entry: dict[str, Any]) -> SavedConnection:
    what = f"The Connection {conn_id!r}"
    given = {name: value for name, value in entry.items() if value is not None}
    if "extra_dejson" in given and "extra" not in given:
        given["extra"] = given.pop("extra_dejson")
    if unknown := sorted(given.keys() - {*_FIELDS, "uri"}):
        raise InvalidInput(f"{what} cannot have the field {unknown[0]!r}.", f"Its fields are {', '.join(_FIELDS)}.")
    if isinstance(given.get("extra"), dict):
        given["extra"] = json.dumps(given["extra"])
    values: dict[str, Any] = {
        name: _text(value, f"The {name} of the Connection {conn_id!r}") for name, value in given.items()
    }
    if values.pop("conn_id", conn_id) != conn_id:
        raise InvalidInput(f"{what} has another id in its conn_id.", "Leave that field out.")
    if port := values.pop("port", "").strip():
        if not re.fullmatch(r"[0-9]{1,5}", port):
            raise InvalidInput(f"The port of the Connection {conn_id!r} is not a port number.", "Give one, or none.")
        values["port"] = int(port)
    if "conn_type" in values:
        values["conn_type"] = _usual_type(values["conn_type"])
    if "uri" in values:
        return replace(from_uri(conn_id, values.pop("uri")), **values)
    if "conn_type" not in values:
        raise InvalidInput(f"{what} has no conn_type.", "Give one, such as postgres, http or generic.")
    return SavedConnection(conn_id=conn_id, **values)


def _text(value: Any, what: str) -> str:
    if type(value) not in (str, int, float):
        raise InvalidInput(f"{what} is not text.", "Put it in quotes.")
    return str(value)


def _extra_from(query: str) -> str | None:
    pairs = dict(parse_qsl(query, keep_blank_values=True))
    if _WHOLE_EXTRA in pairs:
        return pairs[_WHOLE_EXTRA]
    return json.dumps({name: _json_or_text(value) for name, value in pairs.items()}) if pairs else None


def _json_or_text(text: str) -> Any:
    try:
        return parse_json(text, "")
    except InvalidInput:
        return text


def _query_for(extra: str) -> str:
    """Plain parameters, where reading them gives the same extra back."""
    flat = urlencode(json.loads(extra))
    return flat if json.loads(_extra_from(flat) or "null") == json.loads(extra) else urlencode({_WHOLE_EXTRA: extra})
