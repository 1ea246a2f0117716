"""Hides secrets in replies, and puts them back where a client returns the mask."""

import json
import re
from typing import Any

MASK = "***"

# The names that Airflow treats as sensitive, and a few more.
_SENSITIVE = re.compile(
    r"passw(or)?d|passphrase|secret|token|bearer|credential|authorization|auth.?header|(api|access|private|service).?key"
    r"|service.?account|keyfile.?dict|connection.?string|dsn|prox(y|ies)|webhook.?url",
    re.IGNORECASE,
)


def masked(text: str | None, name: str = "") -> str | None:
    """All of the text if its name is sensitive; otherwise, if it is JSON, the members whose names are."""
    if not text or _SENSITIVE.search(name):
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
    if sent is None or stored is None or (shown := masked(stored, name)) == stored:
        return sent
    if sent == shown:
        return stored
    try:
        value = json.loads(sent)
        restored = _restore(value, json.loads(stored.removeprefix("\N{BYTE ORDER MARK}")))
        return sent if restored == value else json.dumps(restored)
    except (RecursionError, ValueError):
        return sent


def hidden(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: MASK if _is_secret(key, inner) else hidden(inner) for key, inner in value.items()}
    return [hidden(inner) for inner in value] if isinstance(value, list) else value


def _restore(sent: Any, stored: Any) -> Any:
    if isinstance(sent, dict) and isinstance(stored, dict):
        return {
            key: stored[key] if inner == MASK and _is_secret(key, stored.get(key)) else _restore(inner, stored.get(key))
            for key, inner in sent.items()
        }
    if isinstance(sent, list) and isinstance(stored, list):
        # An entry that is unchanged may have moved, and must not get its neighbour's secret.
        unchanged: dict[str, list[Any]] = {}
        for entry in reversed(stored):
            unchanged.setdefault(json.dumps(hidden(entry), sort_keys=True), []).append(entry)
        return [
            same.pop() if (same := unchanged.get(json.dumps(entry, sort_keys=True))) else _restore(entry, at_place)
            for entry, at_place in zip(sent, [*stored, *[None] * len(sent)], strict=False)
        ]
    return sent


def _is_secret(key: str, value: Any) -> bool:
    return value not in (None, "") and bool(_SENSITIVE.search(key))
