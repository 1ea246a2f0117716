"""Today's server ends the runs that a release left in mid-flight, as that release would have."""

import shutil

import pytest

from tests.releases import stored
from tests.releases.comparing import assert_kept, without
from tests.releases.driving import carry_on
from tests.support.services import require


@pytest.mark.slow
def test_every_run_ends_as_on_the_release(recording, database_url, tmp_path):
    if database_url:
        require(shutil.which("redis-server"), "Redis")
    ends, notices = carry_on(tmp_path, stored.restore(recording, tmp_path, database_url, recent=True))
    expected = stored.read(recording / "ends.json")
    # 3e6bdfb accepted this run although `clean_up` had ended before `publish` ran. Now it is held till a clear.
    expected["orders false_green"]["tasks"]["clean_up"][1] = 2
    assert ends == expected
    [held] = [body for body in notices if body["run_id"] == "false_green" and body["decision"] == "HOLD"]
    assert held["reasons"][0].startswith("`clean_up` rests on an earlier try of `publish`.")
    notices.remove(held)

    waiting = stored.read(recording / "notes.json")["webhook"]
    [new] = [body for body in notices if body not in waiting]
    assert len(notices) == len(waiting) + 1
    [alike] = [body for body in waiting if body["run_id"] == "false_green"]
    assert alike.keys() <= new.keys()
    assert_kept(without(alike, "id", "run_id", "text", "ended_at"), new)
