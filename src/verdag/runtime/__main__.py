"""Imports Airflow once, then does as the agent says over the channel whose descriptor it is given."""

import os
import sys
from typing import TYPE_CHECKING

from verdag.core.model import wire
from verdag.extractor.targets import MissingTarget
from verdag.runtime import bootstrap
from verdag.runtime.channel import Channel

if TYPE_CHECKING:
    from verdag.runtime.main_loop import MainLoop


def _loop_for(role: wire.RuntimeRole, channel: Channel) -> "MainLoop":
    if role is wire.RuntimeRole.COMPILE:
        from verdag.runtime.main_loop import MainLoop

        return MainLoop(channel)
    from verdag.runtime.task.task_loop import TaskLoop

    return TaskLoop(channel, foreground=role is wire.RuntimeRole.FOREGROUND)


if __name__ == "__main__":
    channel = Channel(int(sys.argv[1]))
    try:
        with bootstrap.importing_airflow(channel):
            loop = _loop_for(wire.RuntimeRole(os.environ[wire.ROLE_VARIABLE]), channel)
    except MissingTarget as missing:
        channel.send(wire.UnsupportedSdk(missing.message, missing.remedy))
        os._exit(1)
    loop.work()
