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
from verdag.settings import Settings

log = logging.getLogger(__name__)


def locate(tx: Connection, settings: Settings, version: Version, *, serving: bool = True) -> Code:
    """Only a server's settings name the DAG folder. A command goes by the folder that the version was read from."""
    if not (digest := version.code.digest):
        return version.code
    is_served = serving and stored_snapshots.is_served(tx, version)
    code = replace(version.code, root=str(settings.dags)) if is_served else version.code
    try:
        copy = stored_snapshots.local_copy(tx, settings.home, digest)
    except VerdagError as error:  # they must not fall back on whatever the folder holds now
        log.error("The tasks of %s will fail. %s", version.spec.dag_id, error)
        return replace(code, copy=str(stored_snapshots.copies_in(settings.home) / digest))
    return replace(code, copy=str(copy)) if is_served or Path(code.root).is_dir() else with_scratch_folder(code, copy)
