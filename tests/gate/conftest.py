import threading

import pytest

from tests.gate.faulty_airflow import PASSWORD, USERNAME, FaultyAirflow


@pytest.fixture(scope="package")
def _server():
    with FaultyAirflow() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def server(_server, monkeypatch):
    _server.reset()
    monkeypatch.setenv("VERDAG_AIRFLOW_USERNAME", USERNAME)
    monkeypatch.setenv("VERDAG_AIRFLOW_PASSWORD", PASSWORD)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return _server
