"""During an upgrade, servers and agents of two releases meet through Celery's messages and pods' records."""

import json
import shutil

import pytest

from tests.releases import scenario, stored
from tests.releases.comparing import assert_kept, without
from tests.releases.driving import serving
from tests.support.services import require
from verdag.core.model.remote import read_record, write_record


def test_a_pods_record_is_read_whole(release):
    record = (release / "documents" / "pod_record.json").read_text()
    assert_kept(json.loads(record), json.loads(write_record(read_record(record))))


@pytest.mark.service
def test_the_same_attempt_gives_the_same_message_and_record(release, postgres, tmp_path):
    def lasting_parts(message):
        [token], *rest = scenario.body_of(message)
        route = message["properties"]["delivery_info"]
        return [message["headers"]["task"], message["content-type"], route, len(token), rest]

    require(shutil.which("redis-server"), "Redis")
    env = stored.restore(release / "postgresql", tmp_path, postgres.new_database(), recent=True)
    with serving(tmp_path, env | {"HOLD_TASKS": "1"}) as server:
        message = scenario.queue_remote_attempt(server, "again")
        scenario.run_as_a_pod(server, message, tmp_path / "record")
    assert lasting_parts(message) == lasting_parts(stored.read(release / "documents" / "celery_message.json"))
    record = stored.read(release / "documents" / "pod_record.json")
    assert_kept(without(record, "token"), stored.read(tmp_path / "record"))
