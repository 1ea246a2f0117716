"""Ends the jobs that run until they are cancelled."""

import asyncio
from collections.abc import Collection


async def cancel_and_wait(jobs: Collection[asyncio.Task[None]], seconds: float) -> None:
    """A job that has not ended after `seconds` is cancelled again.

    Python 3.11's `wait_for`, which psycopg uses, drops a cancellation that comes along with its result.
    """
    while running := [job for job in jobs if not job.done()]:
        for job in running:
            job.cancel()
        await asyncio.wait(running, timeout=seconds)
