"""How the library's own files are saved and versioned."""

import os
from pathlib import Path

from fuzzytagger.errors import TaggerError


def save(path: Path, data: bytes) -> None:
    """Replace a file so that a kill or a power cut leaves the old or the new. One writer at a time."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a rename last. Windows can't open a folder, and journals renames itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def check_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise TaggerError(
            f"{path}: written by a newer fuzzytagger (format {found}; this one reads up to {known}). "
            "Upgrade fuzzytagger to open it."
        )
