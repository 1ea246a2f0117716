"""Stores the files that a fetch brought, and unpacks them again on any server.

A version is unpacked twice. DAG files are imported in one folder and tasks work in the other, so nothing that a task
writes is taken for a part of the commit.
"""

import os
import posixpath
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from verdag.core.model.dag_bundles import BundleVersion, Fetched
from verdag.core.model.errors import InvalidInput, LimitExceeded
from verdag.dagfiles.snapshots import Manifest, folder_for, project_name, stored_name, unpack
from verdag.engine.code.stored_snapshots import Folder
from verdag.engine.store import code
from verdag.engine.store.database import Store
from verdag.settings import Settings

UNUSED_SECONDS = 60 * 60  # after which a checkout that nothing needs is deleted


class Use(StrEnum):
    IMPORTS = "imports"
    TASKS = "tasks"


def folder_of_bundle(home: Path, name: str) -> Path:
    return home / "bundles" / name


def root_of(home: Path, bundle: BundleVersion, use: Use) -> Path:
    """The folder of its DAGs. Both uses are equally deep, since files outside it are named by their path from there."""
    return _top_of(home, bundle, use) / bundle.subdir


def check_out(tx: Connection, home: Path, bundle: BundleVersion, use: Use) -> Path:
    """Unpacks it if it is not there, and gives `root_of`."""
    top = _top_of(home, bundle, use)
    try:
        os.utime(top)  # marks it as lately used
    except FileNotFoundError:
        stored = code.get_manifest(tx, top.name).files
        files = {_from_top(bundle, project_name(name)): file for name, file in stored.items()}
        unpack(Manifest(files), partial(code.find_blob, tx), top, writable=True).chmod(0o755)
    (top / bundle.subdir).mkdir(parents=True, exist_ok=True)
    return top / bundle.subdir


def holds(bundle: BundleVersion | None, name: str) -> bool:
    """Whether a file, named from the folder of the DAGs, lies in the bundle's own snapshot."""
    return bool(bundle and bundle.snapshot and not _from_top(bundle, name).startswith("../"))


def read_files(settings: Settings, fetched: Fetched) -> tuple[Folder, Manifest]:
    """A link counts as what it leads to, and is left out if that lies outside the bundle."""
    top = Path(fetched.top).resolve()
    whole, dags = Folder(top, settings), Folder(top / fetched.subdir, settings)

    def is_inside(name: str) -> bool:
        return Path(os.path.realpath(top / name)).is_relative_to(top)

    paths = filter(is_inside, whole.walk("", lambda folder, _: is_inside(folder)))
    found = {os.path.relpath(top / path, dags.root): status for path in paths if (status := whole.status(path))}
    try:
        dags.check_size({name: status.st_size for name, status in found.items()}, "It")
    except LimitExceeded as error:
        remedy = f"{error.remedy} For a git repository, `sparse_dirs` fetches only some folders."
        raise LimitExceeded(error.message, remedy) from None
    files = {stored_name(name): file for name, status in found.items() if (file := dags.file(name, status))}
    for name, cause in (whole.unreadable | dags.unreadable).items():
        raise InvalidInput(f"Cannot read {name}: {cause}.", "Let the server's user read all of the bundle.")
    return dags, Manifest(files)


def store_files(store: Store, name: str, fetched: Fetched, now: datetime) -> BundleVersion:
    folder, manifest = read_files(store.settings, fetched)
    folder.save(store, manifest, now)
    return BundleVersion(name, fetched.version, fetched.url, manifest.digest(), fetched.subdir)


def drop_unused(home: Path, in_use: Collection[str | None]) -> None:
    """Any of them can be unpacked again."""
    for path in (path for use in Use for path in home.glob(f"bundles/*/{use}/*") if path.name not in in_use):
        with suppress(OSError):  # another server with this home is at it too
            if path.stat().st_mtime < time.time() - UNUSED_SECONDS:
                shutil.rmtree(path.rename(path.with_name(f"old-{path.name[-64:]}")), ignore_errors=True)


def _top_of(home: Path, bundle: BundleVersion, use: Use) -> Path:
    return folder_for(folder_of_bundle(home, bundle.name) / use, bundle.snapshot or "")


def _from_top(bundle: BundleVersion, name: str) -> str:
    return posixpath.normpath(posixpath.join(bundle.subdir, name))
