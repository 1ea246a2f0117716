"""Keeps recurring work to a share of one core."""

from datetime import datetime


class CpuBudget:
    """Credit grows at `share` seconds a second, up to `burst`. Work may start whenever there is no debt."""

    def __init__(self, share: float, burst: float, now: datetime) -> None:
        self._share, self._burst = share, burst
        self._credit, self._at = burst, now

    def spend(self, seconds: float, now: datetime) -> None:
        self._credit, self._at = self._credit_at(now) - seconds, now

    def seconds_to_wait(self, now: datetime) -> float:
        return max(-self._credit_at(now), 0) / self._share

    def _credit_at(self, now: datetime) -> float:
        return min(self._credit + max((now - self._at).total_seconds(), 0) * self._share, self._burst)
