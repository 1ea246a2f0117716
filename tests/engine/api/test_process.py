"""The API's own process."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import httpx

from verdag.engine.server import api_process


def test_it_serves_its_parents_socket_without_airflow_and_ends_with_its_parent(tmp_path):
    imports = tmp_path / "imports"
    with socket.create_server(("127.0.0.1", 0)) as listener, imports.open("w") as log:
        command = [sys.executable, "-X", "importtime", "-m", "verdag.engine.api"]
        to_child, to_parent = socket.socketpair()
        socket.send_fds(to_child, [b"?"], [listener.fileno()])
        pipes = {"stdin": to_parent, "stdout": subprocess.PIPE, "stderr": log}
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with (
            to_parent,
            subprocess.Popen(command, text=True, **pipes) as process,
            to_child,
            httpx.Client(base_url=url, timeout=180, trust_env=False) as client,
        ):
            password = process.stdout.readline().split()[-1]
            token = client.post("/auth/token", json={"username": "admin", "password": password}).json()["access_token"]
            assert client.get("/ui/connections/hook_meta", headers={"authorization": f"Bearer {token}"}).is_success
            assert '<base href="/" />' in client.get("/dags/any").text
    assert process.returncode == 0
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in imports.read_text().splitlines()}
    assert "fastapi" in imported and not imported & {"airflow", "z3"}


def test_it_waits_for_a_database_that_is_away_as_it_starts(tmp_path, monkeypatch):
    monkeypatch.setenv("VERDAG_DATABASE_URL", f"sqlite:///{tmp_path}/not_mounted/verdag.db")
    to_child, to_parent = socket.socketpair()
    pipes = {"stdin": to_parent, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "verdag.engine.api"]
    with to_parent, subprocess.Popen(command, text=True, **pipes) as process, to_child:
        assert "The API waits for the database" in process.stderr.readline()
        (tmp_path / "not_mounted").mkdir()
        assert "Log in as admin" in process.stdout.readline()
        to_child.close()
        errors = process.communicate()[1]  # to the end, or the rest of its message would meet a closed pipe
    assert process.returncode == 0, errors


def test_a_busy_parent_does_not_miss_its_request_for_the_socket():
    async def ask_while_the_parent_is_busy():
        child = SimpleNamespace(pid=os.getpid(), returncode=None)
        watching = asyncio.create_task(api_process._serves_until_frozen(child, listener, to_child, 60))
        await asyncio.sleep(0)
        to_parent.sendall(b"?")
        to_parent.shutdown(socket.SHUT_WR)
        time.sleep(1.05)
        await watching

    to_child, to_parent = socket.socketpair()
    with socket.create_server(("127.0.0.1", 0)) as listener, to_parent:
        with to_child:
            asyncio.run(ask_while_the_parent_is_busy())
        (descriptor,) = socket.recv_fds(to_parent, 1, 1)[1]
        os.close(descriptor)
