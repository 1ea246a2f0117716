"""Wakes a deferred sensor when its run is worth judging. It decides nothing: the sensor judges on a worker.

Airflow stores this class's path and arguments, so both must keep working from one release to the next.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from airflow.triggers.base import BaseTrigger, TriggerEvent
from asgiref.sync import sync_to_async

from verdag.sensors.airflow_names import BaseHook
from verdag.sensors.connection import server_of

# Of our own, so that a server that hangs cannot take the threads that other triggers need.
_THREADS = ThreadPoolExecutor(16, "verdag-trigger")


class RunEndedTrigger(BaseTrigger):
    def __init__(
        self,
        *,
        conn_id: str,
        external_dag_id: str,
        external_run_id: str | None,
        external_logical_date: str | None,
        token_command: str | None,
        poke_interval: float,
        deadline: float,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.conn_id, self.token_command = conn_id, token_command
        self.external_dag_id, self.external_run_id = external_dag_id, external_run_id
        self.external_logical_date = external_logical_date
        self.poke_interval, self.deadline = poke_interval, deadline

    def serialize(self) -> tuple[str, dict[str, Any]]:
        run = ("external_dag_id", "external_run_id", "external_logical_date")
        names = ("conn_id", "token_command", "poke_interval", "deadline", *run)
        return "verdag.sensors.trigger.RunEndedTrigger", {name: getattr(self, name) for name in names}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        try:
            await self._wait()
        except Exception as error:  # the worker meets it too, or else defers again
            self.log.warning("The triggerer cannot watch the run, so a worker will look: %s", error)
        yield TriggerEvent("look again")  # type: ignore[no-untyped-call]

    async def _wait(self) -> None:
        if not await self._paused():
            return
        in_thread = asyncio.get_running_loop().run_in_executor
        # Airflow 3.0 answers a trigger's request for a Connection only on a thread of asgiref's.
        url, login = await sync_to_async(lambda: server_of(BaseHook.get_connection(self.conn_id), self.token_command))()
        source = await in_thread(_THREADS, _source, url, login)
        with source:
            while await in_thread(_THREADS, self._must_wait, source) and await self._paused():
                pass

    async def _paused(self) -> bool:
        """Whether there is time left after the pause."""
        await asyncio.sleep(max(0.0, min(self.poke_interval, self.deadline - time.time())))
        return time.time() < self.deadline

    def _must_wait(self, source: Any) -> bool:
        from verdag.gate.sources.observing import must_wait

        wanted = self.external_run_id or datetime.fromisoformat(self.external_logical_date or "")
        return must_wait(source, self.external_dag_id, wanted)


def _source(url: str, login: dict[str, Any]) -> Any:
    """Even the import would hold up the event loop."""
    from verdag.gate.sources.rest import RestSource
    from verdag.gate.sources.rest_client import RestClient
    from verdag.gate.sources.rest_login import settings_with
    from verdag.settings import REST_TIMEOUT

    return RestSource(RestClient(url, settings_with(**login), REST_TIMEOUT))
