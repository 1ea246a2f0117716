"""Stores the project as it is now, for workers that cannot see its folder.

Of a bundle that is fetched it stores only what lies outside, such as the server's plugins: a run has its own commit.
"""

from collections import deque
from collections.abc import Collection
from datetime import datetime, timedelta

from verdag.core.model.errors import LimitExceeded
from verdag.core.model.limits import MIB
from verdag.dagfiles.snapshots import Manifest, stored_name
from verdag.engine.code.bundles import checkouts
from verdag.engine.code.project_scan import Scan, Scanner
from verdag.engine.code.served_folder import ServedFolder
from verdag.engine.code.version_inputs import needed_by_workers
from verdag.engine.store import code
from verdag.engine.store.database import Store

BYTES_A_SECOND = 1 * MIB  # at which data that keeps changing is stored again
FETCH_TIME = timedelta(minutes=1)  # for which a snapshot outlives its replacement
PRUNE_BYTES = 8 * MIB  # pruning reads every manifest, so it waits until there is this much to gain


class WorkerSnapshot:
    def __init__(self, store: Store, scanner: Scanner, served: ServedFolder) -> None:
        self._store, self._scanner, self._served = store, scanner, served
        self.is_needed = store.settings.executor != "local"
        self._stored: Manifest | None = None
        self._names: set[str] = set()
        self._code: object = None
        self._trouble: str | None = None
        self._rests_until: datetime | None = None
        self._replaced: deque[tuple[datetime, str, int]] = deque()  # when, the digest, and the bytes that it frees

    def lacks(self, inputs: Collection[str]) -> bool:
        return self.is_needed and not self._names.issuperset(inputs)

    def update(self, scan: Scan, inputs: Collection[str], now: datetime) -> str | None:
        """If there is too much, it stores nothing, and gives the message that says so."""
        if not self.is_needed:
            return None
        self._prune(now)
        names = {*needed_by_workers(self._scanner, scan), *inputs}
        if (names, scan.files) == (self._names, self._code) and self._rests_until and now < self._rests_until:
            return self._trouble
        folder, self._trouble = self._scanner.folder, None
        outside = (name for name in names if not checkouts.holds(self._served.bundle, name))
        found = {name: status for name in outside if (status := folder.status(name))}
        try:
            folder.check_size({name: each.st_size for name, each in found.items()}, "What workers need of the project")
        except LimitExceeded as error:
            found, self._trouble = {}, f"{error} Until then, workers get only each DAG's own code."
        files = {stored_name(name): file for name, each in found.items() if (file := folder.file(name, each))}
        if (manifest := Manifest(files)) != self._stored:
            self._replace(manifest, now)
        self._names, self._code = names, dict(scan.files)
        return self._trouble

    def _replace(self, manifest: Manifest, now: datetime) -> None:
        self._scanner.folder.save(self._store, manifest, now)
        with self._store.write() as tx:
            code.set_project(tx, manifest.digest(), self._served.name)
        if old := self._stored:
            size = sum(file.size for file in set(old.files.values()) - set(manifest.files.values()))
            self._replaced.append((now, old.digest(), size + len(old.encoded())))
            self._rests_until = now + timedelta(seconds=size // BYTES_A_SECOND)
        self._stored = manifest

    def _prune(self, now: datetime) -> None:
        old = [each for each in self._replaced if now - each[0] > FETCH_TIME]
        if sum(size for _, _, size in old) >= PRUNE_BYTES:
            recent = {digest for when, digest, _ in self._replaced if now - when <= FETCH_TIME}
            with self._store.write() as tx:
                code.prune_code(tx, now, also={digest for _, digest, _ in old} - recent)
            for _ in old:
                self._replaced.popleft()
