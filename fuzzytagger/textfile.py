"""Reading the text files that the owner types, such as the settings and the vocabulary."""

import os
import stat
from pathlib import Path

from fuzzytagger.errors import TaggerError, cause_of


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a UTF-8 file, without its byte order mark. Every kind of line ending becomes a newline."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a named pipe would wait for a writer
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise TaggerError(f"{path}: it is {kind}, not a text file")
        if status.st_size > max_bytes:
            raise TaggerError(f"{path}: larger than the limit of {max_bytes:,} bytes")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise read_error(path, error) from None
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error.object.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:  # UTF-16 without a byte order mark passes for UTF-8 that is full of these
        raise _not_utf8(path, text.count("\n", 0, text.index("\0")) + 1)
    return text


def is_present(path: Path) -> bool:
    """Whether an optional file or folder is to be read. False only if it is certain that there is none.

    A broken link, to it or to a folder above it, counts as present, and so does a path that we may not look
    at. Reading then reports the fault, where carrying on with defaults would go against the owner's wishes.
    """
    try:
        path.lstat()
    except FileNotFoundError:
        return _broken_link(path) is not None
    except OSError:
        return True
    return True


def read_error(path: Path, error: OSError) -> TaggerError:
    """Why a file or folder could not be read. The system calls a broken link a missing file."""
    if isinstance(error, FileNotFoundError) and (link := _broken_link(path)):
        return TaggerError(f"{link}: it is a symbolic link to {link.readlink()}, which does not exist")
    return TaggerError(f"{path}: {cause_of(error)}")


def _broken_link(path: Path) -> Path | None:
    """The path itself, or the folder above it, that is a symbolic link to nothing."""
    for each in (path, *path.parents):
        if os.path.lexists(each):
            return None if os.path.exists(each) else each
    return None


def _not_utf8(path: Path, line: int) -> TaggerError:
    return TaggerError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8")
