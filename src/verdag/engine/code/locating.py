"""Says where a stored version's code is on this machine."""

import logging
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.core.model.errors import VerdagError
from verdag.core.model.runs import Code
from verdag.core.model.versions import Version
from verdag.dagfiles.snapshots import with_scratch_folder
from verdag.engine.code import stored_snapshots
from verdag.engine.code.bundles import checkouts
from verdag.engine.code.bundles.checkouts import Use
from verdag.engine.code.bundles.config import served_folder
from verdag.engine.store.code import project_digest
from verdag.settings import Settings

log = logging.getLogger(__name__)


def locate(tx: Connection, settings: Settings, version: Version, *, serving: bool = True) -> Code:
    """Only a server's settings name the DAG folder. A command goes by the folder that the version was read from."""
    if not (digest := version.code.digest):
        return version.code
    root = served_root(tx, settings, version) if serving else None
    code = replace(version.code, root=str(root)) if root else version.code
    try:
        if code.bundle and code.bundle.snapshot:
            code = replace(code, root=str(checkouts.check_out(tx, settings.home, code.bundle, Use.TASKS)))
        copy = stored_snapshots.local_copy(tx, settings.home, digest)
    except VerdagError as error:  # they must not fall back on whatever the folder holds now
        log.error("The tasks of %s will fail. %s", version.spec.dag_id, error)
        return replace(code, copy=str(stored_snapshots.copies_in(settings.home) / digest))
    return replace(code, copy=str(copy)) if root or Path(code.root).is_dir() else with_scratch_folder(code, copy)


def served_root(tx: Connection, settings: Settings, version: Version) -> Path | None:
    """The folder in which a server's tasks work. None for a registered spec, and for a folder that it has given up."""
    if (bundle := version.code.bundle) and bundle.snapshot:
        return checkouts.root_of(settings.home, bundle, Use.TASKS)
    return served_folder(settings, version.code.bundle_name) if stored_snapshots.is_served(tx, version) else None


def project_for_workers(tx: Connection, code: Code) -> str | None:
    """The files around a served version's code: its commit, and the rest of the project as it is now."""
    parts = project_digest(tx, code.bundle_name), code.bundle_snapshot
    return "+".join(filter(None, parts)) or None
