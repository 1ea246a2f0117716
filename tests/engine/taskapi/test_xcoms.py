import itertools
from datetime import timedelta

import pytest
from sqlalchemy import event

from tests.support.engine import EPOCH
from tests.support.operating import Ops
from tests.support.specs import dag, task
from verdag.core.model import limits
from verdag.core.model.attempts import Lost
from verdag.core.model.spec import Fixed, Mapping, Output
from verdag.engine.store import task_data, xcoms

PAIR = dag(task("a", retries=1, retry_delay=60), task("b", "a"))


def mapped(length):
    return dag(task("each", mapping=Mapping(Fixed(length))), task("sum", "each", rule="all_done"))


def produce(ops, values):
    """None leaves an index without a result. Gives the attempt that reads them."""
    for index, value in enumerate(values):
        if value is not None:
            ops.push(ops.live()[f"each[{index}]"], value)
        ops.end(f"each[{index}]")
    return ops.live()["sum"]


def test_a_value_comes_back_as_it_went_and_can_be_replaced_and_deleted(ops):
    ops.trigger(PAIR)
    a = ops.live()["a"]
    for value in ({"nul": "\0", "big": 2**70, "list": [1.5, None, "ü"]}, 0, None, ""):
        assert ops.push(a, value, key="k\0'") is None
        assert ops.ask(a, "GetXCom", key="k\0'") == {"type": "XComResult", "key": "k\0'", "value": value}
    ops.ask(a, "DeleteXCom", key="k\0'")
    assert ops.ask(a, "GetXCom", key="k\0'")["value"] is None
    assert ops.ask(a, "GetXCom", run_id="no such run")["value"] is None


def test_what_cannot_be_kept_is_refused_with_its_cause(ops, monkeypatch):
    monkeypatch.setattr(limits, "XCOM_BYTES", 100)
    ops.trigger(PAIR)
    a = ops.live()["a"]
    assert "102 bytes, over the limit of 100" in ops.push(a, "é" * 50)["detail"]["message"]
    assert "NaN" in ops.push(a, [float("nan")])["detail"]["message"]
    assert "key must have" in ops.push(a, 1, key="")["detail"]["message"]
    assert "no task `ghost`" in ops.push(a, 1, task_id="ghost")["detail"]["message"]
    assert "being imported" in ops.ask(None, "SetXCom", key="k")["detail"]["message"]


def test_an_attempt_writes_after_its_report_until_the_next_one_begins(ops):
    run = ops.trigger(PAIR)
    first = ops.live()["a"]
    ops.end("a", "failed")
    assert ops.push(first, "from a callback", key="k") is None
    ops.advance(61)
    second = ops.live()["a"]
    assert ops.ask(second, "GetXCom", key="k")["value"] is None
    assert ops.push(first, "late")["detail"]["status_code"] == 409
    assert ops.ask(first, "PutVariable", key="retried", value="yes") is None

    ops.send(Lost(second.token))
    ops.advance(61)
    third = ops.live()["a"]
    assert third.try_number == second.try_number
    assert ops.push(second, "late")["detail"]["status_code"] == 409
    for attempt, name in ((third, "third"), (second, "second")):
        assert ops.ask(attempt, "SetRenderedFields", rendered_fields={"by": name}) is None
        assert ops.ask(attempt, "SetRenderedMapIndex", rendered_map_index=name) is None
    with ops.store.read() as tx:
        assert task_data.read_rendered_fields(tx, task_data.Place(run.key, "a", -1)) == {"by": "third"}
    assert ops.instances(run)["a"].rendered_map_index == "third"


def test_a_sequence_with_gaps_is_indexed_and_sliced_like_a_list(ops):
    ops.trigger(mapped(6))
    reader, expected = produce(ops, ["a", None, "c", "d", None, "f"]), list("acdf")
    assert ops.ask(reader, "GetXComCount", task_id="each")["len"] == 4
    for offset in range(-4, 4):
        assert ops.ask(reader, "GetXComSequenceItem", task_id="each", offset=offset)["root"] == expected[offset]
    for offset in (-5, 4):
        assert ops.ask(reader, "GetXComSequenceItem", task_id="each", offset=offset)["error"] == "XCOM_NOT_FOUND"
    for start, stop, step in itertools.product((None, 1, -2, 9), (None, 0, 3, -1), (None, 2, -1)):
        reply = ops.ask(reader, "GetXComSequenceSlice", task_id="each", start=start, stop=stop, step=step)
        assert reply["root"] == expected[start:stop:step]


def test_an_index_that_a_shorter_list_removed_is_no_part_of_the_sequence(ops):
    run = ops.trigger(dag(task("list"), task("each", "list", mapping=Mapping(Output("list"))), task("sum", "each")))
    ops.end("list", map_length=3)
    produce(ops, [1, 2, 3])
    ops.clear(run, "list", ("each", 0), "sum")
    ops.end("list", map_length=1)
    assert ops.ask(produce(ops, [7]), "GetXComSequenceSlice", task_id="each")["root"] == [7]


def test_a_long_sequence_is_scanned_once_however_it_is_read_and_again_after_a_change(store, monkeypatch):
    ops = Ops(store, parallelism=100)
    run = ops.trigger(mapped(60))
    reader = produce(ops, range(60))
    scans, scan = [], xcoms.map_indexes
    monkeypatch.setattr(xcoms, "map_indexes", lambda *arguments: scans.append(1) or scan(*arguments))
    statements = []
    event.listen(store.engine, "before_cursor_execute", lambda *arguments: statements.append(arguments[2]))

    def item(offset):
        return ops.ask(reader, "GetXComSequenceItem", task_id="each", offset=offset)["root"]

    assert [item(offset) for offset in range(60)] == list(range(60))
    assert len(scans) == 1
    assert not any("OFFSET" in each for each in statements[5:])

    with store.write() as tx:
        xcoms.delete_xcom(tx, xcoms.Series(run.key, "each", "return_value"), 0)
    assert item(0) == 1
    ops.clear(run, ("each", 5))
    assert ops.ask(reader, "GetXComCount", task_id="each")["len"] == 58


@pytest.mark.parametrize("kind", ["GetXCom", "GetXComSequenceSlice"])
def test_prior_dates_reach_back_to_served_runs_only(ops, kind):
    runs = [ops.trigger(PAIR, f"day{day}", logical_date=EPOCH + timedelta(day - 4)) for day in range(4)]
    attempts = [ops.live(run)["a"] for run in runs]
    for day in (0, 1, 3):
        ops.push(attempts[day], day)
    alone = ops.trigger(PAIR, "alone", logical_date=EPOCH + timedelta(-2.5), standalone=True)
    with ops.store.write() as tx:
        xcoms.set_xcom(tx, xcoms.Series(alone.key, "a", "return_value"), -1, "alone", EPOCH)
    reply = ops.ask(attempts[2], kind, include_prior_dates=True)
    assert reply.get("value", reply.get("root")) == (1 if kind == "GetXCom" else [0, 1])
