"""The user's file as bytes: reading what was compiled, showing a change to it, and replacing it."""

import difflib
import io
import os
import shutil
import tempfile
from pathlib import Path

from verdag.core.model.contract import source_hash
from verdag.core.model.spec import DagSpec


class CannotPatch(Exception):
    """Why a repair cannot be written into a file, as a clause that can follow "because"."""


def read_compiled(path: Path, spec: DagSpec) -> bytes:
    if path.suffix.lower() != ".py":
        raise CannotPatch(f"{path} is not a .py file, and only those are edited")
    try:
        source = path.read_bytes()
    except OSError as error:
        raise CannotPatch(f"{path} cannot be read: {error.strerror}") from None
    if source_hash(source) != spec.about.source_sha256:
        raise CannotPatch(f"{path} has changed since it was proved")
    return source


def unified_diff(path: Path, before: bytes, after: bytes) -> str | None:
    """For `git apply` and `patch -p1`. None if it is not UTF-8, because as text it would no longer match the file."""
    target = path.resolve()  # neither tool follows a link
    # Nor do they leave the working directory. The diff of a file outside it applies from the root.
    name = os.fsencode(target.relative_to(Path.cwd() if target.is_relative_to(Path.cwd()) else target.anchor))
    name += b"\t" * (b" " in name)  # which tells `patch` where the name ends
    old, new = (io.BytesIO(each).readlines() for each in (before, after))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    diff = b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    try:
        return diff.decode()
    except UnicodeDecodeError:
        return None


def check_writable(path: Path) -> None:
    status = path.stat()
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):  # replacing it would get around that
        raise CannotPatch(f"{path} is read-only")
    if status.st_nlink > 1:
        raise CannotPatch(f"{path} has another hard link, which would keep the old text")


def replace_content(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one. Its mode and owner stay, and so does a symbolic link to it."""
    target = path.resolve()
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=".", suffix=".tmp")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        old, new = target.stat(), draft.stat()
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
