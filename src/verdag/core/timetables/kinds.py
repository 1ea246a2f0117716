"""One class for each kind of timetable that Airflow has built in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from verdag.core.model import schedule
from verdag.core.model.errors import InvalidInput
from verdag.core.model.schedule import Slot
from verdag.core.timetables.ticks import Cron, Pace, Span, span_of


class Window(NamedTuple):
    earliest: datetime | None
    latest: datetime | None
    catchup: bool

    def reaches(self, moment: datetime) -> bool:
        return self.latest is None or moment <= self.latest


class Timetable:
    """Never runs by itself."""

    def next(self, last: Slot | None, window: Window, now: datetime) -> Slot | None:
        return None

    def manual(self, when: datetime) -> tuple[datetime, datetime]:
        return when, when


class OnceTimetable(Timetable):
    def next(self, last: Slot | None, window: Window, now: datetime) -> Slot | None:
        moment = window.earliest or now
        return Slot(moment, moment) if last is None and window.reaches(moment) else None


class ContinuousTimetable(Timetable):
    def next(self, last: Slot | None, window: Window, now: datetime) -> Slot | None:
        start = max(filter(None, [last and last.end, window.earliest]), default=now)
        # A run is named by the end of its interval, so no two may share one.
        end = max(start, now, last.end + timedelta.resolution if last else start)
        return Slot(start, end) if window.reaches(end) else None


class EventsTimetable(Timetable):
    def __init__(self, events: schedule.Events) -> None:
        if not all(date.tzinfo for date in events.dates):
            raise InvalidInput("A date of the schedule has no time zone.", "Write it like 2026-01-31T08:00:00Z.")
        self._dates = sorted(date.astimezone(UTC) for date in events.dates)
        self._restricted = events.restrict_to_events

    def next(self, last: Slot | None, window: Window, now: datetime) -> Slot | None:
        bounds = filter(None, [window.earliest, None if window.catchup else now])
        index = max((bisect_left(self._dates, bound) for bound in bounds), default=0)
        if last:
            index = max(index, bisect_right(self._dates, last.end))
        if index == len(self._dates) or not window.reaches(date := self._dates[index]):
            return None
        return Slot(date, date)

    def manual(self, when: datetime) -> tuple[datetime, datetime]:
        if self._restricted and self._dates:
            when = self._dates[max(bisect_right(self._dates, when) - 1, 0)]
        return when, when


class Intervals(Timetable):
    """A run covers the time from one strike to the next, and starts when that is over."""

    def __init__(self, ticks: Cron | Pace) -> None:
        self._ticks = ticks

    def next(self, last: Slot | None, window: Window, now: datetime) -> Slot | None:
        ticks = self._ticks
        bounds = [
            window.earliest and ticks.ceiling(window.earliest),
            None if window.catchup else ticks.last_whole_start(now, window.earliest),
            last and ticks.floor(last.end),
        ]
        if (start := max(filter(None, bounds), default=None)) is None:
            return None
        if last and start <= last.start:  # the schedule has changed, or the clocks have
            start = ticks.after(last.start)
        end = ticks.after(start)
        return Slot(start, end) if window.reaches(start) and start < end else None

    def manual(self, when: datetime) -> tuple[datetime, datetime]:
        end = self._ticks.floor(when)
        return self._ticks.before(end), end


class Triggers(Timetable):
    """A run starts at each strike of any of `ticks`, and covers the `span` before it."""

    def __init__(self, ticks: Sequence[Cron | Pace], span: Span, run_immediately: bool | float = True) -> None:
        self._ticks = ticks
        self._span = span
        self._run_immediately = run_immediately

    def next(self, last: Slot | None, window: Window, now: datetime) -> Slot | None:
        strikes = (self._strike(ticks, last, window, now) for ticks in self._ticks)
        slots = [
            Slot(*self.manual(strike))
            for strike in strikes
            if window.reaches(strike) and (last is None or strike > last.end)
        ]
        if not window.catchup and (missed := [slot for slot in slots if slot.start <= now]):
            return max(missed)
        return min(slots, default=None)

    def manual(self, when: datetime) -> tuple[datetime, datetime]:
        return when - self._span, when

    def _strike(self, ticks: Cron | Pace, last: Slot | None, window: Window, now: datetime) -> datetime:
        bounds = [last and ticks.after(last.end), window.earliest and ticks.ceiling(window.earliest)]
        strike = max(filter(None, bounds), default=None) or self._very_first(ticks, now)
        return strike if window.catchup else max(strike, ticks.floor(now))

    def _very_first(self, ticks: Cron | Pace, now: datetime) -> datetime:
        """With no start date, the last strike counts only if it was a moment ago."""
        past, coming = ticks.floor(now), ticks.ceiling(now)
        if self._run_immediately is True:
            return past
        if self._run_immediately is False:
            grace = max((coming - past) / 10, timedelta(minutes=5))
        else:
            grace = timedelta(seconds=self._run_immediately)
        return past if now - past <= grace else coming


def timetable_of(kind: schedule.Schedule | None) -> Timetable:
    match kind:
        case schedule.Once():
            return OnceTimetable()
        case schedule.Continuous():
            return ContinuousTimetable()
        case schedule.Events():
            return EventsTimetable(kind)
        case schedule.CronInterval():
            return Intervals(Cron(kind.expression, kind.timezone))
        case schedule.DeltaInterval():
            return Intervals(Pace(kind.delta))
        case schedule.CronTrigger():
            crons = [Cron(expression, kind.timezone) for expression in kind.expressions]
            return Triggers(crons, span_of(kind.interval), kind.run_immediately)
        case schedule.DeltaTrigger():
            return Triggers([Pace(kind.delta)], span_of(kind.interval))
    return Timetable()
