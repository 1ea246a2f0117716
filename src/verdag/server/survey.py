"""The DAG folder at one moment: what must be imported again, and what must only be published again."""

import hashlib
import os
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

# Beside the files, these decide what an import gives.
_SURROUNDINGS = [__version__, sorted(item for item in os.environ.items() if item[0].startswith("AIRFLOW"))]


class Survey:
    """Everything is read from `copy`, the unpacked snapshot, which no edit can change halfway."""

    def __init__(self, manifest: Manifest, copy: Path) -> None:
        self.manifest = manifest
        self.digest = manifest.digest()
        self.copy = copy
        self.dag_files = dict.fromkeys(dag_files(copy))
        self._reach = Reach(copy, manifest, self.dag_files)
        self._names = _hash(sorted(manifest.files))

    def code(self, file: str) -> Code:
        return Code(str(self.copy), file, self.digest)

    def describe(self, compiled: CompiledFile) -> KnownFile:
        """The file as it is remembered once this snapshot's has been published."""
        known = KnownFile(
            file=compiled.file,
            inputs=tuple(sorted({compiled.file, *compiled.inputs})),
            dag_ids=tuple(spec.dag_id for spec in compiled.specs),
            reads_outside=compiled.reads_outside,
            failed=bool(compiled.problems),
            compiled_from="",
            published_from=None,
        )
        return msgspec.structs.replace(
            known, compiled_from=self.compiled_from(known), published_from=self.published_from(known)
        )

    def compiled_from(self, known: KnownFile) -> str:
        """An import that failed may have wanted a file that was not there."""
        return _hash([_SURROUNDINGS, self._contents(known.inputs), known.failed and self._names])

    def published_from(self, known: KnownFile) -> str:
        contracts = (str(PurePosixPath(known.file).with_name(dag_id + contract.SUFFIX)) for dag_id in known.dag_ids)
        return _hash([self.code_identity(known), self._contents(contracts)])

    def code_identity(self, known: KnownFile) -> str:
        return _hash(self._contents(self._reach.of(known.inputs)))

    def _contents(self, names: Iterable[str]) -> object:
        return [(name, self.manifest.files.get(name)) for name in sorted(names)]


def _hash(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()
