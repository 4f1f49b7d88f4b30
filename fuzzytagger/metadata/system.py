"""What replacing a file safely needs from each operating system, beyond what Python offers."""

import ctypes
import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform == "linux":
    import fcntl
    import signal

    _libc = ctypes.CDLL(None, use_errno=True)
    _HERE, _NO_REPLACE, _EXCHANGE = -100, 1, 2
    _START_WRITING = 2
    # NFS and SMB refuse a lease whenever the server has granted none, so there a refusal says nothing.
    _SHARES = {0x6969, 0x517B, 0xFF534D42, 0xFE534D42}

    def _rename(old: Path, new: Path, flag: int) -> bool:
        """False if the kernel or the file system does not know the flag."""
        if not hasattr(_libc, "renameat2"):
            return False
        if _libc.renameat2(_HERE, os.fsencode(old), _HERE, os.fsencode(new), flag) == 0:
            return True
        code = ctypes.get_errno()
        if code in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
            return False
        raise OSError(code, os.strerror(code))

    def exchange(one: Path, other: Path) -> bool:
        """Swap two files in one step. False if that can't be done here."""
        return _rename(one, other, _EXCHANGE)

    def rename_if_free(old: Path, new: Path) -> bool:
        """Raises FileExistsError if the name is taken. False if that can't be done here."""
        return _rename(old, new, _NO_REPLACE)

    def start_syncing(descriptor: int) -> None:
        """Start writing a file to disk, without waiting for it."""
        if hasattr(_libc, "sync_file_range"):
            _libc.sync_file_range(descriptor, ctypes.c_int64(0), ctypes.c_int64(0), _START_WRITING)

    @contextmanager
    def watching(path: Path) -> Iterator[Callable[[], bool]]:
        """Gives a test of whether another program has the file open for writing, or is waiting to."""
        with path.open("rb", buffering=0) as file:
            try:
                # A writer's arrival is signalled, and the default signal would end the process.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                leased, busy = True, False
            except OSError as error:
                leased, busy = False, error.errno == errno.EAGAIN and not _is_shared(file.fileno())
            try:
                yield lambda: busy or (leased and fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_RDLCK)
            finally:
                with suppress(OSError):  # a process forked meanwhile would keep the lease past our close
                    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)

    def _is_shared(descriptor: int) -> bool:
        statfs = (ctypes.c_ulong * 32)()  # its first member is the type of the file system
        return _libc.fstatfs(descriptor, statfs) != 0 or statfs[0] & 0xFFFFFFFF in _SHARES

    def copy_attributes(original: Path, draft: Path) -> None:
        """Extended attributes, which include access lists and security labels."""
        wanted, inherited = _attributes(original), _attributes(draft)
        for name in inherited.keys() - wanted.keys():
            os.removexattr(draft, name)
        for name, value in wanted.items() - inherited.items():
            os.setxattr(draft, name, value)

    def _attributes(path: Path) -> dict[str, bytes]:
        try:
            return {name: os.getxattr(path, name) for name in os.listxattr(path)}
        except OSError as error:
            if error.errno != errno.EOPNOTSUPP:
                raise
            return {}

else:

    def exchange(one: Path, other: Path) -> bool:
        return False

    def rename_if_free(old: Path, new: Path) -> bool:
        return False

    def start_syncing(descriptor: int) -> None:
        pass

    @contextmanager
    def watching(path: Path) -> Iterator[Callable[[], bool]]:
        yield lambda: False  # Windows itself refuses to replace a file that is open

    def copy_attributes(original: Path, draft: Path) -> None:
        """Extended attributes or alternate streams, and access lists. May overwrite the draft's bytes."""
        if sys.platform == "darwin":
            libc = ctypes.CDLL(None, use_errno=True)
            access_list, attributes = 1, 4
            if libc.copyfile(os.fsencode(original), os.fsencode(draft), None, access_list | attributes):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
            # A modification time before the creation date takes that date back with it.
            os.utime(draft, (original.stat().st_birthtime,) * 2)
        elif sys.platform == "win32":
            security, access_list, size = ctypes.windll.advapi32, 4, ctypes.c_ulong()
            descriptor = ctypes.create_string_buffer(1 << 17)
            if not ctypes.windll.kernel32.CopyFileW(str(original), str(draft), False):
                raise ctypes.WinError()
            # FAT has no access lists to get.
            if security.GetFileSecurityW(
                str(original), access_list, descriptor, len(descriptor), ctypes.byref(size)
            ) and not security.SetFileSecurityW(str(draft), access_list, descriptor):
                raise ctypes.WinError()
