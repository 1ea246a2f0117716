"""The DAG folder at one moment: what must be imported again, and what must only be published again."""

import hashlib
import os
import site
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import msgspec

from verdag import __version__
from verdag.discovery import dag_files
from verdag.model import contract
from verdag.model.compiled import CompiledFile
from verdag.model.runs import Code
from verdag.server.reach import Reach
from verdag.snapshots import Manifest
from verdag.store.dag_files import KnownFile


def surroundings() -> str:
    """A hash of what else decides an import's result: the installed packages, and Airflow's settings."""
    packages = [path.name for folder in site.getsitepackages() for path in Path(folder).glob("*.dist-info")]
    settings = [item for item in os.environ.items() if item[0].startswith("AIRFLOW")]
    return _hash(ascii([__version__, sorted(packages), sorted(settings)]))


class Survey:
    """Everything is read from `copy`, the unpacked snapshot, which no edit can change halfway."""

    def __init__(self, manifest: Manifest, copy: Path) -> None:
        self.manifest = manifest
        self.digest = manifest.digest()
        self.copy = copy
        self.dag_files = dict.fromkeys(file for file in dag_files(copy) if file in manifest.files)
        self.surroundings = surroundings()
        self._reach = Reach(copy, manifest, self.dag_files)
        self._names = _hash(sorted(manifest.files))
        # Files that have been published from this survey, or found to be. If another server with another
        # folder changes one afterwards, the two do not take turns at changing it back.
        self.settled: set[str] = set()

    def code(self, file: str) -> Code:
        return Code(str(self.copy), file, self.digest)

    def describe(self, compiled: CompiledFile) -> KnownFile:
        """The file as it is remembered once this snapshot's has been published."""
        known = KnownFile(
            file=compiled.file,
            inputs=tuple(sorted({compiled.file, *compiled.inputs})),
            dag_ids=tuple(spec.dag_id for spec in compiled.specs),
            # An import that never came to its end, as on a busy machine, is tried again too.
            reads_outside=compiled.reads_outside or bool(compiled.problems and not compiled.import_seconds),
            failed=bool(compiled.problems),
            compiled_from="",
            published_from=None,
        )
        return msgspec.structs.replace(
            known, compiled_from=self._compiled_from(known), published_from=self._published_from(known)
        )

    def is_compiled(self, known: KnownFile) -> bool:
        if known.file in self.settled:
            return bool(known.compiled_from)
        return known.compiled_from == self._compiled_from(known)

    def is_published(self, known: KnownFile) -> bool:
        """Ask only of a file that is compiled."""
        if known.file not in self.settled and known.published_from == self._published_from(known):
            self.settled.add(known.file)
        return known.file in self.settled and known.published_from is not None

    def _compiled_from(self, known: KnownFile) -> str:
        """An import that failed may have wanted a file that was not there."""
        read = self._contents(known.inputs), self._reach.variables(known.inputs)
        return _hash([self.surroundings, read, known.failed and self._names])

    def _published_from(self, known: KnownFile) -> str:
        contracts = (str(PurePosixPath(known.file).with_name(dag_id + contract.SUFFIX)) for dag_id in known.dag_ids)
        return _hash([self.code_identity(known), self._contents(contracts)])

    def code_identity(self, known: KnownFile) -> str:
        return _hash(self._contents(self._reach.of(known.inputs)))

    def _contents(self, names: Iterable[str]) -> object:
        return [(name, self.manifest.files.get(name)) for name in sorted(names)]


def _hash(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()
