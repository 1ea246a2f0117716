"""The snapshots that a worker has fetched, each with a scratch folder for its tasks to work in."""

import asyncio
import contextlib
import os
import shutil
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable

from verdag.core.model.runs import Code
from verdag.dagfiles import snapshots
from verdag.settings import Settings

KEPT_FOLDERS = 32
UNUSED_SECONDS = 60 * 60  # after which any others are deleted


class FetchedCode:
    """A folder's time says when it was last in use, since other workers may share this home."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = settings.home / "fetched"
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @contextlib.asynccontextmanager
    async def on_this_machine(self, code: Code, fetch: Callable[[], Awaitable[bytes]]) -> AsyncIterator[Code]:
        copy = snapshots.folder_for(self._cache, code.digest or "")
        async with self._fetching[copy.name]:
            try:
                os.utime(copy)
            except FileNotFoundError:
                await asyncio.to_thread(self._unpack, await fetch(), copy.name)
            code = await asyncio.to_thread(snapshots.with_scratch_folder, code, copy)
        self._fetching.pop(copy.name, None)
        marking = asyncio.create_task(_keep_in_use(str(code.copy), str(code.scratch)))
        try:
            yield code
        finally:
            marking.cancel()

    def _unpack(self, archive: bytes, digest: str) -> None:
        snapshots.unpack_archive(archive, digest, self._cache, self._settings.max_code_bytes)
        with contextlib.suppress(OSError):  # another worker is at it too
            used = sorted(((path.stat().st_mtime, path) for path in self._cache.iterdir()), reverse=True)
            for when, path in used[KEPT_FOLDERS:]:
                if when < time.time() - UNUSED_SECONDS:
                    shutil.rmtree(path.rename(path.with_name(f"old-{path.name[-64:]}")), ignore_errors=True)


async def _keep_in_use(*folders: str) -> None:
    while True:
        await asyncio.sleep(UNUSED_SECONDS / 4)
        for folder in folders:
            with contextlib.suppress(OSError):
                os.utime(folder)
