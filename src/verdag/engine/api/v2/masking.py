"""Hides secrets in replies, and puts them back where a client returns the mask."""

import json
from collections import Counter
from typing import Any

from verdag.core.model.errors import InvalidInput
from verdag.masking import MASK, hidden, is_secret, is_sensitive
from verdag.masking.signs import signed


def masked(text: str | None, name: str = "") -> str | None:
    """All of the text if its name is sensitive; otherwise the parts that a name or a sign gives away."""
    if not text or is_sensitive(name):
        return text and MASK
    secrets: list[str] = []

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        secrets.extend(key for key, value in pairs if is_secret(key, value))  # also under a key that is repeated
        return dict(pairs)

    try:
        value = json.loads(text.removeprefix("\N{BYTE ORDER MARK}"), object_pairs_hook=members)
        shown = hidden(value)
        return json.dumps(shown) if secrets or shown != value else text
    except json.JSONDecodeError:
        return hidden(text)
    except (RecursionError, ValueError):  # it is JSON, but cannot be looked through
        return MASK


def unmasked(sent: str | None, stored: str | None, name: str = "") -> str | None:
    """Refuses a mask whose secret cannot be told, which would be stored in the secret's place."""
    if sent is None or stored is None or (shown := masked(stored, name)) == stored:
        return sent
    if sent == shown:
        return stored
    text = _with_secrets(sent, stored)
    if _masks_in(text) > _masks_in(stored):
        raise InvalidInput(
            f'It is not clear which stored secret a "{MASK}" stands for.',
            "Keep JSON valid, and each mask under its name, in its place and in its URL. Or write the secret out.",
        )
    return text


def _masks_in(text: str) -> int:
    return text.count(json.dumps(MASK)) + sum(text[start:stop] == MASK for start, stop in signed(text))


def _with_secrets(sent: str, stored: str) -> str:
    try:
        before = json.loads(stored.removeprefix("\N{BYTE ORDER MARK}"))
    except (RecursionError, ValueError):
        return _restore_lines(sent, stored)
    try:
        value = json.loads(sent)
        restored = _restore(value, before)
        return sent if restored == value else json.dumps(restored)
    except (RecursionError, ValueError):
        return sent


def _restore_lines(sent: str, stored: str) -> str:
    """Lines that look alike once masked, as in two sections of a file, could get each other's secret."""
    shown = {line: hidden(line) for line in stored.split("\n")}
    alike = Counter(shown.values())
    originals = {masked: line for line, masked in shown.items() if alike[masked] == 1}
    return "\n".join(originals.get(line, line) for line in sent.split("\n"))


def _restore(sent: Any, stored: Any) -> Any:
    if isinstance(sent, dict) and isinstance(stored, dict):
        # A secret goes back only where it would be masked again, in just the way that was sent.
        back = {key: stored[key] for key, inner in sent.items() if key in stored and _has_mask(inner)}
        shown = hidden(sent | back) if back else {}
        return {
            key: back[key] if key in back and shown.get(key) == inner else _restore(inner, stored.get(key))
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


def _has_mask(value: Any) -> bool:
    return isinstance(value, str) and MASK in value
