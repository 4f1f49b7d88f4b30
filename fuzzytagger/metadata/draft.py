"""A file's next version: written beside it, and swapped in only if nobody else has saved it meanwhile."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fuzzytagger.metadata import system
from fuzzytagger.metadata.names import draft_name, mark
from fuzzytagger.metadata.source import Unspliceable

# Enough for FAT, whose times have steps of two seconds, and too little to change a photo's date.
TIME_STEP = 2  # seconds


class Changed(Exception):
    """Another program has saved the file, or is about to."""


def is_writable(path: Path) -> bool:
    """The mode counts too: a file that is marked read-only is left alone even by root."""
    return bool(path.stat().st_mode & 0o222) and os.access(path, os.W_OK)


def check_unlinked(path: Path) -> None:
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        raise Unspliceable("it is a symbolic link")
    if status.st_nlink > 1:
        raise Unspliceable("it has hard links, which replacing it would break")


class Draft:
    """`before` is the target's status when it was read, or None for a new file. Always `discard` a draft."""

    def __init__(self, target: Path, before: os.stat_result | None) -> None:
        self.target = target
        self.before = before
        self.path = target.with_name(draft_name())

    def fill(self, chunks: Iterable[bytes], like: os.stat_result, time_shift: int | None) -> None:
        """Write the draft, with the owner and permissions of `like`, and its time plus `time_shift`."""
        self.path.touch(0o600, exist_ok=False)
        try:
            if self.before:
                system.copy_attributes(self.target, self.path)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.ENOENT):
                raise
            raise Unspliceable("replacing it would lose its attributes") from error
        with self.path.open("r+b") as file:
            file.writelines(chunks)
            file.truncate()
            system.start_syncing(file.fileno())  # the disk works while the draft is being checked
        self._take_permissions(like)
        try:
            if (
                time_shift is not None
            ):  # only now: on a network share, closing a written file may set its time
                os.utime(self.path, ns=(like.st_atime_ns, like.st_mtime_ns + time_shift * 10**9))
        except PermissionError as error:
            raise Unspliceable("replacing it would lose its date") from error

    def sync(self) -> None:
        with self.path.open("r+b", buffering=0) as file:
            os.fsync(file.fileno())

    def commit(self) -> os.stat_result:
        """Put the draft in the target's place, and return its status there."""
        ours = self.path.stat()
        if self.before:
            self._replace(self.before)
        else:
            self._create()
        now = self.target.stat()
        # If it has been saved over already, a status that no longer matches gets it looked at again.
        return now if _version(now) == _version(ours) else ours

    def delete_target(self) -> None:
        with system.watching(self.target) as busy:
            self._check(busy())
            self.target.unlink()

    def discard(self) -> None:
        with suppress(OSError):  # a later scan removes what can't be removed now
            self.path.unlink()

    def _take_permissions(self, like: os.stat_result) -> None:
        own = self.path.stat()
        mode = stat.S_IMODE(like.st_mode) if self.before else like.st_mode & 0o666 | 0o600
        try:
            if stat.S_IMODE(own.st_mode) != mode:
                self.path.chmod(mode)
            if sys.platform != "win32" and (own.st_uid, own.st_gid) != (like.st_uid, like.st_gid):
                os.chown(self.path, like.st_uid, like.st_gid)
        except OSError as error:
            if self.before:
                raise Unspliceable("replacing it would change its owner or permissions") from error

    def _check(self, busy: bool) -> None:
        if busy:
            raise Changed("another program has it open for writing")
        if self.before is None or mark(self.target.lstat()) != mark(self.before):
            raise Changed("another program saved it meanwhile")

    def _create(self) -> None:
        with suppress(FileExistsError):
            if system.rename_if_free(self.path, self.target):
                return
            if not os.path.lexists(self.target):
                self.path.rename(self.target)
                return
        raise Changed(f"another program made {self.target.name} meanwhile")

    def _replace(self, before: os.stat_result) -> None:
        with system.watching(self.target) as busy:
            self._check(busy())
            # In this order, programs that watch the folder see the photo arrive last, not leave.
            if not system.exchange(self.target, self.path):
                self.path.replace(self.target)
                return
            # What we took out shows whether a save slipped in after the check. If so, it goes back.
            taken = self.path.lstat()
            if busy() or (taken.st_ino, _version(taken)) != (before.st_ino, _version(before)):
                system.exchange(self.target, self.path)
                raise Changed("another program saved it meanwhile")


def _version(status: os.stat_result) -> tuple[int, int]:
    """What a rename leaves unchanged."""
    return status.st_size, status.st_mtime_ns
