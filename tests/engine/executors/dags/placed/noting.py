"""Triggers and callbacks that note, in the file NOTES, what they do and the PLACE in which they do it."""

import asyncio
import os
import time
from pathlib import Path

from airflow.sdk import BaseOperator, Variable
from airflow.triggers.base import BaseEventTrigger, BaseTrigger, TriggerEvent


def note(what):
    with Path(os.environ["NOTES"]).open("a") as notes:
        print(f"{what} on {os.environ['PLACE']}", file=notes)


def flag(name):
    return Path(os.environ["NOTES"]).with_name(name)


class Flagged(BaseTrigger):
    def __init__(self, name):
        super().__init__()
        self.name = name

    def serialize(self):
        return f"noting.{type(self).__name__}", {"name": self.name}

    async def run(self):
        print(f"{self.name} waits on {os.environ['PLACE']}")
        note(f"{self.name} began")
        while not flag(self.name).exists():
            await asyncio.sleep(0.05)
        yield TriggerEvent(await asyncio.to_thread(Variable.get, "greeting", "none"))

    async def on_kill(self):
        await asyncio.sleep(1)
        note(f"{self.name} killed with {await asyncio.to_thread(Variable.get, 'greeting', 'none')}")


class Watching(Flagged, BaseEventTrigger):
    async def run(self):
        async for event in super().run():
            flag(self.name).unlink()
            yield event


class Defers(BaseOperator):
    def execute(self, context):
        name = context["dag_run"].conf["name"]
        note(f"{name} try {context['ti'].try_number}")
        self.defer(trigger=Flagged(name), method_name="resume")

    def resume(self, context, event):
        note(f"{context['dag_run'].conf['name']} resumed with {event}")


def call_back(context):
    print("the callback speaks")
    note(f"{context['dag'].dag_id} called back with {Variable.get('greeting', 'none')}")


def call_back_slowly(context):
    name = context["dag_run"].conf["name"]
    note(f"{name} began")
    while not flag(name).exists():
        time.sleep(0.05)
    note(f"{name} ended")


def late():
    note("deadline missed")
