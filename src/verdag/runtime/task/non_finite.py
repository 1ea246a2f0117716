"""Carries NaN and the infinities through a stored deferral, whose JSON would turn them into null."""

import math
from typing import Any

_KEY = "__verdag_float__"


def wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: wrapped(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(wrapped, value))
    return {_KEY: str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def unwrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return float(value[_KEY]) if value.keys() == {_KEY} else {key: unwrapped(each) for key, each in value.items()}
    return list(map(unwrapped, value)) if isinstance(value, list) else value
