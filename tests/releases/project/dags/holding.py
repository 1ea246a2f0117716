"""Keeps tasks in mid-flight while a release is recorded, and lets them through afterwards."""

import asyncio
import os
import time

from airflow.triggers.base import BaseTrigger, TriggerEvent

EDITION = 1  # the recorder changes this, so a task's result says which version's code it ran


def is_held():
    return "HOLD_TASKS" in os.environ


def hold():
    print("holding" if is_held() else "going on", flush=True)
    while is_held():
        time.sleep(1)


class Released(BaseTrigger):
    def __init__(self, word):
        super().__init__()
        self.word = word

    def serialize(self):
        return "holding.Released", {"word": self.word}

    async def run(self):
        while is_held():
            await asyncio.sleep(1)
        yield TriggerEvent(self.word)
