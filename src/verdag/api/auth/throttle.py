"""Slows down the guessing of passwords."""

import math
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

# Failures that cost no wait. The last two are high, so that one person's typing does not hold up the others.
FREE_FOR_BOTH, FREE_FOR_ADDRESS, FREE_FOR_NAME = 5, 30, 30
LONGEST_WAIT = 60.0
FORGOTTEN_AFTER = 900.0

_Key = tuple[str | None, str | None]


class _Failures(NamedTuple):
    number: int
    latest: float


class Throttle:
    """Past the free failures, each one doubles the wait before the next password is looked at."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failures: dict[_Key, _Failures] = {}  # oldest first

    def begin(self, address: str, name: str) -> int:
        """The seconds still to wait. With 0, the attempt counts as failed already, so parallel ones gain nothing."""
        free = _free_failures(address, name)
        with self._lock:
            now = self._clock()
            self._forget_before(now - FORGOTTEN_AFTER)
            if (wait := max(self._allowed_at(key, free[key]) for key in free) - now) > 0:
                return math.ceil(wait)
            for key in free:
                earlier = self._failures.pop(key, _Failures(0, now))
                self._failures[key] = _Failures(earlier.number + 1, now)
            return 0

    def succeeded(self, address: str, name: str) -> None:
        with self._lock:
            self._failures.pop((address, name), None)
            for key in _free_failures(address, name).keys() & self._failures.keys():
                self._failures[key] = self._failures[key]._replace(number=self._failures[key].number - 1)

    def _allowed_at(self, key: _Key, free: int) -> float:
        failures = self._failures.get(key)
        if failures is None or failures.number < free:
            return -math.inf
        return failures.latest + min(2.0 ** min(failures.number - free, 16), LONGEST_WAIT)

    def _forget_before(self, moment: float) -> None:
        while self._failures and self._failures[oldest := next(iter(self._failures))].latest < moment:
            del self._failures[oldest]


def _free_failures(address: str, name: str) -> dict[_Key, int]:
    return {(address, name): FREE_FOR_BOTH, (address, None): FREE_FOR_ADDRESS, (None, name): FREE_FOR_NAME}
