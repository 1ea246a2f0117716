"""Assets, their events, and the state that tasks keep for them."""

from typing import Any

import msgspec
from sqlalchemy import Connection

from verdag.core.model import limits
from verdag.core.model.assets import mentions, names
from verdag.core.model.errors import NotFound, Unsupported
from verdag.core.model.ports import Message
from verdag.core.model.runs import Run
from verdag.core.model.schedule import Asset
from verdag.core.model.watchers import SENDER
from verdag.engine.store import asset_events, assets
from verdag.engine.store.assets import StateOf, StoredAsset
from verdag.engine.taskapi.calls import OK, Call, Handler, error, moment, needs_server, written


def get_asset(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        found = _find(call, tx, request)
    if found is None and call.run and call.run.standalone:
        raise needs_server(f"Looking up the asset `{request.get('name') or request['uri']}` in other DAGs")
    if found is None:
        return error("ASSET_NOT_FOUND", **{field: request[field] for field in ("name", "uri") if field in request})
    return _result(found)


def get_assets_of_alias(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        found = assets.assets_of_alias(tx, request["alias_name"])
    return {"type": "AssetsByAliasResult", "assets": list(map(_result, found))}


def get_events(call: Call, request: Message) -> Message:
    for name in ("partition_key", "partition_key_regexp_pattern"):
        if request.get(name) is not None:
            raise Unsupported(
                f"Asset events cannot be filtered by `{name}`, because Verdag keeps no partitions.",
                "Put the key in the event's `extra`, and filter by that.",
            )
    with call.store.read() as tx:
        of = request.get("alias_name") or _find(call, tx, request)
        options: dict[str, Any] = {
            "after": moment(request.get("after")),
            "before": moment(request.get("before")),
            "ascending": request.get("ascending", True),
            "limit": request.get("limit"),
            "extra": request.get("extra"),
        }
        history = asset_events.history(tx, of, **options) if of else []
    events = [
        {
            "id": event.key,
            "timestamp": written(event.created_at),
            "extra": event.extra,
            "asset": _described(event.asset),
            "created_dagruns": list(map(_started, runs)),
            **event.origin,
        }
        for event, runs in history
    ]
    return {"type": "AssetEventsResult", "asset_events": events}


def get_state(call: Call, request: Message) -> Message:
    with call.store.read() as tx:
        found = assets.read_state(tx, _state_of(call, tx, request), request["key"])
    if found is None:
        return error("ASSET_STORE_NOT_FOUND", key=request["key"])
    return {"type": "AssetStateStoreResult", "value": found[0]}


def set_state(call: Call, request: Message) -> Message:
    size = len(msgspec.json.encode(request["value"]))
    limits.check_size("The asset's state", size, limits.VARIABLE_BYTES, "Keep a path to the data instead.")
    with call.store.write() as tx:
        call.guard_shared(tx)
        assets.write_state(tx, _state_of(call, tx, request), request["key"], request["value"], call.now)
    return OK


def delete_state(call: Call, request: Message) -> Message:
    with call.store.write() as tx:
        call.guard_shared(tx)
        assets.delete_state(tx, _state_of(call, tx, request), request.get("key"))
    return OK


HANDLERS: dict[str, Handler] = {
    "GetAssetByName": get_asset,
    "GetAssetByUri": get_asset,
    "GetAssetsByAlias": get_assets_of_alias,
    "GetAssetEventByAsset": get_events,
    "GetAssetEventByAssetAlias": get_events,
    "ValidateInletsAndOutlets": lambda *_: {"type": "InactiveAssetsResult", "inactive_assets": []},
    "GetAssetStateStoreByName": get_state,
    "GetAssetStateStoreByUri": get_state,
    "SetAssetStateStoreByName": set_state,
    "SetAssetStateStoreByUri": set_state,
    "DeleteAssetStateStoreByName": delete_state,
    "DeleteAssetStateStoreByUri": delete_state,
    "ClearAssetStateStoreByName": delete_state,
    "ClearAssetStateStoreByUri": delete_state,
}


def _find(call: Call, tx: Connection, request: Message) -> StoredAsset | None:
    """`verdag run` registers nothing, so its DAG's own assets are looked for in its spec."""
    wanted = Asset(request.get("name"), request.get("uri"))
    if (found := assets.find_asset(tx, wanted)) or not call.run:
        return found
    spec = call.store.version(tx, call.run.version_key).spec
    for _, _, each in mentions(spec):
        if isinstance(each, Asset) and each.name and each.uri and names(wanted, each.name, each.uri):
            return StoredAsset(0, each.name, each.uri, each.group, spec.about.asset_extras.get(each.name, {}))
    return None


def _state_of(call: Call, tx: Connection, request: Message) -> StateOf:
    if (found := _find(call, tx, request)) is None:
        raise NotFound(f"No DAG defines the asset {request.get('name') or request.get('uri')!r}.")
    standalone = not request.get(SENDER) and call.attempt.run.standalone  # only a server has watchers
    return StateOf(assets.identity_of(found.name, found.uri), standalone)


def _described(asset: StoredAsset) -> Message:
    return {"name": asset.name, "uri": asset.uri, "group": asset.group, "extra": asset.extra}


def _result(asset: StoredAsset) -> Message:
    return {"type": "AssetResult", **_described(asset)}


def _started(run: Run) -> Message:
    return {
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "state": run.state.value,
        "logical_date": written(run.logical_date),
        "start_date": written(run.start_date or run.run_after),  # the SDK wants one even of a queued run
        "end_date": written(run.end_date),
        "data_interval_start": written(run.data_interval_start),
        "data_interval_end": written(run.data_interval_end),
        "partition_key": None,
    }
