import asyncio
from contextlib import suppress

from verdag.engine.scheduler.cancelling import cancel_and_wait


def test_a_job_that_drops_a_cancellation_does_not_keep_a_server_up():
    async def job():
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    async def shut_down():
        task = asyncio.create_task(job())
        await asyncio.sleep(0)
        await cancel_and_wait([task], 0.01)
        return task.cancelled()

    assert asyncio.run(shut_down())
