"""The moments at which a schedule strikes. Everything that goes in or comes out is in UTC."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from croniter import croniter
from dateutil.relativedelta import relativedelta, weekday

from verdag.core.model.errors import InvalidInput
from verdag.core.model.schedule import Delta

Span = timedelta | relativedelta

_PRESETS = {"@quarterly": "0 0 1 */3 *"}  # croniter knows the others
_SECOND = timedelta(seconds=1)
_SOME_DAY = datetime(2001, 1, 1, tzinfo=UTC)


def zone_of(name: str | int) -> tzinfo:
    """By its name, or by its offset in seconds."""
    try:
        return timezone(timedelta(seconds=name)) if isinstance(name, int) else ZoneInfo(name)
    except (LookupError, ValueError, OSError, OverflowError):
        raise InvalidInput(f"{name!r} is not a time zone.", "Use a name such as Europe/Paris or UTC.") from None


def span_of(delta: Delta | None) -> Span:
    try:
        if delta is None or delta.calendar is None:
            return timedelta(seconds=delta.seconds if delta else 0)
        arguments: dict[str, Any] = dict(delta.calendar)
        if isinstance(day := arguments.get("weekday"), list):
            arguments["weekday"] = weekday(*day)
        span = relativedelta(**arguments)
        _SOME_DAY + span  # some arguments are found wrong only in use
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise InvalidInput(f"The schedule's interval is not valid: {error}.", "Correct it.") from None
    return span


class Cron:
    """Strikes by the wall clock of a time zone.

    When the clocks change, a skipped time strikes late and a repeated one strikes the second time.
    An expression that covers every hour strikes whenever the clock shows one of its times.
    """

    def __init__(self, expression: str, zone: str | int) -> None:
        self._zone = zone_of(zone)
        try:
            self._cron = croniter(_PRESETS.get(expression, expression))
        except ValueError as error:
            raise InvalidInput(f"{expression!r} is not a cron expression: {error}", "Correct the schedule.") from None
        self._every_hour = self._cron.expanded[1] == ["*"]

    def after(self, moment: datetime) -> datetime:
        return self._nearest(moment, _SECOND)

    def before(self, moment: datetime) -> datetime:
        return self._nearest(moment, -_SECOND)

    def ceiling(self, moment: datetime) -> datetime:
        later = self.after(moment)
        return moment if self.before(later) == moment else later

    def floor(self, moment: datetime) -> datetime:
        earlier = self.before(moment)
        return moment if self.after(earlier) == moment else earlier

    def last_whole_start(self, now: datetime, earliest: datetime | None) -> datetime:
        """Where the latest interval that is over began."""
        start = self.before(now)
        return start if self.after(start) <= now else self.before(start)

    def _nearest(self, moment: datetime, step: timedelta) -> datetime:
        """The sign of `step` gives the direction."""
        search = self._cron.get_next if step == _SECOND else self._cron.get_prev
        if not self._every_hour:
            wall = search(datetime, (moment + self._offset(moment)).replace(tzinfo=None))
            # Going back, a strike that comes late may not be over yet.
            while (strike := self._latest(wall)) >= moment and step != _SECOND:
                wall = search(datetime, wall)
            return strike
        offset = self._offset(moment)
        while True:
            strike = search(datetime, (moment + offset).replace(tzinfo=None)).replace(tzinfo=UTC) - offset
            if self._offset(strike) == offset:
                return strike
            # The clocks change on the way, so the search goes on from there, by the new clock.
            beyond = self._first_second_beyond(offset, moment, strike)
            moment, offset = beyond - step, self._offset(beyond)

    def _offset(self, moment: datetime) -> timedelta:
        return moment.astimezone(self._zone).utcoffset() or timedelta()

    def _latest(self, wall: datetime) -> datetime:
        return max(wall.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1))

    def _first_second_beyond(self, offset: timedelta, near: datetime, far: datetime) -> datetime:
        """From `near` towards `far`, the first whole second at which the zone has another offset."""
        near = near.replace(microsecond=0)
        while abs(far - near) > _SECOND:
            middle = near + (far - near) // _SECOND // 2 * _SECOND
            near, far = (middle, far) if self._offset(middle) == offset else (near, middle)
        return far


class Pace:
    """Strikes a fixed span after whatever came before, so any moment may be a strike."""

    def __init__(self, delta: Delta) -> None:
        self._span = span_of(delta)
        try:
            forwards = self.after(_SOME_DAY) > _SOME_DAY
        except OverflowError:
            forwards = False
        if not forwards:
            raise InvalidInput(f"A schedule cannot repeat every {self._span}.", "Give it a positive interval.")

    def after(self, moment: datetime) -> datetime:
        return moment + self._span

    def before(self, moment: datetime) -> datetime:
        return moment - self._span

    def ceiling(self, moment: datetime) -> datetime:
        return moment

    def floor(self, moment: datetime) -> datetime:
        return moment

    def last_whole_start(self, now: datetime, earliest: datetime | None) -> datetime:
        """Months count from the start date, and shorter spans from the epoch."""
        span = self._span
        if isinstance(span, relativedelta):
            if span.months or span.years:
                end = earliest or now
                while end < (later := self.after(end)) <= now:
                    end = later
                return self.before(end)
            span = timedelta(days=span.days, hours=span.hours, minutes=span.minutes, seconds=span.seconds)
        since_epoch = now - datetime.fromtimestamp(0, UTC)
        return self.before(now - since_epoch % span if span else now)
