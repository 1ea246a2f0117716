"""Polls for ever, and rides out an outage."""

import time
from collections.abc import Callable

from verdag.gate.sources.replies import Refused, Unreadable
from verdag.watch.metrics import Health
from verdag.watch.watcher import Watcher

LONGEST_BACKOFF = 300.0


def keep_polling(
    watcher: Watcher, interval: float, health: Health, wait: Callable[[float], None], warn: Callable[[str], None]
) -> None:
    """A login that is refused from the start is an error. One that is refused later may pass, as an outage does."""
    failures = 0
    while True:
        try:
            pause = 0.0 if watcher.poll() else interval
        except Unreadable as error:
            if isinstance(error, Refused) and not health.polled_at:
                raise
            failures, health.up = failures + 1, False
            pause = max(interval, min(interval * 2 ** min(failures - 1, 20), LONGEST_BACKOFF))
            warn(f"{error} Trying again in {pause:g} s.")
        else:
            if failures:
                warn("The server answers again, and what ended meanwhile is being judged.")
            failures, health.up, health.sweep_up, health.polled_at = 0, True, watcher.sweeps_work, time.time()
        wait(pause)
