"""A DAG's timetable and assets, as data.

Each built-in timetable exists twice, in the SDK and in `airflow.timetables`, and a file may use either.
They share their names, and the second hides its attributes behind an underscore.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from .airflow_names import DAG, TIMETABLE_ATTRIBUTES, CronMixin, asset_condition
from .values import Document, classpath, kinds_of, moment, plain

_BUILT_IN = ("airflow.sdk.definitions.timetables.", "airflow.timetables.")


def schedule_of(timetable: Any) -> Document | None:
    """The part of a timetable that goes by time. A subclass of a built-in one is user code."""
    name = _built_in_name(timetable)
    if name in ("NullTimetable", "AssetTriggeredTimetable"):
        return None
    if name == "AssetOrTimeSchedule":
        return schedule_of(timetable.timetable)
    if name == "OnceTimetable":
        return {"kind": "once"}
    if name == "ContinuousTimetable":
        return {"kind": "continuous"}
    if name == "CronTriggerTimetable":
        return _cron_trigger([timetable])
    if name == "MultipleCronTriggerTimetable":
        return _cron_trigger(_read(timetable, "timetables"))
    if name == "CronDataIntervalTimetable":
        zone = timezone_of(_read(timetable, "timezone"))
        return {"kind": "cron_interval", "expression": _read(timetable, "expression"), "timezone": zone}
    if name == "DeltaTriggerTimetable":
        return {"kind": "delta_trigger", "delta": _delta(_read(timetable, "delta")), "interval": _interval(timetable)}
    if name == "DeltaDataIntervalTimetable":
        return {"kind": "delta_interval", "delta": _delta(_read(timetable, "delta"))}
    if name == "EventsTimetable":
        dates = sorted(filter(None, map(moment, timetable.event_dates)))
        return {"kind": "events", "dates": dates, "restrict_to_events": bool(timetable.restrict_to_events)}
    return {"kind": "custom", "classpath": classpath(type(timetable))}


def _built_in_name(timetable: Any) -> str | None:
    kind = type(timetable)
    return _in_todays_words(kind.__name__) if kind.__module__.startswith(_BUILT_IN) else None


def _in_todays_words(name: str) -> str:
    """Airflow 2 calls an asset a dataset."""
    return name.removeprefix("Serialized").replace("Dataset", "Asset")


def batches_events(timetable: Any) -> bool:
    """Airflow 3.3 always does. Since 3.4 it is an argument, and off by default."""
    return bool(getattr(timetable, "batch_asset_events", True))


def timezone_of(zone: Any) -> str | int:
    """A zone's name, or a fixed offset in seconds."""
    if isinstance(zone, str):
        import pendulum

        return str(pendulum.timezone(zone).name)
    if name := getattr(zone, "key", None):
        return str(name)
    offset = zone.utcoffset(None)
    return str(zone.name) if offset is None else int(offset.total_seconds()) or "UTC"  # pendulum 2 has no `key`


def condition_of(assets: Any) -> Document | None:
    """None for what is not an asset: inlets and outlets may hold any lineage object."""
    kinds = kinds_in(assets)
    if kinds & {"AssetAlias", "_AssetAliasCondition"}:  # the second is an AssetAny that would ask the database
        return {"kind": "alias", "name": assets.name}
    if kinds & {"AssetAll", "AssetAny"}:
        parts = list(filter(None, map(condition_of, assets.objects)))
        return {"kind": "all" if "AssetAll" in kinds else "any", "of": parts} if parts else None
    if "Asset" in kinds:
        return {"kind": "asset", "name": _name(assets), "uri": assets.uri, "group": getattr(assets, "group", "asset")}
    if "AssetNameRef" in kinds:
        return {"kind": "asset", "name": assets.name}
    return {"kind": "asset", "uri": assets.uri} if "AssetUriRef" in kinds else None


def assets_of(lets: Iterable[Any]) -> list[Document]:
    return [each for each in map(condition_of, lets or ()) if each and "of" not in each]


def assets_defined_by(dag: DAG) -> Iterator[Any]:
    lets = [each for task in dag.tasks for each in (*(task.inlets or ()), *(task.outlets or ()))]
    return (asset for each in (asset_condition(dag), *lets) for asset in defined_in(each))


def asset_extras(dag: DAG) -> dict[str, dict[str, Any]]:
    return {_name(asset): plain(asset.extra) for asset in assets_defined_by(dag) if asset.extra}


def describe(timetable: Any, *, has_assets: bool) -> tuple[str | None, str | None]:
    """The summary and the description that Airflow's API gives for it."""
    if (schedule := schedule_of(timetable)) is None:
        return ("Asset", "Triggered by assets") if has_assets else (None, "Never, external triggers only")
    if _in_todays_words(type(timetable).__name__) == "AssetOrTimeSchedule":
        summary, description = describe(timetable.timetable, has_assets=False)
        return f"Asset or {summary}", f"Triggered by assets or {description}"
    kind = schedule["kind"]
    if kind == "once":
        return "@once", "Once, as soon as possible"
    if kind == "continuous":
        return "@continuous", "As frequently as possible, but only one run at a time."
    if kind in ("cron_trigger", "cron_interval"):
        crons = schedule["expressions"] if kind == "cron_trigger" else [schedule["expression"]]
        return ", ".join(crons), ", ".join(CronMixin(cron, "UTC").description for cron in crons)
    if kind in ("delta_trigger", "delta_interval"):
        return str(_read(timetable, "delta")), ""
    if kind == "events":
        summary = getattr(timetable, "summary", timetable.description) or f"{len(schedule['dates'])} events"
        return summary, timetable.description or summary
    summary = getattr(timetable, "summary", type(timetable).__name__)
    return str(summary), str(getattr(timetable, "description", ""))


def kinds_in(value: object) -> set[str]:
    return set(map(_in_todays_words, kinds_of(value)))


def defined_in(assets: Any) -> Iterator[Any]:
    """The assets in a condition that are more than a reference."""
    if "Asset" in kinds_in(assets):
        yield assets
    elif kinds_in(assets) & {"AssetAll", "AssetAny"} and "_AssetAliasCondition" not in kinds_in(assets):
        for part in assets.objects:
            yield from defined_in(part)


def _name(asset: Any) -> Any:
    return getattr(asset, "name", asset.uri)


def _read(timetable: Any, name: str) -> Any:
    hidden = TIMETABLE_ATTRIBUTES[name].name
    return getattr(timetable, hidden if hasattr(timetable, hidden) else name, None)


def _cron_trigger(timetables: list[Any]) -> Document:
    at_once = _read(timetables[0], "run_immediately")
    return {
        "kind": "cron_trigger",
        "expressions": [_read(timetable, "expression") for timetable in timetables],
        "timezone": timezone_of(_read(timetables[0], "timezone")),
        "interval": _interval(timetables[0]),
        "run_immediately": at_once.total_seconds() if isinstance(at_once, timedelta) else bool(at_once),
    }


def _interval(timetable: Any) -> Document | None:
    interval = _read(timetable, "interval")
    return _delta(interval) if interval else None


def _delta(delta: Any) -> Document:
    """Of a `timedelta` or a `relativedelta`."""
    if isinstance(delta, timedelta):
        return {"seconds": delta.total_seconds()}
    # Plural arguments are relative, and mean nothing at 0. Singular ones are absolute: `hour=0` is midnight.
    calendar: dict[str, Any] = {
        name: value
        for name, value in vars(delta.normalized()).items()
        if not name.startswith("_") and (value if name.endswith("s") else value is not None)
    }
    if weekday := delta.weekday:
        calendar["weekday"] = [weekday.weekday, *filter(None, [weekday.n])]
    return {"calendar": calendar}
