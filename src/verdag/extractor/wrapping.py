"""The two ways in which the runtime changes a library: for good, or for a moment. For Airflow, see `sdk.targets`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_UNSET = object()


def around(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """From now on, a call of `owner.name` goes to `wrapper`, with the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, wrapped)


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = vars(owner).get(name, _UNSET)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if original is _UNSET:
            delattr(owner, name)
        else:
            setattr(owner, name, original)
