"""Whether a file is on a network disk. SQLite's write-ahead log needs memory that its processes share."""

import os
from pathlib import Path

import psutil

_NETWORK_FILE_SYSTEMS = frozenset(
    {
        *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs"),
        *("ceph", "glusterfs", "lustre", "gpfs", "beegfs", "ocfs2", "gfs2"),
        "9p",  # as for Windows' drives under WSL
        *("sshfs", "s3fs", "gcsfuse", "rclone", "juicefs", "blobfuse", "blobfuse2", "ceph-fuse"),
    }
)


def network_file_system(path: Path) -> str | None:
    """Its type, such as `nfs4`. The path need not exist yet."""
    real = Path(os.path.realpath(path))
    try:
        kinds = {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)}  # a later mount hides one
    except OSError:
        return None
    kind = next((kinds[str(each)] for each in (real, *real.parents) if str(each) in kinds), "")
    return kind if kind.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS else None
