"""Hides secrets in replies, and puts them back where a client returns the mask."""

import json
from typing import Any

from verdag.core.model.errors import InvalidInput
from verdag.sensitive_names import MASK, is_sensitive


def masked(text: str | None, name: str = "") -> str | None:
    """All of the text if its name is sensitive; otherwise, if it is JSON, the members whose names are."""
    if not text or is_sensitive(name):
        return text and MASK
    secrets: list[str] = []

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        secrets.extend(key for key, value in pairs if _is_secret(key, value))  # also under a key that is repeated
        return dict(pairs)

    try:
        value = json.loads(text.removeprefix("\N{BYTE ORDER MARK}"), object_pairs_hook=members)
        return json.dumps(hidden(value)) if secrets else text
    except json.JSONDecodeError:
        return text
    except (RecursionError, ValueError):  # it is JSON, but cannot be looked through
        return MASK


def unmasked(sent: str | None, stored: str | None, name: str = "") -> str | None:
    """Refuses a mask whose secret cannot be told, which would be stored in the secret's place."""
    if sent is None or stored is None or (shown := masked(stored, name)) == stored:
        return sent
    if sent == shown:
        return stored
    text, mask = _with_secrets(sent, stored), json.dumps(MASK)
    if text.count(mask) > stored.count(mask):
        raise InvalidInput(
            f"It is not clear which stored secret a {mask} stands for.",
            "Keep the text valid JSON and each mask under its name and in its place, or write the secret out.",
        )
    return text


def hidden(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: MASK if _is_secret(key, inner) else hidden(inner) for key, inner in value.items()}
    return [hidden(inner) for inner in value] if isinstance(value, list) else value


def _with_secrets(sent: str, stored: str) -> str:
    try:
        value = json.loads(sent)
        restored = _restore(value, json.loads(stored.removeprefix("\N{BYTE ORDER MARK}")))
        return sent if restored == value else json.dumps(restored)
    except (RecursionError, ValueError):
        return sent


def _restore(sent: Any, stored: Any) -> Any:
    if isinstance(sent, dict) and isinstance(stored, dict):
        return {
            key: stored[key] if inner == MASK and _is_secret(key, stored.get(key)) else _restore(inner, stored.get(key))
            for key, inner in sent.items()
        }
    return _restore_entries(sent, stored) if isinstance(sent, list) and isinstance(stored, list) else sent


def _restore_entries(sent: list[Any], stored: list[Any]) -> list[Any]:
    """No entry may get its neighbour's secret: one that is unchanged can move, and one that is changed cannot."""
    unclaimed: dict[str, list[int]] = {}
    for place, entry in reversed(list(enumerate(stored))):
        unclaimed.setdefault(json.dumps(hidden(entry), sort_keys=True), []).append(place)
    origins = [same.pop() if (same := unclaimed.get(json.dumps(entry, sort_keys=True))) else None for entry in sent]
    in_order = len(sent) == len(stored) and all(origin in (None, place) for place, origin in enumerate(origins))
    return [
        stored[origin] if origin is not None else _restore(sent[place], stored[place] if in_order else None)
        for place, origin in enumerate(origins)
    ]


def _is_secret(key: str, value: Any) -> bool:
    return value not in (None, "") and is_sensitive(key)
