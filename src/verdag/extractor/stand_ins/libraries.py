"""The libraries that are patched if the interpreter has them. Each is None if it does not."""

from __future__ import annotations

import importlib
from typing import Any


def _installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


httpx, requests, yaml = map(_installed, ("httpx", "requests", "yaml"))
