"""Answers the cases on standard input with Airflow's own timetables. Run as a program."""

import itertools
import json
import sys
from datetime import timedelta
from types import SimpleNamespace

import pendulum
from airflow import __version__
from airflow.serialization.decoders import decode_relativedelta
from airflow.timetables import _cron, events, interval, simple, trigger
from airflow.timetables.base import DataInterval, TimeRestriction
from airflow.utils.types import DagRunType
from croniter import croniter
from packaging.version import Version


class KnownFault(Exception):
    """A step across a change of the clocks of a kind that a later Airflow corrects, as Verdag does."""


def watched(step):
    def watching(self, current):
        strike = step(self, current)
        if not _cron._covers_every_hour(croniter(self._expression)):
            wrong = step.__name__ == "_get_prev" and strike >= current and Version(__version__).release < (3, 4)
        else:
            shift = current.in_timezone(self._timezone).offset - strike.in_timezone(self._timezone).offset
            wrong = shift and (shift % 3600 or abs(strike.timestamp() - current.timestamp()) > 3600)
            wrong = wrong and not hasattr(_cron, "_localize_all_folds")
        if wrong:
            raise KnownFault
        return strike

    return watching


_cron.CronMixin._get_next = watched(_cron.CronMixin._get_next)
_cron.CronMixin._get_prev = watched(_cron.CronMixin._get_prev)


def moment(text):
    return text and pendulum.parse(text).in_timezone("UTC")


def span(delta):
    delta = delta or {}
    return (
        decode_relativedelta(delta["calendar"]) if "calendar" in delta else timedelta(seconds=delta.get("seconds", 0))
    )


def build(schedule):
    zone = pendulum.timezone(schedule.get("timezone", "UTC"))
    match schedule["kind"]:
        case "once":
            return simple.OnceTimetable()
        case "continuous":
            return simple.ContinuousTimetable()
        case "events":
            return events.EventsTimetable(map(moment, schedule["dates"]), schedule.get("restrict_to_events", False))
        case "cron_interval":
            return interval.CronDataIntervalTimetable(schedule["expression"], zone)
        case "delta_interval":
            return interval.DeltaDataIntervalTimetable(span(schedule["delta"]))
        case "delta_trigger":
            return trigger.DeltaTriggerTimetable(span(schedule["delta"]), interval=span(schedule.get("interval")))
    soon = schedule.get("run_immediately", False)
    soon = soon if isinstance(soon, bool) else timedelta(seconds=soon)
    kind = trigger.MultipleCronTriggerTimetable if len(schedule["expressions"]) > 1 else trigger.CronTriggerTimetable
    return kind(*schedule["expressions"], timezone=zone, interval=span(schedule.get("interval")), run_immediately=soon)


def set_clock(now):
    interval.utcnow = trigger.utcnow = simple.timezone.utcnow = events.timezone.utcnow = lambda: now
    trigger.time = SimpleNamespace(time=now.timestamp)


def runs(timetable, restriction, clock):
    last = None
    for now in clock:
        set_clock(now)
        if not (info := timetable.next_dagrun_info(last_automated_data_interval=last, restriction=restriction)):
            return
        last = DataInterval(*(moment(end.isoformat()) for end in info.data_interval))  # as its database gives it back
        name = timetable.generate_run_id(run_type=DagRunType.SCHEDULED, run_after=info.run_after, data_interval=last)
        yield [name, info.logical_date.isoformat(), last.start.isoformat(), last.end.isoformat()]


def answer(case):
    timetable = build(case["schedule"])
    clock = [moment(now) for now in case["clock"]]
    restriction = TimeRestriction(moment(case["start_date"]), moment(case["end_date"]), case["catchup"])
    between = runs(timetable, TimeRestriction(clock[0], clock[-1], catchup=True), itertools.repeat(clock[-1], 6))
    try:
        return {
            "runs": list(runs(timetable, restriction, clock)),
            "between": list(between) if timetable.periodic else [],
            "manual": [end.isoformat() for end in timetable.infer_manual_data_interval(run_after=clock[0])],
        }
    except KnownFault:
        return "known fault"
    except (AssertionError, ValueError):  # it gives up on a few moments around a change of the clocks
        return None


with open(sys.argv[1], "w") as output:  # noqa: PTH123
    json.dump([answer(case) for case in json.load(sys.stdin)], output)
