"""The time limit of a proof."""

import time


class OutOfTime(Exception):
    """The search has used up its time."""


class TimeLimit:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        left = self._end - time.monotonic()
        if left <= 0:
            raise OutOfTime
        return left
