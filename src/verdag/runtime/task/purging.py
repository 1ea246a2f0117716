"""Has a custom XCom backend purge what earlier attempts of the instance pushed, as Airflow does when a try begins."""

from typing import Any

import structlog
from airflow.sdk.execution_time import comms as sdk

from verdag.runtime.sdk import import_patches, xcom_backend
from verdag.runtime.sdk.comms import Comms

log = structlog.get_logger(logger_name="task")


def purge_earlier_xcoms(comms: Comms, place: dict[str, Any]) -> None:
    """A server of an earlier release answers with an error, and so with no values."""
    left = comms.ask_verdag({"type": "GetXComsToPurge"}) or {}
    for key, value in left.get("values", {}).items():
        import_patches.set_comms(_AsIfStillStored(comms, key, value))
        try:
            xcom_backend.in_use().delete(key=key, **place)
        except Exception:  # nobody can see this XCom to delete it by hand, so it must not fail every try
            log.warning(f"The XCom backend could not purge `{key}` of an earlier attempt", exc_info=True)
            continue
        finally:
            comms.install()
        comms.ask_verdag({"type": "XComPurged", "key": key})


class _AsIfStillStored:
    """The backend's `delete` reads the XCom, purges it and deletes it. The XCom itself is gone already."""

    def __init__(self, comms: Comms, key: str, value: Any) -> None:
        self._comms, self._key, self._value = comms, key, value
        self.asend = comms.asend

    def send(self, msg: Any) -> Any:
        if isinstance(msg, sdk.GetXCom) and msg.key == self._key:
            return sdk.XComResult(key=self._key, value=self._value)
        if isinstance(msg, sdk.DeleteXCom) and msg.key == self._key:
            return None
        return self._comms.send(msg)
