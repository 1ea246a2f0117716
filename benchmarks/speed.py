"""Verdag against a real, tuned Airflow, in turn, through the same REST calls: `make bench`."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from benchmarks.driving import WORKLOADS, check_states, cpu_seconds, family, logged_in, megabytes, sdk_floor, timed_run
from tests.support.airflow import Airflow
from tests.support.celery import celery_server
from tests.support.cli import CONFORMANCE, VERDAG
from tests.support.postgres import Postgres
from tests.support.server import Server

BUSY = ("chain", "fan", "mapped")  # every task of these runs
NAMES = (*BUSY, "cascade")
PARALLELISM = 8  # as Airflow's
LAB = CONFORMANCE / "lab" / "lab.py"
IDLE_SECONDS = 30
CPU_RUNS = 3


class Measured:
    def __init__(self, client, repeats):
        self.seconds, self.rows, self.cpu = {name: [] for name in NAMES}, {}, {}
        for _ in range(repeats):
            for name in NAMES:
                seconds, self.rows[name] = timed_run(client, name)
                check_states(name, self.rows[name])
                self.seconds[name].append(seconds)
                print(f"{name} {seconds:.3f}", file=sys.stderr)

    def weigh(self, *pids):
        time.sleep(IDLE_SECONDS)
        self.megabytes = megabytes(*pids)

    def median(self, name):
        return statistics.median(self.seconds[name])

    def spread(self, name):
        return f"{self.median(name):.3g} ({min(self.seconds[name]):.3g} to {max(self.seconds[name]):.3g})"


def command_seconds(command, environment, repeats):
    def once():
        began = time.perf_counter()
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(repeats))


def airflow_side(dags, repeats):
    with Airflow(dags) as airflow:
        pids = [process.pid for process in airflow.processes.values()]
        measured = Measured(logged_in(airflow.url, airflow.password), repeats)
        measured.weigh(*pids)
        for process in family(*pids):
            process.suspend()  # so that they take no time from the command
        command = [*airflow.command, "dags", "test", "lab_flawed", "--dagfile-path", dags / LAB.name]
        measured.command = command_seconds(command, airflow.environment, 3)
    return measured


@contextmanager
def verdag_server(dags, setup):
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        environment = {
            "VERDAG_PARALLELISM": str(PARALLELISM),
            "VERDAG_ISOLATION": "reuse" if setup == "reuse" else "fork",
        }
        if setup in ("postgresql", "celery"):
            environment["VERDAG_DATABASE_URL"] = stack.enter_context(Postgres()).url()
        if setup == "celery":
            server = stack.enter_context(celery_server(dags, home=home, env=environment, workers=2))
        else:
            server = stack.enter_context(Server(dags, home=home, env=environment))
        server.wait_for_dags(*NAMES)
        yield server


def cpu_of_a_task(server, client, name):
    """Milliseconds in the scheduler, and in the task's process."""
    before = cpu_seconds(server.process.pid)
    tasks = sum(len(timed_run(client, name)[1]) for _ in range(CPU_RUNS))
    return [(now - then) * 1000 / tasks for then, now in zip(before, cpu_seconds(server.process.pid), strict=True)]


def verdag_side(dags, setup, repeats):
    with verdag_server(dags, setup) as server:
        client = logged_in(server.url, server.password)
        measured = Measured(client, repeats)
        if setup in ("fork", "reuse"):
            measured.cpu = {name: cpu_of_a_task(server, client, name) for name in BUSY}
        if setup == "fork":
            measured.floor = sdk_floor()
            measured.weigh(server.process.pid)
            measured.command = command_seconds([*VERDAG, "run", LAB, "--dag", "lab_flawed"], server.env, 3)
    return measured


def report(airflow, verdag):
    print(f"| Seconds: median (range), and times faster | {' | '.join(NAMES)} |\n{'|---' * (len(NAMES) + 1)}|")
    if airflow:
        print(f"| Airflow, tuned | {' | '.join(map(airflow.spread, NAMES))} |")
    for setup, ours in verdag.items():
        faster = {name: f", **{airflow.median(name) / ours.median(name):.0f}x**" if airflow else "" for name in NAMES}
        print(f"| Verdag, {setup} | {' | '.join(ours.spread(name) + faster[name] for name in NAMES)} |")
    print(f"\n| ms of CPU for a task: scheduler + task's process | {' | '.join(BUSY)} |\n{'|---' * (len(BUSY) + 1)}|")
    for setup, ours in verdag.items():
        if ours.cpu:
            print(f"| {setup} | {' | '.join(f'{own:.1f} + {task:.1f}' for own, task in ours.cpu.values())} |")
    if not (ours := verdag.get("fork")):
        return
    each, floor = ours.median("chain") * 1000 / 100, ours.floor["fork_ms"]
    print(f"\nThe SDK's floor for one task: {floor} ms forked, {ours.floor['reuse_ms']} ms reused.")
    print(f"A task of chain: {each:.1f} ms, {each / floor:.2f} times that floor.")
    rows = {row["task_id"]: row for row in ours.rows["cascade"]}
    gap = datetime.fromisoformat(rows["cleanup"]["start_date"]) - datetime.fromisoformat(rows["root"]["end_date"])
    spreading = gap.total_seconds() * 1000
    print(f"Planning and storing the 1,000 states: {spreading:.0f} ms, the time of {spreading / each:.1f} such tasks.")
    for what, unit, attribute in (("Idle memory (PSS)", "MB", "megabytes"), ("The lab as a command", "s", "command")):
        own, theirs = getattr(ours, attribute), airflow and getattr(airflow, attribute)
        print(
            f"{what}: {own:.4g} {unit}" + (f" against {theirs:.4g} {unit}, 1 to {theirs / own:.1f}." if theirs else ".")
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--airflow-repeats", type=int, default=3, help="0 leaves Airflow out")
    parser.add_argument("--setups", nargs="+", default=["fork", "reuse", "postgresql", "celery"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dags = Path(folder, "dags")
        shutil.copytree(WORKLOADS, dags)
        shutil.copy(LAB, dags)
        verdag = {setup: verdag_side(dags, setup, options.repeats) for setup in options.setups}
        report(options.airflow_repeats and airflow_side(dags, options.airflow_repeats), verdag)


if __name__ == "__main__":
    main()
