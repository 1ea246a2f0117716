import pytest

from tests.support.engine import EPOCH
from tests.support.specs import dag, task
from verdag.core.model.contract import Contract
from verdag.core.model.errors import InvalidInput
from verdag.core.model.schedule import AllAssets, AnyAsset, Asset, AssetAlias, CronTrigger
from verdag.core.model.spec_format import graph_revision
from verdag.core.model.states import TaskState
from verdag.engine import operations
from verdag.engine.operations.assets import post_event
from verdag.engine.server.scheduler_extension import ServerExtension
from verdag.engine.store.assets import find_asset
from verdag.engine.taskapi import TaskApi

A, B, C = (Asset(name, f"s3://lake/{name}") for name in "abc")


def key_of(asset):
    return {"name": asset.name, "uri": asset.uri}


def consumer(condition, **fields):
    return dag(task("use"), **{"dag_id": "consumer", "asset_condition": condition, **fields})


def produce(served, *outlets, outcome="success", **report):
    run = served.trigger(dag(task("make", outlets=outlets)), f"run{len(served.runs())}")
    served.end("make", outcome, run, **report)


def consumed(served):
    """For each run of the consumer, the names of the assets whose events started it."""
    with served.store.read() as tx:
        events = [served.extension.consumed_events(tx, run) for run in served.runs("consumer")]
    return ["".join(event["asset"]["name"] for event in each) for each in events]


def test_only_a_success_starts_the_consumer_which_sees_the_event(served):
    served.register(consumer(A))
    produce(served, A, outcome="failed")
    produce(served, A, outcome="skipped")
    assert consumed(served) == []
    produce(served, A, outlet_events=({"dest_asset_key": key_of(A), "extra": {"rows": 3}},))
    [run] = served.runs("consumer")
    assert (run.run_type, run.logical_date, run.triggered_by) == ("asset_triggered", None, "asset")
    [event] = served.live(run)["use"].consumed_asset_events
    assert (event["extra"], event["source_run_id"], event["source_task_id"]) == ({"rows": 3}, "run2", "make")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (AllAssets((A, B)), ["aab"]),
        (AnyAsset((A, C)), ["a", "a", "c"]),
        (AnyAsset((AllAssets((A, B)), C)), ["aab", "c"]),
        (AllAssets((Asset(name="b"), Asset(uri=C.uri))), ["bc"]),
    ],
)
def test_conditions(served, condition, expected):
    served.register(consumer(condition))
    for asset in (A, A, B, C):
        produce(served, asset)
        served.restart()
    assert consumed(served) == expected


def test_events_gather_into_one_run_while_the_consumer_is_at_its_limit(served):
    served.register(consumer(A, max_active_runs=1))
    for _ in range(3):
        produce(served, A)
    assert consumed(served) == ["a"]
    served.finish_runs("consumer")
    assert consumed(served) == ["a", "aa"]


def test_without_batching_each_event_has_a_run_of_its_own_oldest_first(served):
    served.register(consumer(AnyAsset((A, B, C)), max_active_runs=1, batch_asset_events=False))
    for asset in (A, C, B):
        produce(served, asset)
    assert consumed(served) == ["a"]
    served.finish_runs("consumer")
    served.finish_runs("consumer")
    assert consumed(served) == ["a", "c", "b"]


def test_without_batching_events_of_one_moment_each_have_a_run(served):
    served.register(consumer(AnyAsset((A, B)), batch_asset_events=False))
    produce(served, A, B)
    assert sorted(consumed(served)) == ["a", "b"]


def test_events_are_filtered_by_their_extra_before_the_limit(served):
    for region, rows in (("us", 1), ("eu", 2), ("eu", 3)):
        produce(served, A, outlet_events=({"dest_asset_key": key_of(A), "extra": {"region": region, "rows": rows}},))
    request = {"type": "GetAssetEventByAsset", **key_of(A), "extra": {"region": "eu"}, "limit": 1}
    events = TaskApi(served.store).answer(None, request)["asset_events"]
    assert [event["extra"]["rows"] for event in events] == [2]


def test_a_paused_consumer_misses_events(served):
    served.register(consumer(A), paused=True)
    produce(served, A)
    served.pause("consumer", False)
    assert consumed(served) == []


def test_a_new_condition_is_weighed_against_the_queue(served):
    served.register(consumer(AllAssets((A, B))))
    produce(served, A)
    served.register(consumer(AnyAsset((A, B))))
    assert consumed(served) == ["a"]


def test_an_alias_starts_those_who_wait_on_it_or_on_its_asset(served):
    served.register(consumer(AssetAlias("one")))
    served.register(consumer(Asset(name="b"), dag_id="direct"))
    added = [{"dest_asset_key": key_of(B), "extra": {}, "source_alias_name": name} for name in ("one", "two", "other")]
    produce(served, AssetAlias("one"), AssetAlias("two"))
    assert consumed(served) == []
    produce(served, AssetAlias("one"), AssetAlias("two"), outlet_events=tuple(added))
    for name in ("consumer", "direct"):
        [run] = served.runs(name)
        [event] = served.live(run)["use"].consumed_asset_events
        assert (event["asset"]["uri"], event["source_aliases"]) == (B.uri, [{"name": "one"}, {"name": "two"}])


def test_asset_or_time(served):
    served.register(consumer(A, schedule=CronTrigger(("@daily",)), start_date=EPOCH))
    with served.store.write() as tx:
        post_event(tx, find_asset(tx, A).key, {}, served.clock())
    served.settle()
    served.advance(86_400)
    assert [run.run_type for run in served.runs("consumer")] == ["scheduled", "asset_triggered", "scheduled"]


def test_an_event_that_could_not_be_sent_to_a_task_is_refused(served):
    served.register(consumer(A))
    with served.store.write() as tx, pytest.raises(InvalidInput, match="extra holds a whole number of more than 64"):
        post_event(tx, find_asset(tx, A).key, {"rows": 2**70}, served.clock())


def test_a_nul_in_an_event_reaches_the_consumer(served):
    served.register(consumer(AssetAlias("any")))
    odd = {"dest_asset_key": {"name": "a\0b", "uri": "s3://a\0b"}, "source_alias_name": "any", "extra": {"\0": "\0"}}
    produce(served, AssetAlias("any"), outlet_events=(odd,))
    [run] = served.runs("consumer")
    assert served.live(run)["use"].consumed_asset_events[0]["extra"] == {"\0": "\0"}


def test_a_garbled_report_does_not_stop_the_scheduler(served):
    served.register(consumer(A))
    odd = Asset("nul\0" * 400, "s3://" + "".join(map(chr, range(0x4E00, 0x4E00 + 1400))))
    produce(served, A, odd, Asset(name="unknown"), outlet_events=({"dest_asset_key": 7}, {}))
    assert consumed(served) == ["a"]


def test_two_servers_that_each_see_half_of_a_condition_start_one_run(served):
    if served.store.is_sqlite:
        return
    served.register(consumer(AllAssets((A, B))))
    other = ServerExtension(served.store)
    with served.store.write() as first:
        post_event(first, find_asset(first, A).key, {}, EPOCH)
        served.extension.look(first, EPOCH)
        with served.store.write() as second:
            post_event(second, find_asset(second, B).key, {}, EPOCH)
            assert other.look(second, EPOCH) > EPOCH
    served.settle()
    assert consumed(served) == ["ab"]


@pytest.fixture
def false_green(served):
    """`make` has succeeded, and the run has ended green over the failure of `check`."""
    spec = dag(task("make", outlets=(A,)), task("check", "make"), task("end", "check", rule="all_done"))
    contract = Contract(
        dag_id="dag",
        graph_revision=graph_revision(spec),
        task_inventory=("make", "check", "end"),
        required_success=("check",),
        not_failed=("make",),
        allow_marked=True,
        hold_asset_events=True,
    )
    served.register(consumer(A))
    run = served.trigger(spec, contract=contract)
    served.finish(run, check="failed")
    assert (served.read(run).state, consumed(served)) == ("success", [])
    return run


def clear(served, run, **wanted):
    with served.operation() as op:
        operations.clear(op, [run], operations.Clear(**wanted))
    served.settle()


@pytest.mark.parametrize("held", [False, True])
def test_an_outlet_that_a_task_adds_while_it_runs_is_updated(served, held):
    spec = dag(task("make"))
    contract = Contract(
        dag_id="dag",
        graph_revision=graph_revision(spec),
        task_inventory=("make",),
        required_success=("make",),
        hold_asset_events=held,
    )
    served.register(consumer(A))
    served.end(
        "make",
        "success",
        served.trigger(spec, contract=contract),
        task_outlets=({"name": "models", "type": "AssetAlias"},),
        outlet_events=({"dest_asset_key": key_of(A), "source_alias_name": "models"},),
    )
    assert consumed(served) == ["a"]


def test_held_events_go_out_once_when_the_run_is_repaired(served, false_green):
    clear(served, false_green, only_failed=True)
    served.finish(false_green)
    assert (served.read(false_green).decision, consumed(served)) == ("ACCEPT", ["a"])
    clear(served, false_green, tasks=operations.TaskSelection(("end",)))
    served.finish(false_green)
    assert consumed(served) == ["a"]


def test_held_events_go_out_when_a_mark_gets_the_run_accepted(served, false_green):
    with served.operation() as op:
        operations.mark_tasks(op, [false_green], operations.TaskSelection(("check",)), TaskState.SUCCESS)
    served.settle()
    assert consumed(served) == ["a"]


def test_the_held_event_of_a_try_that_was_cleared_is_dropped(served, false_green):
    clear(served, false_green)
    served.finish(false_green, make="skipped")
    with served.operation() as op:
        operations.mark_tasks(op, [false_green], operations.TaskSelection(("make", "check")), TaskState.SUCCESS)
    served.settle()
    served.finish(false_green)
    assert (served.read(false_green).decision, consumed(served)) == ("ACCEPT", [])


def test_a_task_reads_the_history_of_an_asset_and_keeps_state_for_it(served):
    served.register(consumer(A))
    for rows in (1, 2, 3):
        produce(served, A, outlet_events=({"dest_asset_key": key_of(A), "extra": {"rows": rows}},))
        served.advance(1)
    attempt = served.live()["use"]

    def ask(kind, **request):
        return TaskApi(served.store).answer(attempt, {"type": kind, **request})

    events = ask("GetAssetEventByAsset", name="a", uri=None, ascending=False, limit=2)["asset_events"]
    assert [(each["extra"]["rows"], len(each["created_dagruns"])) for each in events] == [(3, 1), (2, 1)]
    assert len(ask("GetAssetEventByAsset", name=None, uri=A.uri, before=EPOCH)["asset_events"]) == 1
    assert ask("GetAssetByName", name="a")["uri"] == A.uri
    assert ask("GetAssetByUri", uri="s3://none")["error"] == "ASSET_NOT_FOUND"
    ask("SetAssetStateStoreByName", name="a", key="mark", value=7)
    assert ask("GetAssetStateStoreByUri", uri=A.uri, key="mark")["value"] == 7
    ask("ClearAssetStateStoreByName", name="a")
    assert ask("GetAssetStateStoreByName", name="a", key="mark")["error"] == "ASSET_STORE_NOT_FOUND"
