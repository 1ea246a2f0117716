"""The API's own process."""

import socket
import subprocess
import sys

import httpx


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
    assert process.returncode == 0
