"""What triggerers are told, before the real scheduler and store."""

from datetime import UTC, datetime

import msgspec
import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace

from tests.support.engine import Clock, Engine
from tests.support.specs import dag, task
from verdag.core.model.about import DagAbout
from verdag.core.model.callbacks import KINDS, NEWS_REQUEST
from verdag.core.model.errors import InvalidInput
from verdag.core.model.features import KNOWN_FEATURES
from verdag.core.model.instances import Deferral
from verdag.core.model.triggerers import Orders, Presence
from verdag.engine import operations
from verdag.engine.api.agents.service import AgentService
from verdag.engine.api.agents.triggerers import TriggererService
from verdag.engine.api.app import create_app
from verdag.engine.operations.clearing import Clear, clear
from verdag.engine.scheduler.lease import Lease
from verdag.engine.server.triggerers import Unserved, check_place
from verdag.engine.store import logs
from verdag.engine.store.database import Store
from verdag.engine.stored_run import read_stored_run
from verdag.settings import load_settings

WORKER = "a worker token for tests"
FIRED = {"type": "fired", "resumption": {"next_method": "resume"}}


@pytest.fixture(autouse=True)
def _on_workers(monkeypatch):
    monkeypatch.setenv("VERDAG_WORKER_TOKEN", WORKER)
    monkeypatch.setenv("VERDAG_TRIGGERS_AND_CALLBACKS", "workers")


def presence(name="one", **fields):
    known = {"queues": None, "features": KNOWN_FEATURES, "callback_kinds": KINDS}
    return msgspec.convert({"id": name, "hostname": name, **known, **fields}, Presence)


class World(Engine):
    """Its task `a` is deferred."""

    def __init__(self, store):
        super().__init__(store, remote=True, clock=Clock(datetime.now(UTC)))
        self.client = TestClient(create_app(store))
        self.service, self.unserved = TriggererService(AgentService(store)), Unserved(store, self.clock)
        self.run = self.trigger(dag(task("a", queue="gpu"), fail_fast=True, about=DagAbout(callbacks=("success",))))
        self.end("a", "deferred", deferral=Deferral(classpath="a.Trigger", next_method="resume", timeout=3600))
        self.token = self.instances(self.run)["a"].token

    def orders(self, name="one", **fields):
        return self.service.orders(presence(name, **fields), self.clock())

    def post(self, path, bearer, body):
        headers = {"authorization": f"Bearer {bearer}"}
        content = (msgspec.msgpack if path.startswith("ask") else msgspec.json).encode(body)
        reply = self.client.post(f"/agent/v1/{path}", content=content, headers=headers)
        self.settle()
        return reply

    def claim_attempt(self):
        claim = {"token": self.instances(self.run)["a"].token, "nonce": "1", "hostname": "far"}
        return self.post("claim", WORKER, claim | {"features": KNOWN_FEATURES}).json()["type"]

    def let_fall_silent(self, but):
        for _ in range(8):
            self.advance(self.store.settings.heartbeat_timeout / 6)
            self.orders(but, queues=[])
            self.unserved.look()

    def explained(self):
        with self.store.read() as tx:
            stored = read_stored_run(self.store, tx, self.read(self.run))
        return stored.explanation().sentence(stored.instances[0])


@pytest.fixture
def world(any_store):
    return World(any_store)


def test_a_trigger_goes_to_one_triggerer_that_can_run_it_and_again_if_the_answer_is_lost(world):
    assert not world.orders("other", queues=["default"]).start
    assert not world.orders("older", features=[]).start
    for _ in range(2):
        [grant] = world.orders(queues=["gpu"]).start
        assert grant.assignment.token == world.token
    assert world.orders(running=[world.token]) == world.orders("other") == Orders()


def test_a_trigger_that_fired_is_not_run_again_nor_killed_and_its_task_need_not_wait(world):
    [grant] = world.orders().start
    world.post("news", grant.ticket, {"session": "s", "end": FIRED | {"token": world.token}})
    assert world.claim_attempt() == "grant"
    assert world.orders(running=[world.token]) == Orders(stop={world.token: False})


def test_a_cleared_task_waits_until_its_trigger_has_stopped(world):
    [grant] = world.orders().start
    with operations.begin(world.store, "someone") as op:
        clear(op, [world.run], Clear())
    world.settle()
    assert world.orders(running=[world.token]).stop == {world.token: True}
    assert world.orders(stopping=[world.token]) == Orders() and world.claim_attempt() == "wait"
    world.post("news", grant.ticket, {"session": "s", "stopped": True})
    assert world.claim_attempt() == "grant"


def test_a_silent_triggerers_trigger_moves_with_its_log_and_what_is_left_of_its_timeout(world, caplog):
    [first] = world.orders().start
    world.let_fall_silent(but="two")
    assert "waits for a triggerer or a worker of the queue `gpu`" in world.explained()
    assert caplog.text.count("of the queue `gpu` wait") == 1
    [second] = world.orders("two").start
    assert second.deferral.timeout == 3600 - 80 and "triggerer" not in world.explained()
    assert world.orders(running=[world.token]).stop == {world.token: False}
    for grant, session in [(first, "one"), (second, "two"), (second, "two")]:
        world.post("news", grant.ticket, {"session": session, "number": 1, "log": f"{session}\n".encode()})
    assert list(logs.log_lines(world.store, world.run.uid, "a", -1, 1)) == [b"one", b"two"]


def test_a_triggerer_that_leaves_frees_its_trigger_at_once(world):
    world.orders()
    world.orders(leaving=True)
    assert not world.orders().start  # a request that it had left waiting
    assert world.orders("two").start


def test_no_trigger_runs_on_a_triggerer_while_some_server_runs_its_own(world, caplog):
    world.orders()
    other = Lease(replace(world.store.settings, triggers_and_callbacks="server"), serves=True)
    with world.store.write() as tx:
        other.renew(tx, world.clock())
    assert world.orders(running=[world.token]) == Orders(stop={world.token: False})
    assert not world.orders().start
    world.unserved.look()
    assert "until every server has" in caplog.text
    with world.store.write() as tx:
        other.give_up(tx)
    other.close()
    assert world.orders().start


def test_a_callbacks_ticket_serves_it_alone_and_only_while_it_lasts(world):
    world.end("a")
    assert not world.orders("older", callback_kinds=[]).start
    assert not world.orders("default", queues=["default"], callback_kinds=[]).start
    assert not world.orders("special", queues=["special"]).start
    [grant] = world.orders("default", queues=["default"]).start
    assert not world.orders("default", queues=["default"], calling=[grant.job.token]).start

    headers = {"authorization": f"Bearer {grant.ticket}"}
    assert world.client.get("/agent/v1/code?digest=another", headers=headers).status_code == 404
    for path in ("claim", "news", "triggerer"):
        assert world.post(path, grant.ticket, {}).status_code == 401
    news = {"type": NEWS_REQUEST, "token": grant.job.token, "begins_on": "far", "log": b"spoke\n", "end": {}}
    assert [world.post("ask?importing", grant.ticket, news).status_code for _ in range(2)] == [200, 401]
    assert list(logs.log_lines(world.store, world.run.uid, "a", -1, 1)) == [b"spoke"]


def test_bad_requests_are_refused_and_health_follows_the_triggerers(store):
    world = World(store)

    def health():
        return world.client.get("/api/v2/monitor/health").json()["triggerer"]["status"]

    assert world.post("triggerer", "wrong", presence()).status_code == 401
    assert world.post("triggerer", WORKER, {"id": "../x"}).status_code == 400
    assert world.post("watcher", WORKER, {}).status_code == 401
    assert "XCOM_REDIS_URL" in world.post("triggerer", WORKER, presence(redis_xcom=True)).text
    assert health() == "unhealthy"
    assert world.post("triggerer", WORKER, presence()).json()["start"]
    assert health() == "healthy"


def test_a_server_that_runs_them_itself_gives_a_triggerer_nothing(store):
    world = World(store)
    with Store.open(replace(store.settings, triggers_and_callbacks="server")) as other:
        orders = TriggererService(AgentService(other)).orders(presence(running=[world.token]), world.clock())
    assert orders == Orders(stop={world.token: False}, is_needed=False)


@pytest.mark.parametrize(
    ("flags", "named"), [({}, "local executor"), ({"executor": "kubernetes", "worker_token": "short"}, "WORKER_TOKEN")]
)
def test_a_server_that_could_have_no_triggerer_is_refused(flags, named):
    with pytest.raises(InvalidInput, match=named):
        check_place(load_settings(**flags))
