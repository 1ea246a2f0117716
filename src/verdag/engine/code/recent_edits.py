"""Makes sure that a run which is started just after an edit gets that edit.

A server needs a moment to notice a change and import the file, and after a restart it has yet to look.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection

from verdag.core.model.errors import VerdagError
from verdag.dagfiles.snapshots import project_name
from verdag.engine.code.bundles.config import served_folder
from verdag.engine.code.stored_snapshots import Folder
from verdag.engine.store import code, dag_files, dags
from verdag.engine.store.database import Store
from verdag.engine.store.queries.health import scheduler_lease

POLL_SECONDS = 0.05
_CLOCK_SLACK = 2.0  # between a file system's clock and ours


def wait_for_edits(store: Store, dag_ids: Iterable[str], *, serving: bool = False) -> None:
    """Returns when the latest versions have the code that is in the folder, or after the time that an import may take.

    Only a server's settings name the folders. A command goes by the one that each DAG was last served from.
    """
    with store.read() as tx:
        found = filter(None, (dags.find_dag(tx, dag_id) for dag_id in set(dag_ids)))
        files = {(dag.file, dag.bundle) for dag in found if dag.file and is_edited(store, tx, dag, serving=serving)}
        if not (files := {(file, bundle) for file, bundle in files if _is_served(tx, bundle)}):
            return
    with store.write(wake=True) as tx:
        for file, bundle in sorted(files):
            dag_files.ask_to_compile(tx, file, bundle)
    deadline = time.monotonic() + store.settings.import_timeout
    while files and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        with store.read() as tx:
            files = {each for each in files if dag_files.is_asked(tx, *each) and _is_served(tx, each[1])}


def is_edited(store: Store, tx: Connection, dag: dags.StoredDag, *, serving: bool) -> bool:
    """Whether a file of its latest version has changed since it was last imported."""
    if not (known := dag.file and dag_files.find_file(tx, dag.file, dag.bundle)):
        return False
    try:
        version = store.version(tx, dag.version_key).code
        if version.bundle_snapshot:  # whoever stores a new commit asks for all its files
            return not known.compiled_from
        stored = code.get_manifest(tx, version.digest or "").files
    except VerdagError:  # whoever goes on to use the version is told
        return False
    root = served_folder(store.settings, dag.bundle) if serving else None
    folder = Folder(root or Path(version.root), store.settings)
    since = known.compiled_at.timestamp() - _CLOCK_SLACK if known.compiled_at else 0
    with suppress(OSError):  # a deploy may put older files in place, by renaming the folder or through a link
        if any(path.lstat().st_ctime > since for path in (folder.root, *filter(Path.is_symlink, folder.root.parents))):
            since = 0
    for name, file in stored.items():
        status = folder.status(project_name(name))
        if status and status.st_ctime > since and folder.file(project_name(name), status) != file:
            return True
    return False


def _is_served(tx: Connection, bundle: str) -> bool:
    """Whether a server is at work, and can read its folder."""
    until = scheduler_lease(tx)[1]
    is_at_work = bool(until and until > datetime.now(UTC))
    return is_at_work and not dag_files.has_import_error(tx, dag_files.WHOLE_FOLDER, bundle)
