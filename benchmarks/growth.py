"""How time and memory grow when each workload is ten times its size."""

import tempfile
import threading
from pathlib import Path

from benchmarks.driving import WORKLOADS, check_states, logged_in, megabytes, timed_run
from benchmarks.speed import NAMES, PARALLELISM
from tests.support.server import Server

TENFOLD = {
    "chain": {"range(99)": "range(999)", "== 99": "== 999"},
    "fan": {"range(200)": "range(2000)", "19_900": "1_999_000"},
    "mapped": {"range(200)": "range(2000)", "19_900": "1_999_000"},
    "cascade": {"range(20)": "range(200)"},
}
REPEATS = 3
SAMPLE_SECONDS = 0.25


def peak_memory(server, client, name):
    """In a run of its own, since weighing processes slows them."""
    done, samples = threading.Event(), []

    def sample():
        while not done.wait(SAMPLE_SECONDS):
            samples.append(megabytes(server.process.pid))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        timed_run(client, name)
    finally:
        done.set()
        sampler.join()
    return max(samples)


def measure(name, scale):
    source = (WORKLOADS / f"{name}.py").read_text()
    for small, large in TENFOLD[name].items() if scale == 10 else ():
        source = source.replace(small, large)
    with tempfile.TemporaryDirectory() as dags, tempfile.TemporaryDirectory() as home:
        Path(dags, f"{name}.py").write_text(source)
        with Server(dags, "--parallelism", PARALLELISM, home=home) as server:
            server.wait_for_dags(name)
            client = logged_in(server.url, server.password)
            memory = peak_memory(server, client, name)
            runs = [timed_run(client, name) for _ in range(REPEATS)]
    check_states(name, runs[-1][1], scale)
    return sorted(seconds for seconds, _ in runs)[REPEATS // 2], memory


if __name__ == "__main__":
    print("| Workload | Seconds | Tenfold | Growth | Peak MB (PSS) | Tenfold | Growth |\n" + "|---" * 7 + "|")
    for workload in NAMES:
        pairs = zip(measure(workload, 1), measure(workload, 10), strict=True)
        print(
            f"| {workload} | {' | '.join(f'{one:.3g} | {ten:.3g} | {ten / one:.1f}x' for one, ten in pairs)} |",
            flush=True,
        )
