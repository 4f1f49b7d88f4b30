"""The drives that a watched folder lies on. Mounting or unmounting one sends no event."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil

# File systems that another computer, or a virtual machine's host, can change without our kernel knowing.
SHARES = (
    *("nfs", "cifs", "smb", "afp", "afs", "ceph", "glusterfs", "lustre", "webdav", "davfs"),
    *("9p", "drvfs", "virtiofs", "vboxsf", "prl_fs", "fakeowner", "fuse.", "macfuse", "osxfuse"),
)


@dataclass(frozen=True)
class MountState:
    """If it changes, the folder may hold anything, and its watch no longer gets events."""

    folder: tuple[int, int]  # device and inode
    drives: tuple[tuple[str, str], ...]  # mount point and device of the folder's own, and of those inside it
    shared: bool

    @classmethod
    def of(cls, root: Path) -> "MountState | None":
        """None if the folder is missing. It reads no disk, so one that sleeps is not woken."""
        try:
            status = os.stat(root)
        except OSError:
            return None
        mounts = {mount.mountpoint: mount for mount in psutil.disk_partitions(all=True)}
        own = next(([mounts[p]] for p in map(str, (root, *root.parents)) if p in mounts), [])
        drives = own + [mount for point, mount in mounts.items() if point.startswith(os.path.join(root, ""))]
        shared = root.drive.startswith("\\\\") or any(is_share(d.fstype, d.opts) for d in drives)
        return cls((status.st_dev, status.st_ino), tuple((d.mountpoint, d.device) for d in drives), shared)


def is_share(kind: str, options: str) -> bool:
    return kind.lower().startswith(SHARES) or kind == "fuse" or "remote" in options.split(",")
