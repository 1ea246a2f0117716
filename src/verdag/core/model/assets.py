"""Updates to assets, and the conditions that wait for them."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from verdag.core.model.schedule import AllAssets, AnyAsset, Asset, AssetAlias, AssetCondition
from verdag.core.model.spec import DagSpec


class AssetUpdate(Struct, frozen=True, omit_defaults=True):
    """What becomes one event. `asset_extra` describes an asset that this update is the first to name."""

    asset: Asset
    extra: dict[str, Any] = {}
    aliases: tuple[str, ...] = ()
    asset_extra: dict[str, Any] = {}


class EventSource(Struct, frozen=True):
    """The task instance that made an update."""

    dag_id: str
    run_id: str
    task_id: str
    map_index: int


def leaves(condition: AssetCondition | None) -> Iterator[Asset | AssetAlias]:
    if isinstance(condition, AllAssets | AnyAsset):
        for part in condition.of:
            yield from leaves(part)
    elif condition:
        yield condition


def is_met(condition: AssetCondition, updated: Callable[[Asset | AssetAlias], bool]) -> bool:
    if isinstance(condition, AllAssets | AnyAsset):
        return (all if isinstance(condition, AllAssets) else any)(is_met(part, updated) for part in condition.of)
    return updated(condition)


def names(reference: Asset, name: str | None, uri: str | None) -> bool:
    """Whether an asset, or a reference to one, is the asset with this name and URI."""
    return reference.name in (None, name) and reference.uri in (None, uri)


def mentions(spec: DagSpec) -> Iterator[tuple[str, str | None, Asset | AssetAlias]]:
    """Each as its role, its task if it has one, and what is named."""
    yield from (("schedule", None, leaf) for leaf in dict.fromkeys(leaves(spec.asset_condition)))
    for task in spec.tasks:
        yield from (("inlet", task.task_id, each) for each in task.inlets)
        yield from (("outlet", task.task_id, each) for each in task.outlets)
