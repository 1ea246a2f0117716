"""A DAG's timetable and assets, as data.

Each built-in timetable exists twice, in the SDK and in `airflow.timetables`, and a file may use either.
They share their names, and the second hides its attributes behind an underscore.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

import pendulum
from airflow.sdk import DAG
from dateutil.relativedelta import relativedelta

from verdag.core.model.schedule import (
    AllAssets,
    AnyAsset,
    Asset,
    AssetAlias,
    AssetCondition,
    Continuous,
    CronInterval,
    CronTrigger,
    CustomSchedule,
    Delta,
    DeltaInterval,
    DeltaTrigger,
    Events,
    Once,
    Schedule,
)
from verdag.runtime.compiler.problems import Objection
from verdag.runtime.compiler.values import build, classpath, moment, plain
from verdag.runtime.sdk.private import TIMETABLE_ATTRIBUTES, CronMixin

_BUILT_IN = ("airflow.sdk.definitions.timetables.", "airflow.timetables.")
_PARTITIONED = {"CronPartitionTimetable", "PartitionedAssetTimetable", "PartitionedAtRuntime"}


def schedule_of(timetable: Any) -> Schedule | None:
    """The part of a timetable that goes by time. A subclass of a built-in one is user code."""
    match type(timetable).__name__ if type(timetable).__module__.startswith(_BUILT_IN) else None:
        case "NullTimetable" | "AssetTriggeredTimetable":
            return None
        case "AssetOrTimeSchedule":
            return schedule_of(timetable.timetable)
        case "OnceTimetable":
            return Once()
        case "ContinuousTimetable":
            return Continuous()
        case "CronTriggerTimetable":
            return _cron_trigger([timetable])
        case "MultipleCronTriggerTimetable":
            return _cron_trigger(_read(timetable, "timetables"))
        case "CronDataIntervalTimetable":
            zone = timezone_of(_read(timetable, "timezone"))
            return build(CronInterval, expression=_read(timetable, "expression"), timezone=zone)
        case "DeltaTriggerTimetable":
            return build(DeltaTrigger, delta=_delta(_read(timetable, "delta")), interval=_interval(timetable))
        case "DeltaDataIntervalTimetable":
            return DeltaInterval(_delta(_read(timetable, "delta")))
        case "EventsTimetable":
            dates = tuple(sorted(filter(None, map(moment, timetable.event_dates))))
            return build(Events, dates=dates, restrict_to_events=bool(timetable.restrict_to_events))
    return CustomSchedule(classpath(type(timetable)))


def batches_events(timetable: Any) -> bool:
    """Airflow 3.3 always does. Since 3.4 it is an argument, and off by default."""
    return bool(getattr(timetable, "batch_asset_events", True))


def timezone_of(zone: Any) -> str | int:
    """A zone's name, or a fixed offset in seconds."""
    if isinstance(zone, str):
        return str(pendulum.timezone(zone).name)
    if name := getattr(zone, "key", None):
        return str(name)
    return int(zone.utcoffset(None).total_seconds()) or "UTC"


def condition_of(assets: Any) -> AssetCondition | None:
    """None for what is not an asset: inlets and outlets may hold any lineage object."""
    kinds = _kinds(assets)
    if kinds & {"AssetAll", "AssetAny"}:
        parts = tuple(filter(None, map(condition_of, assets.objects)))
        # The order in a set of assets changes from one import to the next.
        return (AllAssets if "AssetAll" in kinds else AnyAsset)(tuple(sorted(parts, key=repr))) if parts else None
    if "AssetAlias" in kinds:
        return AssetAlias(assets.name)
    if "Asset" in kinds:
        return build(Asset, name=assets.name, uri=assets.uri, group=assets.group)
    if "AssetNameRef" in kinds:
        return Asset(name=assets.name)
    return Asset(uri=assets.uri) if "AssetUriRef" in kinds else None


def assets_of(lets: Iterable[Any]) -> tuple[Asset | AssetAlias, ...]:
    found = {each for each in map(condition_of, lets) if isinstance(each, Asset | AssetAlias)}
    return tuple(sorted(found, key=repr))


def asset_extras(dag: DAG) -> dict[str, dict[str, Any]]:
    lets = [each for task in dag.tasks for each in (*task.inlets, *task.outlets)]
    assets = (asset for each in (dag.timetable.asset_condition, *lets) for asset in _defined(each))
    return {asset.name: plain(asset.extra) for asset in assets if asset.extra}


def describe(timetable: Any) -> tuple[str | None, str | None]:
    """The summary and the description that Airflow's API gives for it."""
    match schedule := schedule_of(timetable):
        case None if not condition_of(timetable.asset_condition):
            return None, "Never, external triggers only"
        case None:
            return "Asset", "Triggered by assets"
        case _ if type(timetable).__name__ == "AssetOrTimeSchedule":
            summary, description = describe(timetable.timetable)
            return f"Asset or {summary}", f"Triggered by assets or {description}"
        case Once():
            return "@once", "Once, as soon as possible"
        case Continuous():
            return "@continuous", "As frequently as possible, but only one run at a time."
        case CronTrigger() | CronInterval():
            crons = schedule.expressions if isinstance(schedule, CronTrigger) else [schedule.expression]
            return ", ".join(crons), ", ".join(CronMixin(cron, "UTC").description for cron in crons)
        case DeltaTrigger() | DeltaInterval():
            return str(_read(timetable, "delta")), ""
        case Events(dates=dates):
            summary = getattr(timetable, "summary", timetable.description) or f"{len(dates)} events"
            return summary, timetable.description or summary
    summary = getattr(timetable, "summary", type(timetable).__name__)
    return str(summary), str(getattr(timetable, "description", ""))


def objections(dag: DAG) -> Iterator[Objection]:
    for timetable in (dag.timetable, getattr(dag.timetable, "timetable", None)):
        if _kinds(timetable) & _PARTITIONED or getattr(timetable, "partitioned", False):
            yield Objection(
                "partitions",
                f"{type(timetable).__name__} makes partitioned runs, which Verdag does not have.",
                "Schedule by time or by plain assets, and take the partition from the logical date.",
            )
            break
        if getattr(timetable, "asset_gated", False):
            yield Objection(
                "asset_and_time",
                f"{type(timetable).__name__} holds a scheduled run back until its assets are updated. Verdag cannot.",
                "Schedule by time, and wait for the assets with a sensor.",
            )
            break
    else:
        if isinstance(schedule := schedule_of(dag.timetable), CustomSchedule):
            yield Objection(
                "custom_timetable",
                f"`verdag serve` refuses the custom timetable {schedule.classpath}. `verdag run` does not use it.",
                "Use one of Airflow's own, such as MultipleCronTriggerTimetable or EventsTimetable.",
                fatal=False,
            )
    if dag.catchup and not batches_events(dag.timetable):
        yield Objection(
            "asset_catchup",
            "`catchup` starts no runs for asset events from before the DAG was added, or from while it was paused.",
            "Post those events again.",
            fatal=False,
        )
    for asset in _defined(dag.timetable.asset_condition):
        if asset.watchers:
            yield Objection(
                "asset_watchers",
                f"The asset `{asset.name}` has watchers, which Verdag does not run.",
                "Wait for the event with a deferrable sensor that has the asset as an outlet.",
            )


def _kinds(value: object) -> set[str]:
    bases = (base for base in type(value).__mro__ if base.__module__.startswith("airflow."))
    return {base.__name__.removeprefix("Serialized") for base in bases}


def _defined(assets: Any) -> Iterator[Any]:
    """The assets in a condition that are more than a reference."""
    if "Asset" in _kinds(assets):
        yield assets
    elif _kinds(assets) & {"AssetAll", "AssetAny"}:
        for part in assets.objects:
            yield from _defined(part)


def _read(timetable: Any, name: str) -> Any:
    hidden = TIMETABLE_ATTRIBUTES[name].name
    return getattr(timetable, hidden if hasattr(timetable, hidden) else name)


def _cron_trigger(timetables: list[Any]) -> CronTrigger:
    at_once = _read(timetables[0], "run_immediately")
    return build(
        CronTrigger,
        expressions=tuple(_read(timetable, "expression") for timetable in timetables),
        timezone=timezone_of(_read(timetables[0], "timezone")),
        interval=_interval(timetables[0]),
        run_immediately=at_once.total_seconds() if isinstance(at_once, timedelta) else bool(at_once),
    )


def _interval(timetable: Any) -> Delta | None:
    interval = _read(timetable, "interval")
    return _delta(interval) if interval else None


def _delta(delta: timedelta | relativedelta) -> Delta:
    if isinstance(delta, timedelta):
        return Delta(seconds=delta.total_seconds())
    # Plural arguments are relative, and mean nothing at 0. Singular ones are absolute: `hour=0` is midnight.
    calendar: dict[str, Any] = {
        name: value
        for name, value in vars(delta.normalized()).items()
        if not name.startswith("_") and (value if name.endswith("s") else value is not None)
    }
    if weekday := delta.weekday:
        calendar["weekday"] = [weekday.weekday, *filter(None, [weekday.n])]
    return Delta(calendar=calendar)
