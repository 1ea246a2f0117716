"""Takes snapshots of a DAG folder, and brings stored ones back to this machine."""

import contextlib
import hashlib
import itertools
import os
import re
import shutil
import stat
import time
import zlib
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from verdag.model.errors import Conflict, InvalidInput, LimitExceeded
from verdag.model.limits import CODE_FILES, MIB
from verdag.settings import Settings
from verdag.snapshots import File, Manifest, folder_for, unpack
from verdag.store import code
from verdag.store.database import Store

KEPT_COPIES = 16  # unpacked, beside those that runs are using
_BATCH_BYTES = 8 * MIB  # for each transaction, so that a large folder does not hold the scheduler up
_NEIGHBOURS = 1_000
_COPY = re.compile(r"(old-)?([0-9a-f]{64}|partial-\w+)")
_SETTLED_NS = 2 * 10**9  # a file that is younger may change again and keep its timestamps
# What tools and editors leave behind. Names that begin with ".." are the workings of a Kubernetes volume.
LITTER = re.compile(
    r"\.(git|hg|svn|idea|vscode|tox|DS_Store|ipynb_checkpoints|(mypy|pytest|ruff)_cache)|__pycache__"
    r"|\.\..+|\.#.*|#.*#|.*~|\..*\.sw[a-p]|.*\.(pyc|log)"
)


class FolderChanged(Conflict):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} changed while it was being read.", "Try again.")


class Folder:
    """Remembers the hash of each file for as long as its timestamps stay the same."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self._settings = settings
        self._hashes: dict[str, tuple[tuple[int, ...], File]] = {}
        self._unsettled: dict[str, bytes] = {}  # kept for `save`, so that a file in constant change cannot stop it
        self.unreadable: dict[str, str] = {}  # what the last scan had to leave out, and why

    def scan(self, only: str | None = None) -> Manifest:
        """Every file, whatever `.airflowignore` says, or `only` one. Links are followed."""
        found: dict[str, os.stat_result] = {}
        size, limit = 0, self._settings.max_code_bytes
        self._unsettled, self.unreadable = {}, {}
        for name, status in [(only, (self.root / only).stat())] if only else self._walk(self.root, "", frozenset()):
            found[name] = status
            if (size := size + status.st_size) > limit or len(found) > CODE_FILES:
                largest = max(found, key=lambda name: found[name].st_size)
                raise LimitExceeded(
                    f"{self.root} holds over {f'{limit:,} bytes' if size > limit else f'{CODE_FILES:,} files'}, "
                    "and each version of a DAG keeps a copy of its folder.",
                    f"Move data such as {largest} out of it{', or raise VERDAG_MAX_CODE_BYTES' * (size > limit)}.",
                )
        self._hashes = {name: known for name, known in self._hashes.items() if name in found}
        return Manifest({name: file for name, status in found.items() if (file := self._file(name, status))})

    def save(self, store: Store, manifest: Manifest, now: datetime) -> None:
        """Stores the last scan: only the content that the database lacks."""
        try:
            self._save(store, manifest, now)
        finally:
            self._unsettled = {}

    def _save(self, store: Store, manifest: Manifest, now: datetime) -> None:
        with store.write() as tx:
            if code.renew_snapshot(tx, manifest.digest(), now):
                return
            missing = code.missing_blobs(tx, manifest)
        batch: dict[str, bytes] = {}
        size = 0
        for sha256, name in {file.sha256: name for name, file in manifest.files.items()}.items():
            if sha256 in missing:
                batch[sha256] = zlib.compress(self._content(name, sha256), 1)
                size += len(batch[sha256])
            if size > _BATCH_BYTES:
                with store.write() as tx:
                    code.add_blobs(tx, batch)
                batch, size = {}, 0
        with store.write() as tx:
            code.add_blobs(tx, batch)
            if not code.add_snapshot(tx, manifest, now):  # `verdag db clean` took some content meanwhile
                raise FolderChanged(self.root)

    def _content(self, name: str, sha256: str) -> bytes:
        with contextlib.suppress(OSError):
            content = self._unsettled.get(name) or (self.root / name).read_bytes()
            if hashlib.sha256(content).hexdigest() == sha256:
                return content
        raise FolderChanged(self.root / name)

    def _file(self, name: str, status: os.stat_result) -> File | None:
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if (known := self._hashes.get(name)) and known[0] == stamp:
            return known[1]
        settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        try:
            content = (self.root / name).read_bytes()
        except OSError as error:
            self.unreadable[name] = str(error.strerror)
            return None
        file = File(hashlib.sha256(content).hexdigest(), len(content), bool(status.st_mode & stat.S_IXUSR))
        if settled:
            self._hashes[name] = stamp, file
        else:
            self._unsettled[name] = content
        return file

    def _walk(self, folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[tuple[str, os.stat_result]]:
        real = folder.resolve()
        if real in above or (prefix and real == self._settings.home.resolve()):
            return
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing if entry.name.isprintable()}
        except OSError as error:
            if not prefix:
                raise InvalidInput(f"Cannot read the folder {folder}: {error.strerror}.", "Check the path.") from None
            self.unreadable[prefix] = str(error.strerror)
            return
        if prefix and "pyvenv.cfg" in entries:
            return
        for name, entry in entries.items():
            try:
                status = entry.stat()
            except OSError:  # gone already, or a link to nothing
                continue
            if LITTER.fullmatch(name):
                continue
            if stat.S_ISDIR(status.st_mode):
                yield from self._walk(folder / name, f"{prefix}{name}/", above | {real})
            elif stat.S_ISREG(status.st_mode):
                yield prefix + name, status


def local_copy(tx: Connection, home: Path, digest: str) -> Path:
    """The snapshot as a folder on this machine."""
    target = folder_for(home / "code", digest)
    try:
        os.utime(target)  # marks it as lately used
    except FileNotFoundError:
        unpack(code.get_manifest(tx, digest), partial(code.find_blob, tx), target)
    return target


def drop_old_copies(home: Path, in_use: Collection[str | None]) -> None:
    """Any of them can be unpacked again."""
    copies = [path for path in (home / "code").iterdir() if not path.is_symlink() and _COPY.fullmatch(path.name)]
    for path in sorted(copies, key=lambda path: path.stat().st_mtime, reverse=True)[KEPT_COPIES:]:
        if path.name not in in_use:
            shutil.rmtree(path.rename(path.with_name(f"old-{path.name[-64:]}")), ignore_errors=True)


def link_neighbours(home: Path, root: Path) -> None:
    """Links what lies beside the DAG folder to beside its copies, for paths such as `../include` from a DAG file."""
    with contextlib.suppress(OSError):  # a convenience, which an unreadable parent must not turn into an error
        beside = itertools.islice(root.parent.iterdir(), _NEIGHBOURS)
        wanted = {path.name: path for path in beside if not home.absolute().is_relative_to(path)}
        for link in (home / "code").iterdir():
            if link.is_symlink() and link.readlink() != wanted.get(link.name):
                link.unlink()
        for name, path in wanted.items():
            if not os.path.lexists(link := home / "code" / name) and not _COPY.fullmatch(name):
                link.symlink_to(path)
