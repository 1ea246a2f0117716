"""python -m tests.simulation FIRST [COUNT]: plays these seeds, and prints each one that fails."""

import logging
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.simulation.world import World
from verdag.engine.store.database import Store
from verdag.settings import load_settings


def main(first, count=1):
    logging.disable(logging.WARNING)
    began, failed = time.process_time(), []
    in_memory = Path("/dev/shm")  # a crash here is an exception, so waiting for a disk would show nothing
    with (
        tempfile.TemporaryDirectory(dir=in_memory if in_memory.is_dir() else None) as home,
        Store.open(load_settings({}, home=home)) as store,
    ):
        for played, seed in enumerate(range(first, first + count), 1):
            try:
                World(store, seed).play()
            except Exception:
                failed.append(seed)
                print(f"seed {seed}: {traceback.format_exc()}", flush=True)
            if played % 5_000 == 0 or played == count:
                seconds = time.process_time() - began
                print(f"{played:,} seeds, {len(failed)} failed, {seconds:.0f} s of CPU", flush=True)
    return bool(failed)


sys.exit(main(*map(int, sys.argv[1:])) if len(sys.argv) > 1 else __doc__)
