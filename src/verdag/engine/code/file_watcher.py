"""Notices changes to the project."""

import asyncio
import contextlib
from collections.abc import Callable, Collection
from pathlib import Path

from watchfiles import awatch

from verdag.dagfiles.project import LITTER


async def watch(
    paths: Callable[[], Collection[Path]], cares: Callable[[str], bool], changed: Callable[[], None], but: Path
) -> None:
    """Until cancelled, tells of changes under `paths` to files whose name it `cares` for, except under `but`."""

    def matters(_: object, name: str) -> bool:
        if not cares((path := Path(name)).name):
            return False
        top = next((each for each in watched if path.is_relative_to(each)), path)
        is_ours = path.is_relative_to(but.resolve()) and not top.is_relative_to(but.resolve())
        return not is_ours and not any(map(_is_litter, path.relative_to(top).parts))

    while True:
        watched = _identities(paths())
        # A folder may be missing for a while, or be a link that is pointed at each new checkout.
        with contextlib.suppress(OSError, RuntimeError):
            events = awatch(
                *watched,
                watch_filter=matters,
                step=150,
                rust_timeout=2_000,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            begun = False
            async with contextlib.aclosing(events):
                async for changes in events:
                    if changes or not begun:
                        changed()
                    begun = True
                    if _identities(paths()) != watched:
                        break
                continue
        await asyncio.sleep(1)


def _identities(paths: Collection[Path]) -> dict[Path, int]:
    found = {}
    for path in paths:
        with contextlib.suppress(OSError, RuntimeError):
            found[path.resolve()] = path.stat().st_ino
    return found


def _is_litter(name: str) -> bool:
    """A Kubernetes volume changes only under names that begin with "..", so those do count here."""
    return not name.startswith("..") and bool(LITTER.fullmatch(name))
