from datetime import UTC, datetime

import pytest

from verdag.core.model.schedule import (
    AllAssets,
    AnyAsset,
    Asset,
    AssetAlias,
    Continuous,
    CronInterval,
    CronTrigger,
    CustomSchedule,
    Delta,
    DeltaInterval,
    DeltaTrigger,
    Events,
    Once,
)

HOUR = Delta(seconds=3600)
A, B = Asset(name="a", uri="a"), Asset(name="b", uri="b")
SCHEDULES = {
    "None": None,
    "'@once'": Once(),
    "'@continuous'": Continuous(),
    "'@daily'": CronTrigger(("0 0 * * *",), "Europe/Berlin"),
    "timedelta(hours=1)": DeltaTrigger(HOUR),
    "relativedelta(months=1, hour=0, weekday=MO(2))": DeltaTrigger(
        Delta(calendar={"months": 1, "hour": 0, "weekday": [0, 2]})
    ),
    "CronTriggerTimetable('0 1 * * *', timezone='UTC', interval=hour, run_immediately=hour)": CronTrigger(
        ("0 1 * * *",), interval=HOUR, run_immediately=3600.0
    ),
    "MultipleCronTriggerTimetable('0 1 * * *', '0 2 * * *', timezone=pendulum.FixedTimezone(7200))": CronTrigger(
        ("0 1 * * *", "0 2 * * *"), 7200
    ),
    "CronDataIntervalTimetable('@hourly', 'Asia/Tokyo')": CronInterval("0 * * * *", "Asia/Tokyo"),
    "DeltaDataIntervalTimetable(hour)": DeltaInterval(HOUR),
    "DeltaTriggerTimetable(hour, interval=hour)": DeltaTrigger(HOUR, HOUR),
    "EventsTimetable([pendulum.datetime(2026, 2, 1), pendulum.datetime(2026, 1, 1)], restrict_to_events=True)": Events(
        (datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 2, 1, tzinfo=UTC)), restrict_to_events=True
    ),
    "AssetOrTimeSchedule(timetable=DeltaTriggerTimetable(hour), assets=[Asset('a')])": DeltaTrigger(HOUR),
    "[Asset('a')]": None,
}


def with_timetables_of(package):
    return "\n".join(
        [
            "from dateutil.relativedelta import MO, relativedelta",
            *(f"from {package}.{module} import *" for module in ("trigger", "interval", "events", "assets")),
            "hour, start = timedelta(hours=1), pendulum.datetime(2025, 1, 1, tz='Europe/Berlin')",
            *(
                f"d{index} = DAG('d{index}', schedule={schedule}, start_date=start, max_active_runs=1)"
                for index, schedule in enumerate(SCHEDULES)
            ),
        ]
    )


@pytest.mark.parametrize("package", ["airflow.sdk.definitions.timetables", "airflow.timetables"])
def test_every_built_in_timetable(compiler, package):
    compiled = compiler(
        with_timetables_of(package),
        then="answer = [getattr(dag.timetable, 'summary', None) for dag in loaded.dags.values()]",
    )
    assert not compiled.problems
    assert dict(zip(SCHEDULES, (spec.schedule for spec in compiled.specs), strict=True)) == SCHEDULES
    assert [spec.asset_condition for spec in compiled.specs] == [None] * 12 + [AllAssets((A,))] * 2
    for spec, airflows in zip(compiled.specs, compiler.answer, strict=True):
        assert airflows in (None, spec.about.timetable_summary)  # only the second package has summaries
    daily = compiled.specs[3]
    assert (daily.timezone, daily.start_date) == ("Europe/Berlin", datetime(2024, 12, 31, 23, tzinfo=UTC))
    assert daily.about.timetable_description == "At 00:00"


def test_assets(compiler):
    spec = compiler.spec("""
        a, b = Asset("a", extra={"team": "x"}), Asset("b")
        with DAG("d", schedule=(b & a) | AssetAlias("late") | Asset.ref(uri="s3://in")):
            EmptyOperator(task_id="t", inlets=[Asset.ref(name="a")], outlets=[b, AssetAlias("out"), object()])
    """)
    assert spec.asset_condition == AnyAsset((AllAssets((A, B)), Asset(uri="s3://in"), AssetAlias("late")))
    assert (spec.tasks[0].inlets, spec.tasks[0].outlets) == ((Asset(name="a"),), (B, AssetAlias("out")))
    assert spec.about.asset_extras == {"a": {"team": "x"}}


def test_a_subclass_of_a_built_in_timetable_is_user_code(compiler):
    compiled = compiler("""
        from airflow.timetables.trigger import CronTriggerTimetable
        class Workdays(CronTriggerTimetable): ...
        d = DAG("d", schedule=Workdays("@daily", timezone="UTC"))
    """)
    assert compiled.specs[0].schedule == CustomSchedule("pipeline.Workdays")
    assert [warning.construct for warning in compiled.warnings] == ["custom_timetable"]
