"""Stores what one file compiled to: its DAGs' versions, or its import error."""

import logging
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection

from verdag.control.registration import register
from verdag.model.compiled import CompiledFile, Problem
from verdag.model.contract import contract_beside
from verdag.model.documents import read_source
from verdag.model.errors import Conflict, InvalidInput, Unsupported
from verdag.model.runs import Code
from verdag.server.survey import Survey
from verdag.store import dag_files, dags, dialects
from verdag.store.dag_files import KnownFile

log = logging.getLogger(__name__)


def publish(
    tx: Connection, root: Path, survey: Survey, known: KnownFile, compiled: CompiledFile, now: datetime
) -> bool:
    """Whether the file gave up a DAG id, which another file may be waiting for. `root` is the served folder."""
    file = compiled.file
    dialects.take_turn(tx, "publishing")
    errors = list(map(_described, compiled.problems))
    source, identity = read_source(survey.copy / file), survey.code_identity(known)
    given = []
    for spec in compiled.specs:
        try:
            registered = register(
                tx,
                spec,
                Code(str(root), file, survey.digest),
                now,
                file=file,
                source=source,
                contract=contract_beside(survey.copy / file, spec.dag_id),
                code_identity=identity,
                parse_seconds=compiled.import_seconds,
            )
        except (Conflict, InvalidInput, Unsupported) as error:
            errors.append(f"{file}: {error}")
            if isinstance(error, Conflict):
                known = replace(known, published_from=None)
            continue
        given.append(spec.dag_id)
        if registered.is_new:
            log.info("%s has a new version, from %s.%s", spec.dag_id, file, " It is paused." * registered.is_paused)
            for warning in (each for each in compiled.warnings if each.dag_id in (None, spec.dag_id)):
                log.warning("%s: %s %s", warning.place, warning.message, warning.remedy)
    message = "\n\n".join(errors).replace(str(survey.copy), str(root)).replace("\0", "")
    if dag_files.set_import_error(tx, file, message or None, now) and message:
        log.error("Import error in %s:\n%s", file, message)
    dag_files.put_file(tx, known, compiled)
    return _retire(tx, file, given)


def withdraw(tx: Connection, file: str) -> None:
    """For a file that is gone. Its DAGs keep their history, and their runs go on."""
    dialects.take_turn(tx, "publishing")
    dag_files.forget_file(tx, file)
    _retire(tx, file, [])


def _retire(tx: Connection, file: str, keep: list[str]) -> bool:
    gone = dags.mark_stale(tx, file, keep)
    for dag_id in gone:
        log.warning("%s gets no new runs: %s no longer gives it.", dag_id, file)
    return bool(gone)


def _described(problem: Problem) -> str:
    return "\n".join(filter(None, [problem.traceback, f"{problem.place}: {problem.message}", problem.remedy]))
