import itertools
import json
import os
import random
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest

from tests.support.specs import dag, task
from verdag.core import timetables
from verdag.core.model import schedule
from verdag.core.model.errors import VerdagError
from verdag.core.model.runs import RunType
from verdag.core.timetables.ticks import Cron

CASES = int(os.environ.get("TIMETABLE_CASES", "1200"))
CRONS = [
    *["@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly"],
    *["30 2 * * *", "0 1 * * *", "30 1,2,3 * * *", "*/20 * * * *", "15 */2 * * *", "0 0-23 * * *", "45 * * * 0"],
    *["0 9 * * MON-FRI", "0 0 L * *", "0 6 1,15 * 5", "0 0 29 2 *", "0 8 * * 1#2", "* * * * * */20"],
]
# Each with the moments at which its clocks changed.
ZONES = {
    "UTC": ["2024-02-29T00:00"],
    19800: ["2024-12-31T18:30"],
    "America/New_York": ["2024-03-10T07:00", "2024-11-03T06:00"],
    "Europe/Zurich": ["2024-03-31T01:00", "2024-10-27T01:00"],
    "Australia/Lord_Howe": ["2024-04-06T15:00", "2024-10-05T15:30"],
    "America/Santiago": ["2024-04-07T03:00", "2024-09-08T04:00"],
}
DELTAS = [
    *({"seconds": seconds} for seconds in (90, 3600, 25_200, 86_400, 604_800)),
    *({"calendar": parts} for parts in ({"months": 1}, {"years": 1}, {"days": 2}, {"days": 1, "weekday": [4, 1]})),
]


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def random_case(seed):
    pick = random.Random(seed).choice
    zone = pick(list(ZONES))
    change = at(pick(ZONES[zone]))

    def offset():
        return pick([timedelta(minutes=15), timedelta(hours=5), timedelta(days=9), timedelta(seconds=611.5)])

    def near():
        return change + offset() * pick(range(-8, 6))

    interval = pick([None, None, *DELTAS[1:6]])
    cron_trigger = {
        "kind": "cron_trigger",
        "expressions": [pick(CRONS) for _ in range(pick([1, 1, 2, 3]))],
        "timezone": zone,
        "interval": interval,
        "run_immediately": pick([False, False, True, 1800.0]),
    }
    cron_interval = {"kind": "cron_interval", "expression": pick(CRONS), "timezone": zone}
    others = [
        {"kind": pick(["once", "continuous"])},
        {
            "kind": "events",
            "dates": [near() for _ in range(pick([0, 3, 9]))],
            "restrict_to_events": pick([True, False]),
        },
        {"kind": "delta_interval", "delta": pick(DELTAS)},
        {"kind": "delta_trigger", "delta": pick(DELTAS), "interval": interval},
    ]
    kind = pick([cron_trigger, cron_interval] * 3 + others)
    clock = list(itertools.accumulate([offset() for _ in range(5)], initial=near()))
    start = pick([None, near(), near()])
    if kind["kind"] == "continuous" and start:
        start = min(start, clock[0])  # a run is never made before its time
    end = pick([None, None, near() + timedelta(days=2)])
    return {"schedule": kind, "start_date": start, "end_date": end, "catchup": pick([True, False]), "clock": clock}


def our_answer(case):
    fields = {name: case[name] for name in ("start_date", "end_date", "catchup")}
    spec = dag(task("a"), schedule=msgspec.convert(case["schedule"], schedule.Schedule), **fields)
    clock, slots = case["clock"], []
    for now in clock:
        if not (slot := timetables.next_run(spec, slots[-1] if slots else None, now)):
            break
        slots.append(slot)

    def described(slot):
        dates = slot.logical_date, slot.start, slot.end
        return [timetables.run_id(RunType.SCHEDULED, slot.run_after), *(date.isoformat() for date in dates)]

    return {
        "runs": list(map(described, slots)),
        "between": list(map(described, itertools.islice(timetables.runs_between(spec, clock[0], clock[-1]), 6))),
        "manual": [end.isoformat() for end in timetables.manual_interval(spec, clock[0])],
    }


@pytest.mark.slow
def test_dates_and_run_ids_equal_airflows(tmp_path):
    cases = [random_case(seed) for seed in range(CASES)]
    subprocess.run(
        [sys.executable, Path(__file__).with_name("ask_airflow.py"), tmp_path / "answers.json"],
        input=msgspec.json.encode(cases),
        env={**os.environ, "AIRFLOW_HOME": str(tmp_path)},
        check=True,
    )
    answers = json.loads((tmp_path / "answers.json").read_text())
    assert answers.count(None) < CASES / 100
    assert answers.count("known fault") < CASES / 10
    for case, theirs in zip(cases, answers, strict=True):
        ours = our_answer(case)
        assert theirs in (None, "known fault") or ours == theirs, case


@pytest.mark.parametrize(
    ("expression", "day", "expected"),
    [
        ("30 2 * * *", "2024-03-10", ["07:30"]),  # 02:30 does not exist, so it runs at 03:30
        ("30 1 * * *", "2024-11-03", ["06:30"]),  # 01:30 comes twice, and it runs once
        ("30 * * * *", "2024-11-03", ["04:30", "05:30", "06:30", "07:30"]),
    ],
)
def test_a_change_of_the_clocks(expression, day, expected):
    spec = dag(task("a"), schedule=schedule.CronTrigger((expression,), "America/New_York"))
    slots = timetables.runs_between(spec, at(f"{day}T04:00"), at(f"{day}T08:00"))
    assert [f"{slot.run_after:%H:%M}" for slot in slots] == expected


@pytest.mark.parametrize(("friday", "monday"), [("03-09T04", "03-11T04"), ("11-02T03", "11-04T05")])
def test_an_hourly_schedule_that_rests_over_a_change_of_the_clocks_resumes_at_midnight(friday, monday):
    cron, friday, monday = Cron("0 * * * MON-FRI", "America/New_York"), at(f"2024-{friday}"), at(f"2024-{monday}")
    assert (cron.after(friday), cron.before(monday)) == (monday, friday)


def test_the_interval_that_ends_at_a_skipped_time_is_not_empty():
    spec = dag(task("a"), schedule=schedule.CronInterval("30 2 * * *", "America/New_York"))
    assert timetables.manual_interval(spec, at("2024-03-10T12:00")) == (at("2024-03-09T07:30"), at("2024-03-10T07:30"))


def test_the_dates_of_tasks_widen_the_window():
    early, start, end, late = (at(f"2024-01-0{day}") for day in (1, 2, 3, 4))
    spec = dag(task("a", start_date=early, end_date=late), task("b"), start_date=start, end_date=end)
    assert timetables.window_of(spec)[:2] == (early, late)
    assert timetables.window_of(dag(task("a", end_date=late), task("b"))).latest is None


def test_a_date_that_never_comes_gives_no_run():
    spec = dag(task("a"), schedule=schedule.CronInterval("0 0 31 2 *"))
    assert timetables.next_run(spec, None, at("2024-01-01")) is None


def test_a_run_without_a_logical_date_gets_a_random_ending():
    name = timetables.run_id(RunType.ASSET_TRIGGERED, at("2024-01-01"), dated=False)
    assert re.fullmatch(r"asset_triggered__2024-01-01T00:00:00\+00:00_[A-Za-z0-9]{8}", name)


@pytest.mark.parametrize(
    ("kind", "named"),
    [
        (schedule.CustomSchedule("plugins.Workdays"), "plugins.Workdays"),
        (schedule.CronInterval("61 * * * *"), "not a cron expression"),
        (schedule.CronInterval("@daily", "Mars/Olympus"), "Mars/Olympus"),
        (schedule.DeltaTrigger(schedule.Delta(0)), "positive"),
        (schedule.DeltaTrigger(schedule.Delta(calendar={"fortnights": 1})), "fortnights"),
        (schedule.Events((datetime.fromisoformat("2024-01-01"),)), "no time zone"),
    ],
)
def test_a_schedule_that_cannot_be_kept_is_refused(kind, named):
    with pytest.raises(VerdagError, match=named):
        timetables.check_schedule(dag(task("a"), schedule=kind))
