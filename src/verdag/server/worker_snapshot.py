"""Stores the project as it is now, for workers that cannot see its folder."""

from collections.abc import Collection
from datetime import datetime

from verdag.model.errors import LimitExceeded
from verdag.server.project_scan import Scan, Scanner
from verdag.server.reach import needed_by_workers
from verdag.snapshots import Manifest, stored_name
from verdag.store import code
from verdag.store.database import Store


class WorkerSnapshot:
    def __init__(self, store: Store, scanner: Scanner) -> None:
        self._store, self._scanner = store, scanner
        self._is_needed = store.settings.executor != "local"
        self._stored: Manifest | None = None
        self._names: set[str] = set()

    def lacks(self, inputs: Collection[str]) -> bool:
        return self._is_needed and not self._names.issuperset(inputs)

    def update(self, scan: Scan, inputs: Collection[str], now: datetime) -> str | None:
        """If there is too much, it stores the code alone, and gives the message that says so."""
        if not self._is_needed:
            return None
        folder, trouble = self._scanner.folder, None
        self._names = {*needed_by_workers(self._scanner, scan), *inputs}
        found = {name: status for name in self._names if (status := folder.status(name))}
        try:
            folder.check_size(
                {name: status.st_size for name, status in found.items()}, "What workers need of the project"
            )
        except LimitExceeded as error:
            trouble = f"{error} Until then, workers get only each DAG's own code."
            found = {}
        manifest = Manifest(
            {stored_name(name): file for name, each in found.items() if (file := folder.file(name, each))}
        )
        if manifest != self._stored:
            folder.save(self._store, manifest, now)
            with self._store.write() as tx:
                code.set_project(tx, manifest.digest())
            self._stored = manifest
        return trouble
