import asyncio
import os

from airflow.triggers.base import BaseEventTrigger, TriggerEvent
from airflow.triggers.shared_stream import SharedStreamProducer
from helpers.notes import SCRATCH, note

EDITION = "first"


class OwnTrigger(BaseEventTrigger):
    def __init__(self, **arguments):
        super().__init__()
        self.arguments = arguments

    def serialize(self):
        return f"{type(self).__module__}.{type(self).__name__}", self.arguments


class Counter(OwnTrigger):
    """An event for each line of a file. It keeps its place in the asset's state."""

    async def run(self):
        note("counter", {"edition": EDITION, "pid": os.getpid()})
        seen = await self.asset_state_store.aget("seen", 0)
        while True:
            for line in (SCRATCH / "lines").read_text().split()[seen:]:
                yield TriggerEvent({"line": line, "edition": EDITION})
                seen += 1
                await self.asset_state_store.aset("seen", seen)
                note("seen", seen)
            await asyncio.sleep(0.05)

    async def on_kill(self):
        note("counter", "killed")


class Fragile(OwnTrigger):
    async def run(self):
        print("logging in with", self.arguments["password"], self.arguments["login"])
        if not (SCRATCH / "mended").exists():
            raise PermissionError(f"{self.arguments['password']} and {self.arguments['login']} were refused")
        (SCRATCH / "mended").unlink()
        yield TriggerEvent("mended")
        await asyncio.Future()


class Broker(SharedStreamProducer):
    async def open_stream(self):
        note("broker", "opened")
        for message in ("red", "blue"):
            yield message, message
        await asyncio.Future()

    async def advance(self, batch):
        for receipt, outcome in batch:
            note("broker", [receipt, outcome.is_clean])


class Colour(OwnTrigger):
    def shared_stream_key(self):
        return "colours"

    @classmethod
    def create_shared_stream_producer(cls, kwargs):
        return Broker()

    async def filter_shared_stream(self, shared_stream):
        async for message in shared_stream:
            if message == self.arguments["colour"]:
                yield TriggerEvent(message)

    async def run(self):
        raise AssertionError("It has a stream.")
        yield
