"""What a server makes of the folder that a dead agent has left. Later releases must read these same bytes."""

import asyncio
import signal
import subprocess
import sys

import msgspec
import psutil
import pytest

from tests.support.engine import Engine
from tests.support.services import wait_for
from tests.support.specs import dag, task
from verdag.core.model.attempts import Lost
from verdag.core.model.reasons import Why
from verdag.engine.executors import local_agent
from verdag.engine.executors.local import Withdrawn
from verdag.engine.executors.local_agent import protocol
from verdag.engine.executors.local_agent.adoption import Adoption
from verdag.engine.executors.local_agent.folder import AgentFolder
from verdag.engine.taskapi import TaskApi

BEGUN = '\n{"type":"attempt","instance":["uid","pay",-1]}\n{"type":"started","token":"TOKEN","hostname":"h","pid":7}'
REPORTED = BEGUN + '\n{"type":"report","token":"TOKEN","outcome":"success","a_later_field":1}'


class Left:
    """A run whose one task, which has no retries, was queued with an agent that is gone."""

    def __init__(self, store, record, database=None):
        self.folder, lock = AgentFolder.create(store.settings.home, database or store.name)
        lock.close()
        self.engine = Engine(store, remote=True)
        self.engine.executor.claimant = str(self.folder.path)
        self.run = self.engine.trigger(dag(task("pay")))
        self.token = self.engine.live()["pay"].token
        if record is not None:
            (self.folder.path / "attempts" / self.token).write_text(record.replace("TOKEN", self.token))

    def look(self):
        async def look():
            await Adoption(self.engine.store, TaskApi(self.engine.store)).look()

        asyncio.run(look())
        self.engine.settle()
        instance = self.engine.instances(self.run)["pay"]
        return instance.state, instance.reason.why


SUCCEEDED, INTERRUPTED = ("success", Why.SUCCEEDED), ("failed", Why.INTERRUPTED)


@pytest.mark.parametrize(
    ("record", "end"),
    [(REPORTED, SUCCEEDED), (BEGUN, INTERRUPTED), (REPORTED[:-9], INTERRUPTED), ("", INTERRUPTED)],
    ids=["reported", "begun", "cut off", "on a full disk"],
)
def test_a_record_gives_the_attempts_end_and_then_goes(store, record, end):
    left = Left(store, record)
    assert left.look() == end
    left.look()
    assert not left.folder.path.exists()


def test_an_attempt_with_no_record_is_placed_again_and_can_never_begin(store):
    left = Left(store, None)
    assert left.look() == ("queued", Why.NEVER_STARTED)
    assert left.engine.executor.launched[-1].try_number == 1
    with pytest.raises(Withdrawn):
        left.folder.begin(left.token, ("uid", "pay", -1))


def test_a_task_that_is_known_to_have_begun_is_not_placed_again_for_lack_of_a_record(store):
    left = Left(store, None)
    left.engine.begin("pay")
    assert left.look() == INTERRUPTED


@pytest.mark.parametrize(
    ("record", "flushed", "end"),
    [(REPORTED, True, SUCCEEDED), (REPORTED, False, INTERRUPTED), (None, False, INTERRUPTED)],
)
def test_after_a_reboot_only_records_that_reached_the_disk_are_believed(store, record, flushed, end):
    left = Left(store, record)
    (left.folder.path / "boot").write_text("an earlier one")
    if flushed:
        (left.folder.path / "flushed").touch()
    assert left.look() == end


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the time of boot stands still")
def test_setting_the_clock_is_no_reboot(store, monkeypatch):
    left = Left(store, REPORTED)
    monkeypatch.setattr(psutil, "boot_time", lambda: 1.0)
    assert left.look() == SUCCEEDED


def test_an_adopted_agent_that_is_silent_is_killed_before_its_task_is_given_up(store, monkeypatch):
    monkeypatch.setattr(local_agent.adoption, "patience", lambda _: 0)
    left = Left(store, BEGUN)
    with left.folder.lock("agent"), left.folder.listen():
        frozen = "import signal; signal.pause()"
        agent = subprocess.Popen([sys.executable, "-c", frozen, "-m", local_agent.__name__, left.folder.path, "3", "4"])
        try:
            wait_for(psutil.Process(agent.pid).cmdline, "its command line")
            assert left.look() == INTERRUPTED
            assert agent.wait(10) == -signal.SIGKILL
        finally:
            agent.kill()


def test_the_folder_of_another_database_is_left_alone(store):
    left = Left(store, BEGUN, database="another database")
    assert left.look()[0] == "queued"
    assert left.folder.tokens() == {left.token}


@pytest.mark.parametrize(
    ("message", "sent"),
    [
        (protocol.Ping(), {"type": "ping"}),
        (protocol.Stop("t"), {"type": "stop", "token": "t", "detail": None}),
        (
            protocol.Ask(1, None, {"type": "X"}),
            {"type": "ask", "number": 1, "assignment": None, "request": {"type": "X"}},
        ),
        (protocol.Answer(1, {"a": 2}), {"type": "answer", "number": 1, "reply": {"a": 2}, "failure": None}),
        (protocol.Unrecorded(Lost("t")), {"type": "unrecorded", "end": {"type": "lost", "token": "t"}}),
        (protocol.Retract(1), {"type": "retract", "number": 1}),
    ],
)
def test_the_messages_that_cross_releases_keep_their_form(message, sent):
    assert msgspec.to_builtins(message) == sent
