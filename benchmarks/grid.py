"""The UI's grid of a DAG with 1,000 tasks and 25 runs, against a real Airflow, and its cost to the scheduler.

Run it from the repository's root: `python -m benchmarks.grid`. It needs PostgreSQL's programs. It prints JSON,
and exits with 1 if the grid is slower than Airflow's, or if readers double the time that a chain of tasks takes.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import httpx
import psycopg

from tests.support.airflow import Airflow
from tests.support.server import Server

TASKS, RUNS, READERS = 1_000, 25, 4
TARGETS = {"first_grid_ratio": 1, "grid_ratio": 1, "chain_ratio": 2}
SOURCE = f"""
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, chain

with DAG("wide", schedule=None, max_active_runs={RUNS}):
    for line in range({TASKS} // 10):
        chain(*(EmptyOperator(task_id=f"line_{{line}}_step_{{step}}") for step in range(10)))
"""


def logged_in(url, password):
    client = httpx.Client(base_url=url, timeout=600, trust_env=False, event_hooks={"response": [check]})
    token = client.post("/auth/token", json={"username": "admin", "password": password}).json()["access_token"]
    client.headers["authorization"] = f"Bearer {token}"
    return client


def check(response):
    response.raise_for_status()


def trigger(client, dag_id):
    reply = client.post(f"/api/v2/dags/{dag_id}/dagRuns", json={"logical_date": None})
    return f"/api/v2/dags/{dag_id}/dagRuns/{reply.json()['dag_run_id']}"


def seconds_to_succeed(client, run):
    client.get(f"{run}/wait", params={"interval": 0.5})
    ended = client.get(run).json()
    assert ended["state"] == "success", ended
    return (datetime.fromisoformat(ended["end_date"]) - datetime.fromisoformat(ended["queued_at"])).total_seconds()


def fill_airflow(airflow, client):
    """Its API makes the rows, and one statement ends them: its scheduler would take many minutes."""
    for _ in range(RUNS):
        trigger(client, "wide")
    with psycopg.connect(airflow.postgres.url()) as database:
        for table in ("dag_run", "task_instance"):
            database.execute(f"UPDATE {table} SET state = 'success', start_date = now(), end_date = now()")
        database.execute("ANALYZE")


def fill_verdag(client):
    for dag_id in ("wide", "chain"):
        client.patch(f"/api/v2/dags/{dag_id}", json={"is_paused": False})
    for run in [trigger(client, "wide") for _ in range(RUNS)]:
        seconds_to_succeed(client, run)


def load_grid(client):
    """The three requests that the page makes. Gives their seconds, and the cells' lines."""
    began, newest = time.perf_counter(), {"limit": RUNS, "order_by": "-run_after"}
    client.get("/ui/grid/structure/wide", params=newest)
    run_ids = [run["run_id"] for run in client.get("/ui/grid/runs/wide", params=newest).json()]
    lines = client.get("/ui/grid/ti_summaries/wide", params={"run_ids": run_ids}).content
    return time.perf_counter() - began, lines


def grid_seconds(clients, rounds):
    """Of the first load, for which nothing is cached, and the median of the later ones."""
    first = {}
    for name, client in clients.items():
        first[name], lines = load_grid(client)
        cells = [cell for line in lines.splitlines() for cell in json.loads(line)["task_instances"]]
        assert [cell["state"] for cell in cells] == ["success"] * TASKS * RUNS
    taken = [{name: load_grid(client)[0] for name, client in clients.items()} for _ in range(rounds)]
    return first, {name: statistics.median(each[name] for each in taken) for name in clients}


def chain_seconds(client, readers):
    """While this many readers load the grid without a pause."""
    done = threading.Event()

    def read():
        while not done.is_set():
            load_grid(client)

    with ThreadPoolExecutor() as pool:
        reading = [pool.submit(read) for _ in range(readers)]
        try:
            seconds = seconds_to_succeed(client, trigger(client, "chain"))
        finally:
            done.set()
    for each in reading:
        each.result()
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (dags := folder / "dags").mkdir()
        (dags / "wide.py").write_text(SOURCE)
        shutil.copy(Path(__file__).parent / "workloads/chain.py", dags)
        airflow = stack.enter_context(Airflow(dags, without=("scheduler", "dag-processor", "triggerer")))
        clients = {"airflow": logged_in(airflow.url, airflow.password)}
        fill_airflow(airflow, clients["airflow"])
        for name, env in {"sqlite": {}, "postgresql": {"VERDAG_DATABASE_URL": airflow.postgres.new_database()}}.items():
            server = stack.enter_context(Server(dags, home=folder / name, env=env))
            server.wait_for_dags("wide", "chain")
            clients[name] = logged_in(server.url, server.password)
            fill_verdag(clients[name])

        first, grid = grid_seconds(clients, rounds)
        figures = {"airflow": {"first_grid_s": first["airflow"], "grid_s": grid["airflow"]}}
        for name in ("sqlite", "postgresql"):
            chain_seconds(clients[name], 0)  # the first run imports the file
            pairs = [(chain_seconds(clients[name], 0), chain_seconds(clients[name], READERS)) for _ in range(3)]
            quiet, busy = map(statistics.median, zip(*pairs, strict=True))
            ratios = {"grid_ratio": grid[name] / grid["airflow"], "chain_ratio": busy / quiet}
            ratios["first_grid_ratio"] = first[name] / first["airflow"]
            figures[name] = {"grid_s": grid[name], "chain_s": quiet, "chain_with_readers_s": busy, **ratios}

    print(json.dumps({name: {key: round(value, 3) for key, value in of.items()} for name, of in figures.items()}))
    return int(any(of.get(key, 0) > most for of in figures.values() for key, most in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
