"""python -m tests.simulation [--people | --asking] FIRST [COUNT]: plays these seeds, and prints each one that fails."""

import logging
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.simulation.asking import AskingWorld
from tests.simulation.people import PeopleWorld
from tests.simulation.world import World
from verdag.engine.store.database import Store
from verdag.settings import load_settings


def main(first, count=1, *, people, asking):
    logging.disable(logging.WARNING)
    began, failed = time.process_time(), []
    tally = Counter()
    in_memory = Path("/dev/shm")  # a crash here is an exception, so waiting for a disk would show nothing
    with (
        tempfile.TemporaryDirectory(dir=in_memory if in_memory.is_dir() else None) as home,
        Store.open(load_settings({}, home=home)) as store,
    ):
        for played, seed in enumerate(range(first, first + count), 1):
            try:
                (PeopleWorld(store, seed, tally) if people else (AskingWorld if asking else World)(store, seed)).play()
            except Exception:
                failed.append(seed)
                print(f"seed {seed}: {traceback.format_exc()}", flush=True)
            if played % 5_000 == 0 or played == count:
                seconds = time.process_time() - began
                print(f"{played:,} seeds, {len(failed)} failed, {seconds:.0f} s of CPU", flush=True)
    for kind, number in sorted(tally.items()):
        print(f"{number:,} verdicts: {kind}")
    return bool(failed)


numbers = [int(each) for each in sys.argv[1:] if not each.startswith("--")]
sys.exit(main(*numbers, people="--people" in sys.argv, asking="--asking" in sys.argv) if numbers else __doc__)
