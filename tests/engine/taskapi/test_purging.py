"""Which values an attempt is given to purge."""

import pytest

from tests.support.specs import dag, task
from verdag.core.model.attempts import Lost

ONE = dag(task("a", retries=3, retry_delay=0))


def to_purge(ops, attempt):
    return ops.ask(attempt, "GetXComsToPurge")["values"]


@pytest.mark.parametrize("ending", ["failed", "rescheduled", "placed_again", "cleared"])
def test_the_next_attempt_gets_what_the_last_one_pushed_until_it_is_purged(ops, ending):
    run, long_key = ops.trigger(ONE), "".join(map(chr, range(0x20000, 0x20000 + 512)))
    first, pushed = ops.live()["a"], {"return_value": {"path": "s3://a"}, long_key: "s3://b", "nul\0": "s3://c"}
    for key, value in pushed.items():
        assert ops.push(first, value, key=key, backend_purges=True) is None
    assert to_purge(ops, first) == {}
    if ending == "placed_again":
        ops.send(Lost(first.token))
    elif ending == "cleared":
        ops.clear(run)
    else:
        ops.end("a", ending)
    second = ops.live()["a"]
    assert ops.ask(second, "GetXCom")["value"] is None
    assert ops.ask(first, "XComPurged")["detail"]["status_code"] == 409
    assert to_purge(ops, second) == pushed
    for key in pushed:
        ops.ask(second, "XComPurged", key=key)
    assert to_purge(ops, second) == {}


def test_an_agent_that_knows_nothing_of_purging_sees_no_old_xcom_and_loses_none_of_its_own(ops):
    ops.trigger(ONE)
    ops.push(ops.live()["a"], "s3://fixed", backend_purges=True)
    ops.end("a", "failed")
    old_agent = ops.live()["a"]
    assert ops.ask(old_agent, "GetXCom")["value"] is None
    ops.push(old_agent, "s3://fixed")
    assert to_purge(ops, old_agent) == {}
    ops.end("a", "failed")
    assert to_purge(ops, ops.live()["a"]) == {"return_value": "s3://fixed"}
