"""Drives any server that speaks Airflow's REST API, and weighs its processes."""

import json
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil

from verdag.core.model.wire import RUNTIME_MODULE
from verdag.engine.executors import local_agent

WORKLOADS = Path(__file__).parent / "workloads"
DEADLINE = 1_800
POLL_SECONDS = 0.5


def logged_in(url, password):
    account = {"username": "admin", "password": password}
    login = httpx.post(f"{url}/auth/token", json=account, timeout=DEADLINE, trust_env=False).raise_for_status()
    headers = {"Authorization": f"Bearer {login.json()['access_token']}"}
    return httpx.Client(base_url=f"{url}/api/v2", headers=headers, timeout=DEADLINE, trust_env=False)


def timed_run(client, dag_id):
    """The seconds from the trigger to the run's end, and its instances."""
    client.patch(f"/dags/{dag_id}", json={"is_paused": False}).raise_for_status()
    run_id, began = f"manual__{uuid.uuid4().hex[:12]}", datetime.now(UTC)
    body = {"dag_run_id": run_id, "logical_date": began.isoformat()}
    run = client.post(f"/dags/{dag_id}/dagRuns", json=body).raise_for_status().json()
    path = f"/dags/{dag_id}/dagRuns/{run_id}"
    while run["state"] not in ("success", "failed"):
        if (datetime.now(UTC) - began).total_seconds() > DEADLINE:
            raise TimeoutError(f"{dag_id} is still {run['state']}")
        time.sleep(POLL_SECONDS)
        run = client.get(path).raise_for_status().json()
    return (datetime.fromisoformat(run["end_date"]) - began).total_seconds(), instances(client, path)


def instances(client, run_path):
    rows = []
    while True:
        query = {"limit": 100, "offset": len(rows), "order_by": "id"}
        page = client.get(f"{run_path}/taskInstances", params=query).raise_for_status().json()
        rows += page["task_instances"]
        if len(rows) >= page["total_entries"] or not page["task_instances"]:
            return rows


def check_states(name, rows, scale=1):
    expected = {
        "chain": {"success": 100 * scale},
        "fan": {"success": 200 * scale + 1},
        "mapped": {"success": 200 * scale + 2},
        "cascade": {"failed": 1, "upstream_failed": 1000 * scale, "success": 1},
    }[name]
    if (found := Counter(row["state"] for row in rows)) != expected:
        raise AssertionError(f"{name} ended with {dict(found)}, not {expected}")


def family(*pids):
    members = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            members += [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return members


def megabytes(*pids):
    """The proportional set size of these processes and all below them."""
    total = 0
    for process in family(*pids):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def cpu_seconds(pid):
    """Of a server's scheduler with its agent, and of all its processes that import Airflow, the ended ones too."""
    own = tasks = 0.0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            command, times = process.cmdline(), process.cpu_times()
            if RUNTIME_MODULE in command:
                tasks += times.user + times.system + times.children_user + times.children_system
            elif process.pid == pid or local_agent.__name__ in command:
                own += times.user + times.system
    return own, tasks


def sdk_floor():
    return json.loads(subprocess.check_output([sys.executable, Path(__file__).with_name("sdk_floor.py")]))
