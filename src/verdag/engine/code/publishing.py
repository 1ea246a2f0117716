"""Stores what one file compiled to: its DAGs' versions, or its import error."""

import logging
from datetime import datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.core.model.compiled import CompiledFile, Problem
from verdag.core.model.contract import contract_beside
from verdag.core.model.documents import read_source
from verdag.core.model.errors import Conflict, InvalidInput, LimitExceeded, Unsupported
from verdag.core.model.runs import Code
from verdag.core.model.spec import DagSpec
from verdag.dagfiles.snapshots import Manifest, project_name
from verdag.engine.code.registration import register
from verdag.engine.code.stored_snapshots import Folder
from verdag.engine.store import dag_files, dags, dialects, versions
from verdag.engine.store.dag_files import KnownFile
from verdag.engine.store.database import Store

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, store: Store, folder: Folder) -> None:
        self._store, self._folder = store, folder
        # For each DAG, the version that the last change without an edit made, and whether the last import made it.
        self._provisional: dict[str, tuple[int, bool]] = {}

    def publish(
        self, manifest: Manifest, known: KnownFile, compiled: CompiledFile, now: datetime, *, same_code: bool
    ) -> bool:
        """Whether the file gave up a DAG id, which another file may be waiting for."""
        file, specs = compiled.file, compiled.specs
        errors = list(map(_described, compiled.problems))
        try:
            sizes = {project_name(name): each.size for name, each in manifest.files.items()}
            self._folder.check_size(sizes, "Its code")
            if specs:
                self._folder.save(self._store, manifest, now)
        except LimitExceeded as error:
            errors, specs = [*errors, f"{file}: {error}"], ()
        code = Code(str(self._folder.root), file, manifest.digest())
        given = []
        with self._store.write(wake=True) as tx:
            dialects.advisory_lock(tx, "publishing")
            for spec in specs:
                try:
                    self._register(tx, spec, code, compiled, now, same_code=same_code)
                    given.append(spec.dag_id)
                except (Conflict, InvalidInput, Unsupported) as error:
                    errors.append(f"{file}: {error}")
                    if isinstance(error, Conflict):
                        known = replace(known, published_from=None)
            message = "\n\n".join(errors).replace("\0", "")
            if dag_files.set_import_error(tx, file, message or None, now) and message:
                log.error("Import error in %s:\n%s", file, message)
            if same_code and dag_files.is_asked(tx, file):  # since this import began
                known = replace(known, compiled_from="")
            dag_files.put_file(tx, known, compiled)
            return _retire(tx, file, given)

    def _register(
        self, tx: Connection, spec: DagSpec, code: Code, compiled: CompiledFile, now: datetime, *, same_code: bool
    ) -> None:
        """A graph that keeps changing by itself leaves behind only the versions that runs have used."""
        path = self._folder.root / code.file
        registered = register(
            tx,
            spec,
            code,
            now,
            file=code.file,
            source=read_source(path),
            contract=contract_beside(path, spec.dag_id),
            code_identity=code.digest,
            parse_seconds=compiled.import_seconds,
        )
        earlier, keeps_changing = self._provisional.get(spec.dag_id, (None, False))
        if same_code and registered.is_new:
            self._provisional[spec.dag_id] = registered.version_key, True
            if earlier:
                versions.drop_if_unused(tx, earlier, number_goes_to=registered.version_key if keeps_changing else None)
        elif earlier:
            self._provisional[spec.dag_id] = earlier, False
        if registered.is_new and not (same_code and keeps_changing):
            log.info(
                "%s has a new version, from %s.%s", spec.dag_id, code.file, " It is paused." * registered.is_paused
            )
            for warning in (each for each in compiled.warnings if each.dag_id in (None, spec.dag_id)):
                log.warning("%s: %s %s", warning.place, warning.message, warning.remedy)


def withdraw(tx: Connection, file: str) -> None:
    """For a file that is gone. Its DAGs keep their history, and their runs go on."""
    dialects.advisory_lock(tx, "publishing")
    dag_files.forget_file(tx, file)
    _retire(tx, file, [])


def _retire(tx: Connection, file: str, keep: list[str]) -> bool:
    gone = dags.mark_stale(tx, file, keep)
    for dag_id in gone:
        log.warning("%s gets no new runs: %s no longer gives it.", dag_id, file)
    return bool(gone)


def _described(problem: Problem) -> str:
    return "\n".join(filter(None, [problem.traceback, f"{problem.place}: {problem.message}", problem.remedy]))
