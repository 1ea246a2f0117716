"""Hears of other processes' writes to PostgreSQL: by LISTEN or, behind a pooler, by polling."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from typing import Any

import psycopg

from verdag.engine.store.backends.postgres_connection import BACKEND, cut, is_pooled, is_read_only
from verdag.engine.store.backends.timeouts import SILENCE_SECONDS
from verdag.engine.store.wakeup import CHANNEL

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 1.0
POLL_SECONDS = 0.2
CHECK_SECONDS = 5.0

Connection = psycopg.AsyncConnection[Any]


async def listen(parameters: dict[str, Any], woken: Callable[[], None]) -> None:
    told = False
    while True:
        with contextlib.suppress(psycopg.Error):
            connection = await Connection.connect(**parameters, autocommit=True, prepare_threshold=None)
            try:
                if not is_pooled(connection.info, await _ask(connection, BACKEND)):
                    await _read_notifications(connection, woken)
                else:
                    if not told:
                        log.info("The database is behind a pooler, so it is polled every %g s.", POLL_SECONDS)
                        told = True
                    await _poll(connection, woken)
            finally:
                await connection.close()
        await asyncio.sleep(RECONNECT_SECONDS)


async def _read_notifications(connection: Connection, woken: Callable[[], None]) -> None:
    """Until the server is read-only, since the writers may then go to another."""
    await _ask(connection, f"LISTEN {CHANNEL}")
    woken()
    while not is_read_only(connection.info):
        async for _ in connection.notifies(timeout=CHECK_SECONDS):
            woken()
        await _ask(connection, "SELECT")


async def _poll(connection: Connection, woken: Callable[[], None]) -> None:
    """The snapshot changes whenever a transaction that wrote or notified ends, and reading it touches no table."""
    last = None
    while True:
        if (snapshot := await _ask(connection, "SELECT txid_current_snapshot()::text")) != last:
            last = snapshot
            woken()
        await asyncio.sleep(POLL_SECONDS)


async def _ask(connection: Connection, statement: str) -> Any:
    """The first row. psycopg answers a cancellation by waiting for the server, so the connection is cut first."""
    asking = asyncio.create_task(connection.execute(statement))
    try:
        await asyncio.wait([asking], timeout=SILENCE_SECONDS)
    finally:
        if not asking.done():
            cut(connection)
        await asyncio.gather(asking, return_exceptions=True)
    cursor = asking.result()
    return await cursor.fetchone() if cursor.description else None
