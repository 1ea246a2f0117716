import hashlib
import json
import os
import zlib
from datetime import timedelta

import msgspec
import pytest

from tests.support.engine import EPOCH
from verdag.core.model.errors import NotFound, VerdagError
from verdag.dagfiles.snapshots import Archive, File, Manifest, unpack_archive
from verdag.engine.code.registration import register_file
from verdag.engine.code.stored_snapshots import Folder, FolderChanged, local_copy
from verdag.engine.store import code


def saved(store, root):
    folder = Folder(root, store.settings)
    manifest = folder.scan()
    folder.save(store, manifest, EPOCH)
    return manifest.digest()


@pytest.fixture
def root(tmp_path):
    (tmp_path / "dags/bin").mkdir(parents=True)
    (tmp_path / "dags/bin/gö.sh").write_bytes(b"#!/bin/sh\r\n\xff")
    (tmp_path / "dags/bin/gö.sh").chmod(0o755)
    (tmp_path / "dags/empty.py").touch()
    return tmp_path / "dags"


def test_an_archive_gives_back_the_folder(any_store, root, tmp_path):
    digest = saved(any_store, root)
    with any_store.read() as tx:
        archive = code.archive_of(tx, digest)
    for _ in range(2):
        copy = unpack_archive(archive, digest, tmp_path / "cache", 1000)
    assert (copy / "bin/gö.sh").read_bytes() == b"#!/bin/sh\r\n\xff"
    assert os.access(copy / "bin/gö.sh", os.X_OK)
    assert saved(any_store, copy) == digest
    assert [path.name for path in (tmp_path / "cache").iterdir()] == [digest]


def archive(name="a.py", content=b"pass", stored=None, size=4, **fields):
    manifest = Manifest({name: File(hashlib.sha256(content).hexdigest(), size)}, **fields)
    blobs = {manifest.files[name].sha256: zlib.compress(stored or content)}
    return msgspec.msgpack.encode(Archive(manifest.encoded(), blobs)), manifest.digest()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (archive("../a.py"), "not a path inside"),
        (archive("/a.py"), "not a path inside"),
        (archive(stored=b"else"), "a.py does not have the expected hash"),
        (archive(content=b"x" * 10**6), "a.py does not have the expected hash"),
        (archive(size=2000), "over the limit"),
        (archive(format=2), "newer release"),
        ((archive()[0], "0" * 64), "list of files does not have the expected hash"),
        ((archive()[0][:-5], archive()[1]), "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_archive_leaves_nothing_behind(tmp_path, given, cause):
    with pytest.raises(VerdagError, match=cause):
        unpack_archive(*given, tmp_path / "cache", 1000)
    assert [path for path in tmp_path.rglob("*") if path.name != "cache"] == []


def test_a_snapshot_is_of_one_moment(store, root, monkeypatch):
    monkeypatch.setattr("verdag.engine.code.stored_snapshots._SETTLED_NS", -(10**12))
    folder = Folder(root, store.settings)
    manifest = folder.scan()
    (root / "empty.py").write_text("no longer")
    with pytest.raises(FolderChanged):
        folder.save(store, manifest, EPOCH)


def test_pruning_keeps_the_code_of_a_registered_spec(any_store, root, home):
    spec = {"schema_version": "1.0", "dag_id": "d", "tasks": [{"task_id": "a", "type": "bash", "command": "true"}]}
    (root / "dag.json").write_text(json.dumps(spec))
    registered = register_file(any_store, root / "dag.json", EPOCH)
    assert not register_file(any_store, root / "dag.json", EPOCH).is_new
    (root / "extra.txt").write_text("only here")
    unused = saved(any_store, root)
    with any_store.write() as tx:
        assert [code.prune_code(tx, EPOCH + timedelta(days=days)) for days in (0, 2)] == [0, 1]
        assert code.find_blob(tx, hashlib.sha256(b"only here").hexdigest()) is None
        with pytest.raises(NotFound):
            code.get_manifest(tx, unused)
        assert (local_copy(tx, home, any_store.version(tx, registered.version_key).code.digest) / "bin/gö.sh").exists()
