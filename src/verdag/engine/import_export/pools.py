"""Pools in a JSON file: each name has an object of `slots`, `description` and `include_deferred`."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from verdag.core.model.configuration import Pool
from verdag.core.model.errors import InvalidInput
from verdag.engine.import_export.files import read_entries


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    slots: int
    description: str | None = None
    include_deferred: bool = False
    team_name: None = None


def read_pools(path: Path) -> list[Pool]:
    pools = []
    for name, value in read_entries(path, "json").items():
        try:
            entry = msgspec.convert(value, _Entry, strict=False)
        except msgspec.ValidationError as error:
            remedy = 'Write it like {"slots": 4, "description": "…"}.'
            raise InvalidInput(f"The pool {name!r} in {path}: {error}.", remedy) from None
        pools.append(Pool(name, entry.slots, entry.description, entry.include_deferred))
    return pools


def format_pools(pools: Iterable[Pool]) -> str:
    entries = {
        pool.name: {"slots": pool.slots, "description": pool.description, "include_deferred": pool.include_deferred}
        for pool in pools
    }
    return json.dumps(entries, indent=4) + "\n"
