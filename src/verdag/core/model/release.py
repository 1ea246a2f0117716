"""The record of a release, which says what may be restored if the new revision needs repair."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from verdag.core.model import documents, limits
from verdag.core.model.contract import Owners
from verdag.core.model.errors import InvalidInput
from verdag.core.model.reasons import listing

Name = Annotated[str, Meta(pattern=r"\S")]


class Restore(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    revision: Name
    approved_by: str | None = None
    task_inventory: tuple[str, ...]


class Release(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    dag_id: Name
    new_revision: Name
    restore: Restore
    owners: Owners


def load_release(path: Path) -> Release:
    remedy = (
        "A release record has dag_id, new_revision, restore (revision, approved_by, task_inventory) "
        "and owners (dag, platform, consumer, release)."
    )
    document = documents.parse_json(documents.read_file(path, limits.CONTRACT_BYTES), str(path))
    release = documents.convert(document, Release, str(path), remedy)
    if unnamed := [role for role, owner in asdict(release.owners).items() if not (owner or "").strip()]:
        raise InvalidInput(f"{path} names no owner for {listing(unnamed)}.", remedy)
    if release.restore.revision == release.new_revision:
        raise InvalidInput(f"{path} would restore its own new revision.", "Name the one before it.")
    return release
