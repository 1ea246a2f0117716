"""Evidence on disk: a bundle, which is checked and derived again, or a bare file, which cannot be."""

import hashlib
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from verdag.core.model import documents, limits
from verdag.core.model.errors import InvalidInput, VerdagError
from verdag.core.model.evidence import Evidence, TaskEvidence, parse_evidence
from verdag.core.model.observation import Observation
from verdag.core.model.reasons import listing
from verdag.gate.bundle import EVIDENCE, FORMAT_VERSION, LOGS, RAW, RECORD, BundleRecord
from verdag.gate.sources.airflow_cli import CliSource
from verdag.gate.sources.replies import Replies, Reply, Unreadable
from verdag.gate.sources.rest import RestSource
from verdag.gate.sources.source import Source, observe
from verdag.gate.sources.verdag_rows import RowsSource

_BARE = "The evidence is a bare file: nothing shows where it came from, or that it was not edited."
_OWN_FILE = re.compile(rf"{re.escape(RECORD)}|({RAW}|{LOGS})/[\w%+~-][\w%+.~-]*")
_COLLECT_AGAIN = "Collect the run again."
_WITH_ANSWERS = 3  # the first derivation that has them, and commits


class FileSource(Source):
    """A bare file. A bundle can keep one, and that gives it no provenance."""

    kind = "file"

    def __init__(self, path: Path) -> None:
        self._path = path
        self.address = str(path)

    @staticmethod
    def run_state(replies: Replies, dag_id: str, run_id: str) -> str | None:
        return FileSource.derive(replies, dag_id, run_id).evidence.run_state

    @staticmethod
    def derive(replies: Replies, dag_id: str, run_id: str) -> Observation:
        return _bare(replies.get("file.json", "file").body, "The file")

    def fetch(self, request: str) -> Reply:
        try:
            data = documents.read_file(self._path, limits.EVIDENCE_BYTES)
            evidence = parse_evidence(data, str(self._path))
        except InvalidInput as error:
            return Reply.none(request, f"The evidence cannot be read. {error}")
        return Reply(request, 0, msgspec.json.encode(evidence))

    def green_runs(self, dag_id: str | None, since: datetime | None) -> list[tuple[str, str]]:
        raise InvalidInput("A file has no history.")


_KINDS: dict[str, type[Source]] = {each.kind: each for each in (RowsSource, RestSource, CliSource, FileSource)}


class _Index(Struct):
    files: dict[str, str]


class _Format(Struct):
    format_version: int


def bundle_at(path: Path) -> Path | None:
    """The bundle that `path` is, or whose `evidence.json` it is."""
    if path.is_dir():
        return path
    return path.parent if path.name == EVIDENCE and (path.parent / RECORD).exists() else None


def read_evidence(path: Path) -> Observation:
    try:
        if bundle := bundle_at(path):
            return read_bundle(bundle)
        return _bare(documents.read_file(path, limits.EVIDENCE_BYTES), str(path))
    except Unreadable as error:
        return Observation.failed(str(error))
    except (VerdagError, OSError) as error:
        return Observation.failed(f"The evidence cannot be read. {error}")


def read_bundle(bundle: Path) -> Observation:
    """What the raw replies show. Each way in which the bundle was altered is one of its problems."""
    source = str(bundle / EVIDENCE)
    document = documents.parse_json(documents.read_file(bundle / EVIDENCE, limits.EVIDENCE_BYTES), source)
    hashes = documents.convert(document, _Index, source, _COLLECT_AGAIN).files
    stated = documents.convert(document, Evidence, source, _COLLECT_AGAIN)
    record = _record(bundle)
    problems = []
    due = {RECORD, *(f"{RAW}/{reply.name}" for reply in record.replies), *hashes}
    if strange := sorted(name for name in due if not _OWN_FILE.fullmatch(name)):
        raise Unreadable(f"The bundle names files that are not its own: {listing(strange)}.")
    if altered := sorted(name for name in due if _hash(bundle / name) != hashes.get(name, "")):
        problems.append(f"The bundle was altered: the hash of {listing(altered)} is not that in `{EVIDENCE}`.")
    seen = observe(_KINDS[record.source.kind], _replies(bundle, record), record.dag_id, record.run_id)
    due_then = _as_first_derived(seen.evidence, stated) if record.derivation == 1 else seen.evidence
    if record.derivation < _WITH_ANSWERS:  # an earlier release may have collected it from a newer server
        due_then = replace(due_then, tasks=[replace(row, answers=UNSET) for row in due_then.tasks])
        due_then = _without_commits(due_then)
    if edits := list(_differences(stated, due_then)):
        problems.append(f"`{EVIDENCE}` is not what the raw replies show: it differs in {listing(edits)}.")
    return replace(seen, problems=(*problems, *seen.problems))


def _bare(data: bytes, source: str) -> Observation:
    try:
        return Observation(evidence=parse_evidence(data, source), warnings=(_BARE,), has_provenance=False)
    except InvalidInput as error:
        raise Unreadable(f"The evidence cannot be read. {error}") from None


def _record(bundle: Path) -> BundleRecord:
    source = str(bundle / RECORD)
    document = documents.parse_json(documents.read_file(bundle / RECORD, limits.EVIDENCE_BYTES), source)
    if (version := documents.convert(document, _Format, source, _COLLECT_AGAIN).format_version) != FORMAT_VERSION:
        raise Unreadable(
            f"The bundle's format is {version}, and this release reads {FORMAT_VERSION}.", "Upgrade Verdag."
        )
    record = documents.convert(document, BundleRecord, source, _COLLECT_AGAIN)
    if record.source.kind not in _KINDS:
        raise Unreadable(f"The bundle's source is `{record.source.kind}`, which this release does not know.")
    return record


def _replies(bundle: Path, record: BundleRecord) -> Replies:
    statuses = {(reply.name, reply.request): reply.status for reply in record.replies}
    kept, room = [], limits.EVIDENCE_BYTES
    for (name, request), status in statuses.items():
        if (bundle / RAW / name).is_file():
            body = documents.read_file(bundle / RAW / name, room)
            kept.append((name, Reply(request, status, body)))
            room -= len(body)
    return Replies(kept=kept)


def _hash(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _as_first_derived(derived: Evidence, stated: Evidence) -> Evidence:
    """Without what the first release did not take from the same replies. The gate still judges all of it."""
    rows = [replace(row, marked_at=UNSET, ran_on=UNSET, outdated_by=UNSET, timed_out=UNSET) for row in derived.tasks]
    # It credited a run that had several versions or tags with no revision, source or topology.
    as_stated = {name: getattr(stated, name) for name in ("graph_revision", "source_sha256", "map_lengths")}
    return replace(derived, tasks=rows, revision_tags=None, marked_at=None, **as_stated)


def _without_commits(derived: Evidence) -> Evidence:
    def of(row: TaskEvidence) -> TaskEvidence:
        ran_on = row.ran_on and tuple(replace(each, bundle_version=None) for each in row.ran_on)
        return replace(row, bundle_version_unknown=UNSET, ran_on=ran_on)

    return replace(derived, bundle_name=None, bundle_version=None, tasks=list(map(of, derived.tasks)))


def _differences(stated: Evidence, derived: Evidence) -> Iterator[str]:
    """A task's `reason` is left out: it decides nothing, and its wording may change between releases."""
    for name in Evidence.__struct_fields__:
        ours, theirs = getattr(stated, name), getattr(derived, name)
        if name != "tasks" and (ours != theirs or type(ours) is not type(theirs)):
            yield name
    before, after = ([replace(row, reason=None) for row in each.tasks] for each in (stated, derived))
    if before != after:
        one, other = ({(row.label, msgspec.json.encode(row)) for row in rows} for rows in (before, after))
        yield from sorted({name for name, _ in one ^ other}) or ["tasks"]
