"""Imports Airflow once, then does as the agent says over the channel whose descriptor it is given."""

import os
import sys

from verdag.runtime import bootstrap
from verdag.runtime.channel import Channel

if __name__ == "__main__":
    channel = Channel(int(sys.argv[1]))
    foreground = bool(os.environ.pop("VERDAG_FOREGROUND", None))
    with bootstrap.importing_airflow():
        from verdag.runtime.main_loop import MainLoop

        worker = MainLoop(channel, foreground=foreground)
    worker.work()
