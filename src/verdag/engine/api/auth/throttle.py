"""Slows down the guessing of passwords."""

import math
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
        self._failures: dict[_Key, _Failures] = {}  # oldest first

    def wait(self, address: str, name: str) -> int:
        """The seconds until a password may be tried."""
        now = self._clock()
        self._forget_before(now - FORGOTTEN_AFTER)
        allowed_at = max(self._allowed_at(key, free) for key, free in _free_failures(address, name).items())
        return math.ceil(max(allowed_at - now, 0))

    def failed(self, address: str, name: str) -> None:
        now = self._clock()
        for key in _free_failures(address, name):
            earlier = self._failures.pop(key, _Failures(0, now))
            self._failures[key] = _Failures(earlier.number + 1, now)

    def succeeded(self, address: str, name: str) -> None:
        self._failures.pop((address, name), None)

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
