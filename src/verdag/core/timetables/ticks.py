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
    An expression that covers every hour keeps its pace instead.
    """

    def __init__(self, expression: str, zone: str | int) -> None:
        self._zone = zone_of(zone)
        try:
            self._cron = croniter(_PRESETS.get(expression, expression))
        except ValueError as error:
            raise InvalidInput(f"{expression!r} is not a cron expression: {error}", "Correct the schedule.") from None
        self._every_hour = self._cron.expanded[1] == ["*"]

    def after(self, moment: datetime) -> datetime:
        wall = self._wall(moment)
        return self._moment(self._cron.get_next(datetime, wall), wall, moment)

    def before(self, moment: datetime) -> datetime:
        wall = self._wall(moment)
        return self._moment(self._cron.get_prev(datetime, wall), wall, moment)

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

    def _wall(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone).replace(tzinfo=None, fold=0)

    def _moment(self, strike: datetime, wall: datetime, moment: datetime) -> datetime:
        if self._every_hour:
            return moment + (strike - wall)
        return max(strike.replace(tzinfo=self._zone, fold=fold).astimezone(UTC) for fold in (0, 1))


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
