"""Notices changes to the DAG folder."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from watchfiles import awatch

from verdag.control.folders import LITTER


async def watch(root: Path, changed: Callable[[], None], but: Path) -> None:
    """Until cancelled, tells of changes under `root`, leaving out those under `but`."""

    def matters(_: object, path: str) -> bool:
        inside = Path(path).relative_to(real).parts if Path(path).is_relative_to(real) else ()
        return not Path(path).is_relative_to(but.resolve()) and not any(map(_is_litter, inside))

    while True:
        real = root.resolve()
        # The folder may be missing for a while, or be a link that is pointed at each new checkout.
        with contextlib.suppress(OSError, RuntimeError):
            inode = real.stat().st_ino
            events = awatch(
                real,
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
                    if root.stat().st_ino != inode:
                        break
        await asyncio.sleep(1)


def _is_litter(name: str) -> bool:
    """A Kubernetes volume changes only under names that begin with "..", so those do count here."""
    return not name.startswith("..") and bool(LITTER.fullmatch(name))
