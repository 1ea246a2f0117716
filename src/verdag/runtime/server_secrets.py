"""Looks up a Variable or a Connection for a remote task, where Airflow's API server would look before its database."""

from pathlib import Path
from typing import Any

from airflow.sdk import Connection
from airflow.sdk.configuration import get_custom_secret_backend
from airflow.secrets.environment_variables import EnvironmentVariablesBackend

from verdag.core.model import wire
from verdag.core.model.ports import Message
from verdag.extractor.project import enter
from verdag.runtime.compiler import project_of
from verdag.runtime.sdk import private

_CONNECTION_FIELDS = ("conn_id", "conn_type", "host", "schema", "login", "password", "port", "extra")
_backends: list[Any] = []


def look_up(order: wire.LookUp) -> wire.Found:
    """A backend that fails is not taken for one that lacks the name, or the task would go on with a default."""
    try:
        if not _backends:
            enter(project_of(Path(order.root), "_"))
            _backends.extend(filter(None, [get_custom_secret_backend(), EnvironmentVariablesBackend()]))
            for backend in _backends:
                getattr(backend, private.SET_CONNECTION_CLASS)(Connection)
        return wire.Found(next(filter(None, (_ask(backend, order.request) for backend in _backends)), None))
    except Exception as error:  # only its kind is passed on, as its text may hold a credential
        message = f"The server's secrets backend or environment could not answer: {type(error).__name__}."
        return wire.Found({"type": "ErrorResponse", "error": "PERMISSION_DENIED", "detail": {"message": message}})


def _ask(backend: Any, request: Message) -> Message | None:
    if request["type"] == "GetVariable":
        value = backend.get_variable(key=request["key"])
        return None if value is None else {"type": "VariableResult", "key": request["key"], "value": value}
    found = backend.get_connection(conn_id=request["conn_id"])
    if not found:
        return None
    fields = {name: getattr(found, name) for name in _CONNECTION_FIELDS}
    return {"type": "ConnectionResult", **fields, "conn_type": found.conn_type or ""}
