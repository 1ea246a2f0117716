"""When a DAG runs by itself, and the assets that tasks read and write."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct


class _Tagged(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind"):
    pass


class Asset(_Tagged, frozen=True, tag="asset"):
    """With only one of name and uri, a reference to an asset that is defined elsewhere."""

    name: str | None = None
    uri: str | None = None
    group: str = "asset"


class AssetAlias(_Tagged, frozen=True, tag="alias"):
    name: str


class AllAssets(_Tagged, frozen=True, tag="all"):
    of: "tuple[AssetCondition, ...]"


class AnyAsset(_Tagged, frozen=True, tag="any"):
    of: "tuple[AssetCondition, ...]"


AssetCondition = Asset | AssetAlias | AllAssets | AnyAsset


class Delta(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A `timedelta` as seconds, or with `calendar` the arguments of a `relativedelta`."""

    seconds: float = 0
    calendar: dict[str, int | list[int]] | None = None


class Once(_Tagged, frozen=True, tag="once"):
    pass


class Continuous(_Tagged, frozen=True, tag="continuous"):
    pass


class CronTrigger(_Tagged, frozen=True, tag="cron_trigger"):
    expressions: tuple[str, ...]
    timezone: str | int = "UTC"
    interval: Delta | None = None
    run_immediately: bool | float = False


class CronInterval(_Tagged, frozen=True, tag="cron_interval"):
    expression: str
    timezone: str | int = "UTC"


class DeltaTrigger(_Tagged, frozen=True, tag="delta_trigger"):
    delta: Delta
    interval: Delta | None = None


class DeltaInterval(_Tagged, frozen=True, tag="delta_interval"):
    delta: Delta


class Events(_Tagged, frozen=True, tag="events"):
    dates: tuple[datetime, ...]
    restrict_to_events: bool = False


class CustomSchedule(_Tagged, frozen=True, tag="custom"):
    """A timetable that is user code."""

    classpath: str


Schedule = Once | Continuous | CronTrigger | CronInterval | DeltaTrigger | DeltaInterval | Events | CustomSchedule


class Slot(NamedTuple):
    """The data interval of a scheduled run."""

    start: datetime
    end: datetime

    @property
    def logical_date(self) -> datetime:
        return self.start

    @property
    def run_after(self) -> datetime:
        return self.end


class CustomSlot(NamedTuple):
    """A run of a custom timetable, whose dates need not be the ends of its interval."""

    start: datetime
    end: datetime
    logical_date: datetime
    run_after: datetime
    run_id: str | None = None


AnySlot = Slot | CustomSlot
