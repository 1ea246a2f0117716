import json
import threading
from contextlib import closing

import pytest

from tests.watch.changing_airflow import PASSWORD, ChangingAirflow
from verdag.gate.sources.rest_client import RestClient
from verdag.settings import load_settings
from verdag.watch.channels import Channel
from verdag.watch.delivery import Outbox
from verdag.watch.notices import Event
from verdag.watch.server import Server
from verdag.watch.state import State
from verdag.watch.watcher import Watcher


@pytest.fixture
def airflow(monkeypatch):
    monkeypatch.setenv("VERDAG_AIRFLOW_USERNAME", "reader")
    monkeypatch.setenv("VERDAG_AIRFLOW_PASSWORD", PASSWORD)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ChangingAirflow() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def once(airflow, cli):
    """`verdag watch --once`, and so a restart each time. Its result has the `notices` that it printed."""

    def call(*flags):
        airflow.tick(30)
        done = cli("watch", "--airflow-url", airflow.url, "--once", "--json", *flags)
        done.notices = list(map(json.loads, done.stdout.splitlines()))
        done.told = [(each["run_id"], each["decision"]) for each in done.notices]
        return done

    return call


class Watching:
    """A watcher that stays up, and polls when it is told to."""

    def __init__(self, airflow, client, state):
        self.airflow, self.state, self.warnings, self.notices = airflow, state, [], []
        self.outbox = Outbox(state, [Channel("test", self.notices.append, set(Event))], self.warnings.append)
        self.watcher = Watcher(Server(client, (), self.warnings.append), state, self.outbox, {}, self.warnings.append)
        self.watcher.begin(None)

    def poll(self, times=1, every=30):
        """What it newly told."""
        self.notices.clear()
        for _ in range(times):
            self.airflow.tick(every)
            while self.watcher.poll():
                pass
        self.outbox.flush()
        return [(notice.run_id, notice.decision) for notice in self.notices]


@pytest.fixture
def watching(airflow, tmp_path):
    with (
        closing(RestClient(airflow.url, load_settings(), 60)) as client,
        closing(State(tmp_path / "state", airflow.url)) as state,
    ):
        yield Watching(airflow, client, state)
