"""Hashes and stores a project's files, and brings stored snapshots back to this machine."""

import contextlib
import hashlib
import os
import shutil
import stat
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from verdag.core.model.errors import Conflict, InvalidInput, LimitExceeded
from verdag.core.model.limits import CODE_FILES, MIB
from verdag.core.model.versions import Version
from verdag.dagfiles.project import LITTER, path_of
from verdag.dagfiles.snapshots import (
    SCRATCH_PREFIX,
    WRITE_MARKS,
    File,
    Manifest,
    folder_for,
    project_name,
    stored_name,
    unpack,
)
from verdag.engine.store import code, dags
from verdag.engine.store.database import Store
from verdag.settings import Settings

KEPT_COPIES = 256  # unpacked, beside those that runs are using
_BATCH_BYTES = 8 * MIB  # for each transaction, so that a large folder does not hold the scheduler up
_SETTLED_NS = 2 * 10**9  # a file that is younger may change again and keep its timestamps

Enter = Callable[[str, Collection[str]], bool]
"""Is given a folder's name and its entries, and says whether to go into it."""


class FolderChanged(Conflict):
    def __init__(self, path: str | Path) -> None:
        super().__init__(f"{path} changed while it was being read.", "Try again.")


class Folder:
    """Files are named by their path from `root`. Each one's hash is remembered while its timestamps stay the same."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self._settings = settings
        self._hashes: dict[str, tuple[tuple[int, ...], File]] = {}
        self._earlier = self._hashes
        self._unsettled: dict[str, bytes] = {}  # kept for `save`, so that a file in constant change cannot stop it
        self.unreadable: dict[str, str] = {}  # what had to be left out since `begin`, and why

    def begin(self) -> None:
        """Starts another look at the folder, and forgets the files that the last one did not ask for."""
        self._earlier, self._hashes, self._unsettled, self.unreadable = self._hashes, {}, {}, {}

    def path(self, name: str) -> str:
        return path_of(str(self.root), name)

    def status(self, name: str) -> os.stat_result | None:
        """None unless it is a regular file. Links are followed."""
        try:
            status = os.stat(self.path(name))  # noqa: PTH116
        except OSError:
            return None
        return status if stat.S_ISREG(status.st_mode) else None

    def file(self, name: str, status: os.stat_result) -> File | None:
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if (known := self._hashes.get(name) or self._earlier.get(name)) and known[0] == stamp:
            self._hashes[name] = known
            return known[1]
        settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        try:
            content = Path(self.path(name)).read_bytes()
        except OSError as error:
            self.unreadable[name] = str(error.strerror)
            return None
        file = File(hashlib.sha256(content).hexdigest(), len(content), bool(status.st_mode & stat.S_IXUSR))
        if settled:
            self._hashes[name] = stamp, file
        else:
            self._unsettled[file.sha256] = content
        return file

    def scan(self, only: str | None = None) -> Manifest:
        """Every file under the root, or `only` one."""
        self.begin()
        found = {name: status for name in ([only] if only else self.walk("")) if (status := self.status(name))}
        self.check_size({name: status.st_size for name, status in found.items()}, str(self.root))
        return Manifest({stored_name(name): file for name, each in found.items() if (file := self.file(name, each))})

    def check_size(self, sizes: dict[str, int], what: str) -> None:
        limit = self._settings.max_code_bytes
        if (too_large := sum(sizes.values()) > limit) or len(sizes) > CODE_FILES:
            raise LimitExceeded(
                f"{what} holds over {f'{limit:,} bytes' if too_large else f'{CODE_FILES:,} files'}, "
                "and would have to be stored in the database.",
                f"Move files such as {max(sizes, key=sizes.__getitem__)} elsewhere"
                f"{', or raise VERDAG_MAX_CODE_BYTES' * too_large}.",
            )

    def walk(self, top: str, enter: Enter = lambda *_: True, above: frozenset[str] = frozenset()) -> Iterator[str]:
        """The names of the files under a folder, without litter, virtual environments and Verdag's own home."""
        real = os.path.realpath(self.path(top))
        if real in above or (top and real == os.path.realpath(self._settings.home)):
            return
        try:
            with os.scandir(real) as listing:
                entries = {each.name: os.path.isdir(each) if each.is_symlink() else each.is_dir() for each in listing}  # noqa: PTH112
        except OSError as error:
            if not top:
                raise InvalidInput(
                    f"Cannot read the folder {self.root}: {error.strerror}.", "Check the path."
                ) from None
            self.unreadable[top] = str(error.strerror)
            return
        if (top and "pyvenv.cfg" in entries) or not enter(top, entries):
            return
        for name, is_folder in entries.items():
            if name.isprintable() and not LITTER.fullmatch(name):
                inside = f"{top}/{name}" if top else name
                yield from self.walk(inside, enter, above | {real}) if is_folder else [inside]

    def save(self, store: Store, manifest: Manifest, now: datetime) -> None:
        """Stores the content that the database lacks. The commit that first refers to it waits for the disk."""
        with store.write(durable=False) as tx:
            if code.renew_snapshot(tx, manifest.digest(), now):
                return
            missing = code.missing_blobs(tx, manifest)
        batch: dict[str, bytes] = {}
        size = 0
        for sha256, name in {file.sha256: name for name, file in manifest.files.items()}.items():
            if sha256 in missing:
                batch[sha256] = zlib.compress(self._content(project_name(name), sha256), 1)
                size += len(batch[sha256])
            if size > _BATCH_BYTES:
                with store.write(durable=False) as tx:
                    code.add_blobs(tx, batch)
                batch, size = {}, 0
        with store.write(durable=False) as tx:
            code.add_blobs(tx, batch)
            if not code.add_snapshot(tx, manifest, now):  # `verdag db clean` took some content meanwhile
                raise FolderChanged(self.root)

    def _content(self, name: str, sha256: str) -> bytes:
        with contextlib.suppress(OSError):
            content = self._unsettled.get(sha256) or Path(self.path(name)).read_bytes()
            if hashlib.sha256(content).hexdigest() == sha256:
                return content
        raise FolderChanged(self.path(name))


def is_served(tx: Connection, version: Version) -> bool:
    """Whether its DAG comes from the server's DAG folder. A registered spec has a folder of its own."""
    dag = dags.find_dag(tx, version.spec.dag_id)
    return bool(dag and dag.file)


def copies_in(home: Path) -> Path:
    return home / "versions"


def local_copy(tx: Connection, home: Path, digest: str) -> Path:
    """The snapshot as a folder on this machine."""
    target = folder_for(copies_in(home), digest)
    try:
        os.utime(target)  # marks it as lately used
    except FileNotFoundError:
        unpack(code.get_manifest(tx, digest), partial(code.find_blob, tx), target)
    return target


def drop_old_copies(home: Path, in_use: Collection[str | None]) -> None:
    """Any of them can be unpacked again."""
    copies = [path for path in copies_in(home).glob("*") if not path.name.startswith((WRITE_MARKS, SCRATCH_PREFIX))]
    for path in sorted(copies, key=lambda path: path.stat().st_mtime, reverse=True)[KEPT_COPIES:]:
        if path.name not in in_use:
            shutil.rmtree(path.rename(path.with_name(f"old-{path.name[-64:]}")), ignore_errors=True)
