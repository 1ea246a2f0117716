import shutil

import httpx
import pytest

from tests.support.cli import ROOT
from tests.support.server import Server
from tests.support.watching import follow_one_run


@pytest.mark.slow
def test_it_watches_verdags_own_server(tmp_path, monkeypatch):
    (dags := tmp_path / "dags").mkdir()
    shutil.copy(ROOT / "tests" / "airflows" / "dags" / "watched.py", dags)
    account = {"username": "admin", "password": Server.password}
    for name, value in account.items():
        monkeypatch.setenv(f"VERDAG_AIRFLOW_{name.upper()}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with Server(dags) as server:
        server.wait_for_dags("watched")
        token = httpx.post(f"{server.url}/auth/token", json=account, timeout=60).json()["access_token"]
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=f"{server.url}/api/v2", headers=headers, timeout=60) as api:
            follow_one_run(api, ["--airflow-url", server.url], tmp_path)
