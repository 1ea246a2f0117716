"""What a spec says of asset watchers and deadline alerts."""

from datetime import UTC, datetime

import pytest

from verdag.core.model.deadline_alerts import AverageRuntime, CustomReference, FixedDatetime, LogicalDate, QueuedAt
from verdag.core.model.spec_format import spec_hash, to_json

WATCHED = """
    from airflow.sdk import AssetWatcher
    from airflow.providers.standard.triggers.file import DirectoryFileDeleteTrigger, FileDeleteTrigger
    from airflow.triggers.base import BaseEventTrigger
    class Options:
        def __init__(self, size): self.size = size
    class Own(BaseEventTrigger):
        def __init__(self, **arguments): self.arguments = arguments
        def serialize(self): return f"{__name__}.Own", self.arguments
        async def run(self): yield
    def watched(**triggers):
        return Asset("a", watchers=[AssetWatcher(name, each) for name, each in triggers.items()])
"""
ALERTS = """
    from airflow.sdk import AsyncCallback, DeadlineAlert, DeadlineReference as Reference, SyncCallback
    from airflow.sdk.definitions.deadline import BaseDeadlineReference, VariableInterval
    async def late(): ...
    class Own(BaseDeadlineReference):
        def _evaluate_with(self, *, session, **_): return str(session)
    class Querying(BaseDeadlineReference):
        def _evaluate_with(self, *, session, **_): return session.scalar("SELECT now()")
    def alert(reference, interval=timedelta(minutes=1), callback=AsyncCallback(late), **more):
        return DeadlineAlert(reference, interval, callback, **more)
"""


def test_triggers_are_told_apart_by_arguments_that_the_spec_does_not_hold(compiler):
    def compiled(password):
        triggers = f"""
            a=Own(password={password!r}, tags={{"x", "y"}}, options=Options(1)),
            b=Own(options=Options(1), tags={{"y", "x"}}, password={password!r}),
            c=Own(password={password!r}, tags={{"x", "y"}}, options=Options(2)),
            d=DirectoryFileDeleteTrigger(directory="in", filename="us.flag"),
            e=DirectoryFileDeleteTrigger(directory="in", filename="eu.flag"),
            f=FileDeleteTrigger("json.loads"),"""
        return compiler.spec(f"{WATCHED}\n    with DAG('d', schedule=watched({triggers})): ...")

    spec, rotated = compiled("hunter2-old"), compiled("hunter2-new")
    a, b, c, d, e, f = spec.about.watchers
    assert a.trigger == b.trigger != c.trigger and a.trigger != rotated.about.watchers[0].trigger
    assert d.stream == e.stream is not None and d.trigger != e.trigger and f.stream is None
    assert [each.uses_project for each in (a, d, f)] == [True, False, True]
    assert (a.classpath, spec_hash(spec)) == ("pipeline.Own", spec_hash(rotated))
    assert "hunter2" not in to_json(spec) and "asset_watchers" in spec.requires
    assert a.trigger not in to_json(spec) and d.stream not in to_json(spec)  # a password could be guessed from them


def test_only_a_trigger_with_code_of_a_bundle_differs_between_bundles(compiler):
    compiler.write("dags/inbox.py", WATCHED)
    triggers = "a=Own(), b=inbox.Own(), c=FileDeleteTrigger('inbox.Own'), d=FileDeleteTrigger('json.loads')"
    then = """
        from dataclasses import replace
        from verdag.extractor.watchers import watchers_of
        other = replace(loaded, project=replace(loaded.project, bundle_name="other"))
        answer = [about["trigger"] for about, _ in watchers_of(loaded.dags["d"], other)]
    """
    source = f"{WATCHED}\n    import inbox\n    with DAG('d', schedule=watched({triggers})): ..."
    here = [each.trigger for each in compiler.spec(source, then=then).about.watchers]
    assert [each in compiler.answer for each in here] == [False, False, False, True]


def test_a_watcher_outside_the_schedule_neither_changes_the_hash_nor_stops_the_dag(compiler):
    """Release 3e6bdfb ran such DAGs, and contracts pin their hashes."""

    def source(inlet, schedule='Asset("a")'):
        return f"{WATCHED}\n    with DAG('d', schedule={schedule}): EmptyOperator(task_id='t', inlets=[{inlet}])"

    broken = "watched(w=Own.__new__(Own))"
    inlets = 'Asset("a")', "watched(w=Own())", broken
    assert len({spec_hash(compiler.spec(source(inlet))) for inlet in inlets}) == 1
    assert "has no attribute 'arguments'" in compiler.problem(source("", schedule=broken)).message


def test_every_reference_interval_and_callback_is_in_the_spec_without_its_arguments(compiler):
    spec = compiler.spec(f"""{ALERTS}
    with DAG("d", deadline=[
        alert(Reference.DAGRUN_LOGICAL_DATE, timedelta(minutes=-1), name="first"),
        alert(Reference.DAGRUN_QUEUED_AT, VariableInterval("limit")),
        alert(Reference.FIXED_DATETIME(pendulum.datetime(2030, 1, 1, 1, tz="Europe/Paris"))),
        alert(Reference.AVERAGE_RUNTIME(max_runs=5)),
        alert(Own(), callback=SyncCallback("elsewhere.page", {{"key": "hunter2"}})),
    ]): ...
    """)
    assert [(each.reference, each.interval, each.interval_variable) for each in spec.deadlines] == [
        (LogicalDate(), -60, None),
        (QueuedAt(), None, "limit"),
        (FixedDatetime(datetime(2030, 1, 1, tzinfo=UTC)), 60, None),
        (AverageRuntime(5, 5), 60, None),
        (CustomReference("Own"), 60, None),
    ]
    first, *_, last = [(each.name, each.callback, each.callback_type) for each in spec.deadlines]
    assert (first, last) == (("first", "pipeline.late", "async"), (None, "elsewhere.page", "sync"))
    assert "hunter2" not in to_json(spec) and spec.requires == ("deadlines",)


@pytest.mark.parametrize(
    ("alert", "told"),
    [
        ("alert(Querying())", "Querying uses `session`"),
        ("alert(datetime(2030, 1, 1))", "must be one of `DeadlineReference`"),
        ("alert(Reference.DAGRUN_QUEUED_AT, '1h')", "VariableInterval"),
    ],
)
def test_an_alert_that_could_never_fire_is_refused(compiler, alert, told):
    assert told in compiler.problem(f"{ALERTS}\n    with DAG('d', deadline={alert}): ...").message
