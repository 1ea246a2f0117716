"""The two ways in which the runtime changes the SDK: for good, or for a moment."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def around(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """From now on, a call of `owner.name` goes to `wrapper`, with the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, wrapped)


@contextmanager
def replaced(owner: object, **replacements: object) -> Iterator[None]:
    originals = {name: getattr(owner, name) for name in replacements}
    vars(owner).update(replacements)
    try:
        yield
    finally:
        vars(owner).update(originals)
