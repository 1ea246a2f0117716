"""Copies of a project's files, named by the hash of their content.

A manifest lists each file with its own hash, and the manifest's hash is the snapshot's digest. An
archive is the manifest with the deflated content of its files, and nothing in it is trusted.
"""

import hashlib
import os
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from verdag.core.model.errors import InvalidInput, Unsupported, VerdagError
from verdag.core.model.limits import check_size
from verdag.core.model.runs import Code, Layout

FORMAT = 1
WRITE_MARKS = "written"  # a folder beside the unpacked snapshots, which says what tasks have written
SCRATCH_PREFIX = "work-"
_UP = ".up"  # stands for `..` in a manifest, whose paths stay inside its copy


class File(Struct, frozen=True, array_like=True, gc=False):
    sha256: str
    size: int
    executable: bool = False


class Manifest(Struct, frozen=True):
    files: dict[str, File]  # by `stored_name`
    format: int = FORMAT

    def encoded(self) -> bytes:
        return msgspec.json.encode(self, order="sorted")

    def digest(self) -> str:
        return hashlib.sha256(self.encoded()).hexdigest()


class Archive(Struct, frozen=True):
    manifest: bytes
    blobs: dict[str, bytes]  # by the hash of their content


class Damaged(VerdagError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The DAG's code is damaged: {what}.", "Fetch it again, or restore the database.")


def stored_name(name: str) -> str:
    """Of a file whose normal path from the DAG folder is `name`, such as `../include/rates.py`."""
    return "/".join(_UP if part == ".." else part for part in name.split("/"))


def project_name(stored: str) -> str:
    return "/".join(".." if part == _UP else part for part in stored.split("/"))


def mark_name(root: str, name: str) -> str:
    """Of the file in `WRITE_MARKS` for this file of the project."""
    return f"{hashlib.sha256(os.fsencode(f'{root}/{name}')).hexdigest()}.mark"


def folder_for(cache: Path, digest: str) -> Path:
    """Where a snapshot is unpacked. The folder exists only once it is whole."""
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise InvalidInput(f"{digest[:80]!r} is not the digest of a DAG's code.", "It must be 64 hex digits.")
    return cache / digest


def unpack_archive(data: bytes, digest: str, cache: Path, limit: int) -> Path:
    """The folder under `cache` that holds the snapshot. `limit` is on the sum of its files' sizes."""
    try:
        archive = msgspec.msgpack.decode(data, type=Archive)
    except msgspec.DecodeError:
        raise Damaged("its archive cannot be read") from None
    manifest = read_manifest(archive.manifest, digest)
    size = sum(abs(file.size) for file in manifest.files.values())
    check_size("The DAG's code", size, limit, "Raise VERDAG_MAX_CODE_BYTES here, as on the server.")
    return unpack(manifest, archive.blobs.get, folder_for(cache, digest))


def read_manifest(data: bytes, digest: str) -> Manifest:
    if hashlib.sha256(data).hexdigest() != digest:
        raise Damaged("its list of files does not have the expected hash")
    try:
        if msgspec.json.decode(data, type=_Header).format != FORMAT:
            raise Unsupported("The DAG's code was stored by a newer release.", "Upgrade Verdag here.")
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError:
        raise Damaged("its list of files cannot be read") from None


def unpack(
    manifest: Manifest, deflated: Callable[[str], bytes | None], target: Path, *, writable: bool = False
) -> Path:
    earlier = _a_minute_ago()
    with _making(target) as partial:
        for name, file in manifest.files.items():
            if "\0" in name or {"", ".", ".."} & set(name.split("/")):
                raise Damaged(f"{name!r} is not a path inside the folder")
            path = partial / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_inflated(name, file, deflated(file.sha256) or b""))
            path.chmod((0o555 if file.executable else 0o444) | 0o200 * writable)
            os.utime(path, earlier)
    return target


def with_scratch_folder(code: Code, copy: Path) -> Code:
    """For a machine without the project: a folder to work in, with each file at the path that it has on the server."""
    scratch = copy.with_name(f"{SCRATCH_PREFIX}{hashlib.sha256(os.fsencode(code.root + copy.name)).hexdigest()[:16]}")

    def moved(path: str, base: Path = scratch) -> str:
        return str(base / os.path.normpath(Path("/", path)).lstrip("/"))

    try:
        os.utime(scratch)  # marks it as lately used
    except FileNotFoundError:
        with _making(scratch) as partial:
            for stored in (path for path in copy.rglob("*") if path.is_file()):
                path = Path(moved(f"{code.root}/{project_name(stored.relative_to(copy).as_posix())}", partial))
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(stored, path)
                path.chmod(stored.stat().st_mode | 0o200)
            for folder, _, _ in os.walk(partial):
                os.utime(folder, _a_minute_ago())
    layout = code.layout and Layout(
        tuple(map(moved, code.layout.pythonpath)),
        code.layout.plugins and moved(code.layout.plugins),
        code.layout.config and moved(code.layout.config),
    )
    return Code(moved(code.root), code.file, code.digest, str(copy), layout, str(scratch), code.bundle)


def _a_minute_ago() -> tuple[float, float]:
    """The time of all that is unpacked, so that what a task writes stands out."""
    return (time.time() - 60,) * 2


@contextmanager
def _making(target: Path) -> Iterator[Path]:
    """Gives a folder to fill, which then becomes `target`. Safe beside another process that makes the same."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(prefix="partial-", dir=target.parent))
    try:
        yield partial
        partial.rename(target)
    except OSError:
        if not target.is_dir():
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


class _Header(Struct):
    format: int


def _inflated(name: str, file: File, deflated: bytes) -> bytes:
    try:
        content = zlib.decompressobj().decompress(deflated, max(file.size, 1))
    except zlib.error:
        raise Damaged(f"{name} cannot be unpacked") from None
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise Damaged(f"{name} does not have the expected hash")
    return content
