"""The project at one moment: what must be imported again, and what must only be published again."""

import hashlib
import os
import site
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PurePosixPath

import msgspec

from verdag import __version__
from verdag.airflow_config import airflow_config_file
from verdag.core.model import contract
from verdag.core.model.compiled import ALL_VARIABLES, CompiledFile
from verdag.dagfiles import discovery, project
from verdag.dagfiles.snapshots import Manifest, stored_name
from verdag.engine.code.project_scan import Scan, Scanner
from verdag.engine.code.served_folder import ServedFolder
from verdag.engine.code.stored_snapshots import FolderChanged
from verdag.engine.code.version_inputs import VersionInputs
from verdag.engine.store.dag_files import KnownFile
from verdag.extractor.records import LOCAL_SETTINGS


def surroundings(scan: Scan) -> str:
    """A hash of what decides every import: the installed packages, Airflow's settings, and which plugins there are."""
    packages = [path.name for folder in site.getsitepackages() for path in Path(folder).glob("*.dist-info")]
    settings = [item for item in os.environ.items() if item[0].startswith("AIRFLOW")]
    config = airflow_config_file()
    configured = config.read_bytes() if config and config.is_file() else None
    plugins = ("/plugins/", f"/{Path(scan.layout.plugins or 'plugins').name}/", f"/{LOCAL_SETTINGS}.py")
    loaded = [name for name in scan.files if name.endswith(".py") and any(each in f"/{name}" for each in plugins)]
    return _hash(ascii([__version__, sorted(packages), sorted(settings), configured, scan.layout, sorted(loaded)]))


class SyncPlan:
    def __init__(self, scanner: Scanner, scan: Scan, served: ServedFolder) -> None:
        self.scan = scan
        self._served = served
        self._scanner = scanner
        self.dag_files = dict.fromkeys(name for name in discovery.dag_files(scanner.folder.root) if name in scan.files)
        self.surroundings = surroundings(scan)
        self._reach = VersionInputs(scanner, scan, self.dag_files)
        self._names = _hash(sorted(filter(project.is_source, scan.files)))
        # Files that have been published from this plan, or found to be. If another server with another
        # folder changes one afterwards, the two do not take turns at changing it back.
        self.settled: set[str] = set()

    def describe(self, compiled: CompiledFile, compiled_at: datetime) -> KnownFile:
        """The file as it is remembered once it has been published."""
        known = KnownFile(
            file=compiled.file,
            inputs=tuple(sorted(name for name, sha256 in compiled.inputs.items() if self._is_input(name, sha256))),
            variables=compiled.variables,
            dag_ids=tuple(spec.dag_id for spec in compiled.specs),
            reads_outside=compiled.unrepeatable is not None,
            failed=bool(compiled.problems),
            compiled_at=compiled_at,
            compiled_from="",
            published_from=None,
            bundle=self._served.name,
        )
        return msgspec.structs.replace(
            known, compiled_from=self._compiled_from(known), published_from=self._published_from(known)
        )

    def _is_input(self, name: str, sha256: str) -> bool:
        """A spec is never published with other modules than it came from. Another file in change counts as data."""
        if not sha256 or not self._scanner.belongs(self.scan, name):
            return False
        self._scanner.add(self.scan, name, is_input=True)
        file = self.scan.files.get(name)
        if not file and name.endswith(".zip"):  # it is data
            return name in self.scan.listed
        if project.suffix_of(name) in project.MODULES and not (file and file.sha256 == sha256):
            raise FolderChanged(self._scanner.folder.path(name))
        return not file or file.sha256 == sha256

    def is_compiled(self, known: KnownFile) -> bool:
        if known.file in self.settled:
            return bool(known.compiled_from)
        return known.compiled_from == self._compiled_from(known)

    def is_published(self, known: KnownFile) -> bool:
        """Ask only of a file that is compiled."""
        if known.file not in self.settled and known.published_from == self._published_from(known):
            self.settled.add(known.file)
        return known.file in self.settled and known.published_from is not None

    def manifest(self, known: KnownFile) -> Manifest:
        """The code of the file's versions."""
        names = self._reach.of([known.file, *known.inputs])
        return Manifest({stored_name(name): self.scan.files[name] for name in names})

    def _compiled_from(self, known: KnownFile) -> str:
        """An import may have looked for a module that was not there, and one that failed for any file."""
        variables = known.variables or ()
        values = [(name, os.environ.get(name)) for name in (os.environ if ALL_VARIABLES in variables else variables)]
        modules = sorted(name for name in self._reach.of(known.inputs) if name.endswith(".py"))
        read = self._contents(known.inputs), ascii(sorted(values)), modules
        # Each commit is imported in a folder of its own, whose path a spec may hold.
        return _hash([self.surroundings, read, known.failed and self._names, *filter(None, [self._served.bundle])])

    def _published_from(self, known: KnownFile) -> str:
        contracts = (str(PurePosixPath(known.file).with_name(dag_id + contract.SUFFIX)) for dag_id in known.dag_ids)
        return _hash([self.manifest(known).digest(), self._contents(contracts)])

    def _contents(self, names: Iterable[str]) -> object:
        return [(name, self.scan.files.get(name)) for name in sorted(names)]


def _hash(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()
