"""When a file is imported again although none of its code has changed."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from verdag.core.model.compiled import CompiledFile
from verdag.engine.code.cpu_budget import CpuBudget
from verdag.engine.store.dag_files import KnownFile

INTERVAL_SHARE = 0.5  # of one core, for the files whose import is not repeatable
INTERVAL_BURST = 15.0
ROTA_SHARE = 0.002  # for all the others
ROTA_INTERVALS = 120  # an hour, by default
OVERHEAD_SECONDS = 0.03  # what the server itself spends on an import: forks, hashes and a transaction
_NEVER = datetime.min.replace(tzinfo=UTC)

Status = Callable[[str], os.stat_result | None]


class Lane:
    def __init__(self, budget: CpuBudget, width: int) -> None:
        self.budget, self.width = budget, width
        self.due: deque[str] = deque()  # the longest overdue first
        self.running = 0


class Reimports:
    def __init__(self, interval: float, width: int, status: Status, now: datetime) -> None:
        self._interval = timedelta(seconds=interval)
        self._status = status
        self.on_interval = Lane(CpuBudget(INTERVAL_SHARE, INTERVAL_BURST, now), width)
        self.on_rota = Lane(CpuBudget(ROTA_SHARE, 0, now), 1)
        self._imported_at: dict[str, datetime] = {}  # by this process
        self._data: dict[str, dict[str, object]] = {}  # what each import read, as it was afterwards
        self._basenames: set[str] = set()  # of all that

    def note(self, compiled: CompiledFile, lane: Lane | None, now: datetime) -> None:
        self._imported_at[compiled.file] = now
        self._data[compiled.file] = self._stamps(compiled.inputs if compiled.unrepeatable else ())
        self._basenames.update(name.rpartition("/")[2] for name in self._data[compiled.file])
        if lane:
            lane.budget.spend(compiled.cpu_seconds + OVERHEAD_SECONDS, now)

    def has_read(self, basename: str) -> bool:
        return basename in self._basenames

    def find_due(self, files: Iterable[KnownFile], now: datetime) -> tuple[deque[str], deque[str]]:
        """On the interval, and on the rota."""
        interval, rota = [], []
        for known in files:
            last = self._imported_at.get(known.file)
            if not last and (known.reads_outside or known.failed):  # a restart may bring the package that it lacked
                interval.append((_NEVER, known.file))
            elif last and known.reads_outside:
                data = self._data[known.file]
                # Its last import ended some time after the last look, so a whole interval would skip every other.
                if now - last >= self._interval / 2 or self._stamps(data) != data:
                    interval.append((last, known.file))
            elif now - (last := known.compiled_at or _NEVER) >= self._interval * ROTA_INTERVALS:
                rota.append((last, known.file))
        return deque(file for _, file in sorted(interval)), deque(file for _, file in sorted(rota))

    def _stamps(self, names: Iterable[str]) -> dict[str, object]:
        return {name: (status := self._status(name)) and (status.st_size, status.st_mtime_ns) for name in names}
