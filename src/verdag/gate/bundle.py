"""Writes a bundle: a read-only folder with a run's evidence and all that it was derived from.

`evidence.json` names every other file with its hash. `bundle.json` says how, when and from where
the replies under `raw/` were collected.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from verdag import __version__
from verdag.core.model.contract import Contract, contract_hash
from verdag.core.model.errors import Conflict, InvalidInput
from verdag.core.model.observation import Observation
from verdag.core.model.reasons import label
from verdag.gate.redaction import redacted_command, redacted_reply
from verdag.gate.sources.replies import Replies, Reply
from verdag.gate.sources.source import Poll, Reading, Source, observe

FORMAT_VERSION = 1
DERIVATION = 3  # rises when the same replies come to give more evidence
EVIDENCE, RECORD, RAW, LOGS = "evidence.json", "bundle.json", "raw", "logs"
UNAVAILABLE = "unavailable"
_LONGEST_NAME = 200


class KeptReply(Struct, frozen=True):
    name: str
    request: str
    status: int | None


class Origin(Struct, frozen=True):
    kind: str
    address: str


class BundleRecord(Struct, frozen=True, kw_only=True):
    """`bundle.json`. A part that the source could not give is the word `unavailable`."""

    format_version: int
    derivation: int = 1
    dag_id: str
    run_id: str
    collector: str
    collected_at: datetime
    command: list[str]
    source: Origin
    versions: Any
    trigger: Any
    conf: Any
    topology: Any
    source_sha256: str
    contract_sha256: str
    problems: list[str]
    warnings: list[str]
    polls: list[Poll]
    replies: list[KeptReply]
    logs: Any


def free_place(folder: Path, dag_id: str, run_id: str) -> Path:
    """Where the run's bundle belongs, unless it is there already."""
    path = folder / _file_name(f"{dag_id}__{run_id}")
    if os.path.lexists(path):
        raise Conflict(f"{path} exists, and a bundle is never written over.", "Choose another folder with --out.")
    return path


def write_bundle(folder: Path, source: Source, reading: Reading, contract: Contract | None) -> Path:
    """The bundle appears whole or not at all."""
    path = free_place(folder, reading.dag_id, reading.run_id)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".collecting-", dir=folder) as scratch:
            draft = Path(scratch, "bundle")
            _fill(_Files(draft), source, reading, contract)
            free_place(folder, reading.dag_id, reading.run_id)
            draft.rename(path)  # fails if another collector's bundle has got there meanwhile
        for inner in (path / RAW, path / LOGS, path):
            inner.chmod(0o555)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.", "Choose another folder with --out.") from None
    return path


class _Files:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.hashes: dict[str, str] = {}
        for inner in (RAW, LOGS):
            (root / inner).mkdir(parents=True)

    def add(self, name: str, content: bytes) -> None:
        with (self._root / name).open("xb") as file:
            file.write(content)
        (self._root / name).chmod(0o444)
        self.hashes[name] = hashlib.sha256(content).hexdigest()


def _fill(files: _Files, source: Source, reading: Reading, contract: Contract | None) -> None:
    secrets = source.secrets()
    kept = {
        name: Reply(reply.request, reply.status, redacted_reply(reply.body, secrets))
        for name, reply in reading.replies.kept.items()
    }
    for name, reply in kept.items():
        files.add(f"{RAW}/{name}", reply.body)
    # From what is kept and not from what was heard, as anyone who checks the bundle will derive it.
    seen = observe(type(source), Replies(kept=kept.items()), reading.dag_id, reading.run_id)
    record = BundleRecord(
        format_version=FORMAT_VERSION,
        derivation=DERIVATION,
        dag_id=reading.dag_id,
        run_id=reading.run_id,
        collector=f"verdag {__version__}",
        collected_at=datetime.now(UTC),
        command=redacted_command(["verdag", *sys.argv[1:]]),
        source=Origin(source.kind, source.address),
        versions=_marked(asdict(source.versions())),
        trigger=_marked(asdict(seen.trigger)) if seen.trigger else UNAVAILABLE,
        conf=UNAVAILABLE if seen.conf is None else seen.conf,
        topology=_topology(seen),
        source_sha256=seen.evidence.source_sha256 or UNAVAILABLE,
        contract_sha256=contract_hash(contract) if contract else UNAVAILABLE,
        problems=list(seen.problems),
        warnings=list(seen.warnings),
        polls=reading.polls,
        replies=[KeptReply(name, reply.request, reply.status) for name, reply in kept.items()],
        logs=UNAVAILABLE if source.logs(reading) is None else list(_logs(files, source, reading)),
    )
    files.add(RECORD, readable_json(record))
    files.add(EVIDENCE, readable_json({**msgspec.to_builtins(seen.evidence), "files": files.hashes}))


def readable_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def _logs(files: _Files, source: Source, reading: Reading) -> Iterator[dict[str, Any]]:
    for number, log in enumerate(source.logs(reading) or ()):
        # The number keeps apart ids that differ only in case, on file systems that ignore it.
        name = f"{LOGS}/{number:05}-{_file_name(log.task_id)}.{log.map_index}.try{log.try_number}.log"
        if log.text is not None:
            files.add(name, redacted_reply(log.text, source.secrets()))
        file = UNAVAILABLE if log.text is None else name
        yield {"task": label(log.task_id, log.map_index), "try_number": log.try_number, "file": file}


def _topology(seen: Observation) -> Any:
    if seen.topology is None:
        return UNAVAILABLE
    tasks = seen.topology.tasks.values()
    return {
        "rules": {task.task_id: task.trigger_rule for task in tasks},
        "parents": {task.task_id: task.parents for task in tasks},
        "leaves": seen.topology.childless(),
    }


def _marked(values: dict[str, Any]) -> dict[str, Any]:
    return {name: UNAVAILABLE if value is None else value for name, value in values.items()}


def _file_name(text: str) -> str:
    """One step of a path on any system. CI artifact stores refuse the `:` of a run id, for one."""
    name = quote(text, safe="+", errors="surrogateescape")
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 17]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return name
