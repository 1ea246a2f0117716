"""Gives remote tasks the Variables and Connections of the server's secrets backend and environment."""

import logging
import os

from verdag.airflow_config import airflow_setting
from verdag.core.model.errors import VerdagError
from verdag.core.model.ports import ControlPlane, Message
from verdag.engine.agent import Runtime
from verdag.engine.taskapi.calls import error
from verdag.settings import Settings

log = logging.getLogger(__name__)

_IN_ENVIRONMENT = {"GetVariable": ("AIRFLOW_VAR_", "key"), "GetConnection": ("AIRFLOW_CONN_", "conn_id")}


class ServerSecrets:
    """The backend is user code, so it runs in a process of its own, which is started only when it may be needed."""

    def __init__(self, settings: Settings, plane: ControlPlane) -> None:
        self._runtime = Runtime(settings, plane, eager=False)

    async def look_up(self, request: Message) -> Message | None:
        """None if the store is to answer."""
        if not (named := _IN_ENVIRONMENT.get(str(request.get("type")))):
            return None
        if f"{named[0]}{request.get(named[1])}".upper() not in os.environ and not airflow_setting("backend", "secrets"):
            return None
        try:
            found = await self._runtime.look_up(request)
        except VerdagError as problem:
            found = error("PERMISSION_DENIED", message=str(problem))
        if found and found["type"] == "ErrorResponse":
            log.error("%s", found["detail"]["message"])
        return found
