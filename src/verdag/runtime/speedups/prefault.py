"""Copies, in one go, the pages that a forked task process is going to write to.

Python writes to an object whenever it uses one, so a small task touches some 1,500 of its parent's pages, and
a fault for each is most of its cost. A probe finds those pages once. Each child then has them copied while it
waits for its task, which also costs less than the faults would. Only Linux can; elsewhere this does nothing.
"""

import ctypes
import mmap
import os
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from verdag.runtime.speedups.warmup import run_warmup_task

_MADV_POPULATE_WRITE = 23
_PROCESS_MADVISE = 440  # the same on every architecture
_IOV_MAX = 1024
_MOST_RANGES = 8 * _IOV_MAX
_WORD = ctypes.sizeof(ctypes.c_size_t)
_MAPPED_ONLY_HERE, _OF_A_FILE = 1 << 56, 1 << 61  # in an entry of /proc/self/pagemap


class WrittenPages:
    def __init__(self) -> None:
        # Shared with every child: the number of ranges, then the start and length of each.
        self._shared = mmap.mmap(-1, _WORD * (1 + 2 * _MOST_RANGES))
        self._words = memoryview(self._shared).cast("L")
        self._ranges = ctypes.addressof(ctypes.c_char.from_buffer(self._shared)) + _WORD
        libc = ctypes.CDLL(None)
        self._madvise, self._syscall = libc.madvise, libc.syscall
        self._madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
        self._syscall.argtypes = [ctypes.c_long] * 6

    def probe(self, warm_up: Callable[[], None]) -> None:
        """Returns at once. Children that are forked before the probe is done go without."""
        if sys.platform != "linux":
            return
        with suppress(OSError):
            areas = list(_private_areas())
            if os.fork() == 0:
                try:
                    warm_up()
                    self._publish(_written_in(areas))
                finally:
                    os._exit(0)

    def _publish(self, ranges: "array[int]") -> None:
        del ranges[2 * _MOST_RANGES :]
        self._shared[_WORD : _WORD * (1 + len(ranges))] = ranges.tobytes()
        self._words[0] = len(ranges) // 2

    def copy(self) -> None:
        """It changes no byte, so a range that is out of date does no harm."""
        if (count := self._words[0]) and not self._copy_in_batches(count):
            for index in range(1, 2 * count, 2):
                self._madvise(self._words[index], self._words[index + 1], _MADV_POPULATE_WRITE)

    def _copy_in_batches(self, count: int) -> bool:
        """Needs Linux 6.13."""
        try:
            me = os.pidfd_open(os.getpid())
        except (OSError, AttributeError):
            return False
        try:
            for first in range(0, count, _IOV_MAX):
                ranges, size = self._ranges + 2 * _WORD * first, min(count - first, _IOV_MAX)
                if self._syscall(_PROCESS_MADVISE, me, ranges, size, _MADV_POPULATE_WRITE, 0) < 0:
                    return False
            return True
        finally:
            os.close(me)


_pages: WrittenPages | None = None


def before_forks(_loaded: object) -> None:
    global _pages
    _pages = WrittenPages()
    _pages.probe(run_warmup_task)


def after_fork() -> None:
    if _pages:
        _pages.copy()


def _private_areas() -> Iterator[tuple[int, int]]:
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, permissions, _ = line.split(maxsplit=2)
        if permissions == b"rw-p":
            start, end = addresses.split(b"-")
            yield int(start, 16), int(end, 16)


def _written_in(areas: list[tuple[int, int]]) -> "array[int]":
    ranges = array("L")
    with Path("/proc/self/pagemap").open("rb", buffering=0) as pagemap:
        for start, end in areas:
            entries = os.pread(pagemap.fileno(), (end - start) // mmap.PAGESIZE * 8, start // mmap.PAGESIZE * 8)
            for index, entry in enumerate(memoryview(entries).cast("Q")):
                if entry & (_MAPPED_ONLY_HERE | _OF_A_FILE) == _MAPPED_ONLY_HERE:
                    page = start + index * mmap.PAGESIZE
                    if ranges and ranges[-2] + ranges[-1] == page:
                        ranges[-1] += mmap.PAGESIZE
                    else:
                        ranges.extend((page, mmap.PAGESIZE))
    return ranges
