"""python -m benchmarks.soak [MINUTES]: under a steady load, memory, descriptors and processes must stay level."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.driving import family, logged_in, megabytes, timed_run
from tests.support.cli import CONFORMANCE
from tests.support.server import Server
from verdag.engine.agent.process_manager import SWEEP_SECONDS

# Between them: branches, retries, a process that dies, mapping, deferral, XComs and Variables.
DAGS = {
    "core": ["branch_to_task_group", "process_dies"],
    "full": ["mapped_group_branch", "deferred_sensor", "context_and_templates"],
}
ROUND_SECONDS = 20
SAMPLES = 6
MEMORY_SLACK = 1.05


def sample(server):
    time.sleep(2 * SWEEP_SECONDS + 2)  # until the spare processes are gone, which are there or not by chance
    members = family(server.process.pid)
    return megabytes(server.process.pid), sum(member.num_fds() for member in members), len(members)


def main(minutes=60.0):
    with tempfile.TemporaryDirectory() as dags, tempfile.TemporaryDirectory() as home:
        names = [
            Path(shutil.copy(CONFORMANCE / part / f"{name}.py", dags)).stem for part in DAGS for name in DAGS[part]
        ]
        with Server(dags, home=home) as server:
            server.wait_for_dags(*names)
            client, began, runs, samples = logged_in(server.url, server.password), time.monotonic(), 0, []
            print("| Minutes | Runs | MB (PSS) | Descriptors | Processes |\n" + "|---" * 5 + "|")
            for number in range(1, SAMPLES + 1):
                while (started := time.monotonic()) < began + minutes * 60 * number / SAMPLES:
                    runs += len([timed_run(client, name) for name in names])
                    time.sleep(max(0, started + ROUND_SECONDS - time.monotonic()))
                samples.append(sample(server))
                memory, descriptors, processes = samples[-1]
                print(
                    f"| {(time.monotonic() - began) / 60:.0f} | {runs} | {memory:.0f} | {descriptors} | {processes} |",
                    flush=True,
                )
    early, last = [max(column) for column in zip(*samples[: SAMPLES // 2], strict=True)], samples[-1]
    grew = last[0] > early[0] * MEMORY_SLACK or last[1] > early[1] or last[2] > early[2]
    return "Something grew in the second half." if grew else None


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
