"""How a contract names a DAG's code: by its revision tag, by the hash of its file, or by its bundle's commit."""

import re
from collections.abc import Iterable

from msgspec import Struct

REVISION_TAG = "graph_revision:"


class Revision(Struct, frozen=True, omit_defaults=True):
    """What is not known is None."""

    graph_revision: str | None = None
    source_sha256: str | None = None
    bundle_version: str | None = None


def is_commit(pinned: str, found: str) -> bool:
    """As in git, the first seven or more digits of a commit stand for it."""
    is_short = re.fullmatch("[0-9a-fA-F]{7,}", pinned) and re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", found)
    return found.startswith(pinned.lower()) if is_short else found == pinned


def tagged_revision(tags: Iterable[str]) -> str | None:
    """Tags that disagree give a revision that equals none of them."""
    return " and ".join(_tagged(tags)) or None


def rival_revisions(tags: Iterable[str]) -> list[str] | None:
    """The revisions that the tags name, if there is more than one."""
    return named if len(named := _tagged(tags)) > 1 else None


def _tagged(tags: Iterable[str]) -> list[str]:
    return sorted({tag.removeprefix(REVISION_TAG) for tag in tags if tag.startswith(REVISION_TAG)} - {""})
