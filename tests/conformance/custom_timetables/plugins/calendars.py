"""Timetables that use each part of Airflow's interface."""

from datetime import timedelta

from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import CronTriggerTimetable as SdkCronTrigger
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable
from airflow.timetables.interval import CronDataIntervalTimetable


class EveryFewDays(Timetable):
    """`forgotten` is not serialized, so the scheduler sees its default."""

    def __init__(self, days=1, forgotten=0):
        self.days, self.forgotten = days, forgotten
        self.description = f"Once in {days} days"

    @property
    def summary(self):
        return f"{self.days} days, {self.forgotten} hours late"

    def serialize(self):
        return {"days": self.days}

    @classmethod
    def deserialize(cls, data):
        return cls(data["days"])

    def infer_manual_data_interval(self, *, run_after):
        end = run_after.start_of("day")
        return DataInterval(end.subtract(days=self.days), end)

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        start = last_automated_data_interval.end if last_automated_data_interval else restriction.earliest
        if restriction.latest and start > restriction.latest:
            return None
        end = start.add(days=self.days)
        return self.run(end.add(hours=self.forgotten), DataInterval(start, end))

    def run(self, run_after, interval):
        return DagRunInfo(run_after=run_after, data_interval=interval)


class Late(EveryFewDays):
    def run(self, run_after, interval):
        return super().run((run_after + timedelta(hours=6)).in_timezone("Asia/Tokyo"), interval)


class Named(Late):
    def generate_run_id(self, *, run_type, run_after, data_interval, **extra):
        return f"{run_type.value}-{data_interval.start:%m%d}-{run_after:%d%H}" if data_interval else "undated"


class DatedByItsEnd(DagRunInfo):
    @property
    def logical_date(self):
        return self.data_interval.end


class OwnLogicalDate(EveryFewDays):
    def run(self, run_after, interval):
        return DatedByItsEnd(run_after, interval)


class NoInterval(EveryFewDays):
    def run(self, run_after, interval):
        return super().run(run_after, None)


class NotPeriodic(EveryFewDays):
    periodic = False


class NotSchedulable(EveryFewDays):
    can_be_scheduled = False


class OnlyByHand(Timetable):
    can_be_scheduled = periodic = False

    def infer_manual_data_interval(self, *, run_after):
        return DataInterval(run_after.subtract(hours=1), run_after)


class OneAtATime(EveryFewDays):
    active_runs_limit = 1


class ByLastRunAfter(EveryFewDays):
    def next_dagrun_info_v2(self, *, last_dagrun_info, restriction):
        start = last_dagrun_info.run_after if last_dagrun_info else restriction.earliest
        if restriction.latest and start > restriction.latest:
            return None
        return DagRunInfo(run_after=start.add(days=2), data_interval=DataInterval(start, start.add(days=1)))


class NoSundays(CronDataIntervalTimetable):
    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        info = super().next_dagrun_info(
            last_automated_data_interval=last_automated_data_interval, restriction=restriction
        )
        if info and info.logical_date.in_timezone(self._timezone).isoweekday() == 7:
            return self.next_dagrun_info(last_automated_data_interval=info.data_interval, restriction=restriction)
        return info


class OfTheSdk(SdkCronTrigger):
    pass


class Unregistered(EveryFewDays):
    pass


class Calendars(AirflowPlugin):
    name = "calendars"
    timetables = (
        *(EveryFewDays, Late, Named, OwnLogicalDate, NoInterval, NotPeriodic, NotSchedulable, OnlyByHand),
        *(OneAtATime, ByLastRunAfter, NoSundays, OfTheSdk),
    )
