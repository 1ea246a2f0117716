"""What each speed-up is worth: the time of a workload without it, divided by the time with all of them.

Every round starts new processes for each case, in a shuffled order. The interval is the 95% one of the ratio's
geometric mean over the rounds, so a speed-up whose interval holds 1 cannot be told from noise.
"""

import argparse
import asyncio
import math
import os
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from unittest import mock

from benchmarks.driving import WORKLOADS
from verdag.core.model import wire
from verdag.dagfiles.load import load_dag
from verdag.engine.agent import Runtime
from verdag.engine.local_run import NewLocalRun, run_dag
from verdag.engine.store.database import Store
from verdag.engine.taskapi import TaskApi
from verdag.runtime import speedups
from verdag.settings import load_settings

OWN = Path(__file__).parent / "large_dags"
# A workload's file, the isolation, and what is timed.
CASES = {
    "start": (WORKLOADS / "chain.py", "fork", "start"),
    "import": (OWN / "numbered.py", "fork", "import"),
    "fork": (WORKLOADS / "chain.py", "fork", "run"),
    "reuse": (WORKLOADS / "chain.py", "reuse", "run"),
    "large DAG": (OWN / "mostly_empty.py", "fork", "run"),
    "long list": (OWN / "long_list.py", "fork", "run"),
}
AIMED_AT = {
    "lean_import": ["start"],
    "dag_equality": ["import"],
    "task_ids": ["import"],
    "mapped_downstreams": ["large DAG"],
    "mapped_items": ["long list"],
    "warmup": ["fork"],
    "prefault": ["fork"],
    wire.ALL_SPEEDUPS: list(CASES),
}
FOR_EACH_ATTEMPT = ["fork", "reuse"]
RUNS = 3


async def seconds_of(case, home):
    file, isolation, timed = CASES[case]
    settings = load_settings({}, home=home, isolation=isolation, parallelism=8, import_timeout=300)
    with Store.open(settings) as store:
        began = time.perf_counter()
        async with Runtime(settings, TaskApi(store)) as runtime:
            if timed == "import":
                await load_dag(WORKLOADS / "mapped.py", None, runtime)  # so that the start is over
                began = time.perf_counter()
            dag = await load_dag(file, None, runtime, keep_warm=timed == "run")
            times = [time.perf_counter() - began]
            for _ in range(RUNS if timed == "run" else 0):
                began = time.perf_counter()
                run = await run_dag(store, runtime, dag, NewLocalRun())
                times.append(time.perf_counter() - began)
                assert run.state == "success", run
            return min(times[-RUNS:])


def measure(case, off):
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, {wire.SPEEDUPS_OFF_VARIABLE: off}):
        return asyncio.run(seconds_of(case, Path(home)))


def interval(ratios):
    """Student's t, by its first correction to the normal distribution."""
    logs, z = [math.log(each) for each in ratios], statistics.NormalDist().inv_cdf(0.975)
    t = z + (z**3 + z) / (4 * (len(logs) - 1))
    mean, margin = statistics.mean(logs), t * statistics.stdev(logs) / math.sqrt(len(logs))
    return "{:.2f} ({:.2f} to {:.2f})".format(*map(math.exp, (mean, mean - margin, mean + margin)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = [speedups.FOR_START, *speedups.FOR_IMPORTS, *speedups.FOR_TASKS, wire.ALL_SPEEDUPS]
    parser.add_argument("names", nargs="*", default=names, help="several joined by + are left out together")
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    rows = [(name, case) for name in options.names for case in AIMED_AT.get(name, FOR_EACH_ATTEMPT)]
    trials = [*rows, *dict.fromkeys(("", case) for _, case in rows)]
    seconds = defaultdict(list)
    for number in range(options.rounds):
        for name, case in random.Random(number).sample(trials, len(trials)):
            seconds[name, case].append(measure(case, name.replace("+", " ")))
    print("| Left out | Workload | Seconds with all | Times as long without |\n|---|---|---|---|")
    for name, case in rows:
        ratios = [without / whole for without, whole in zip(seconds[name, case], seconds["", case], strict=True)]
        print(f"| `{name}` | {case} | {statistics.median(seconds['', case]):.2f} | {interval(ratios)} |")


if __name__ == "__main__":
    main()
