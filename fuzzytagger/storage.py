"""How the library's own files are saved and versioned."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fuzzytagger.errors import TaggerError


class DamagedDocument(TaggerError):
    """A JSON file of ours does not hold what we save in it."""


def read_document(path: Path, format: int, **fields: type) -> dict[str, Any] | None:
    """What `save_document` saved, or None if there is no such file.

    `format` is the newest that the caller understands. `fields` names the fields that the document must have,
    each with its type, as in `read_document(path, 1, photos=list)`.
    """
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except (ValueError, RecursionError):
        raise DamagedDocument(f"{path}: the file is damaged: it is not valid JSON") from None
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise DamagedDocument(f"{path}: the file is damaged: it has no format number")
    check_format(path, document.pop("format"), format)  # first, as a newer format may have other fields
    for name, kind in fields.items():
        if name not in document or not isinstance(document[name], kind):
            raise DamagedDocument(f"{path}: the file is damaged: {name!r} is missing or has the wrong type")
    return document


def save_document(path: Path, format: int, document: Mapping[str, Any]) -> None:
    """Save a JSON object with the number of its format, as safely as `save` does."""
    save(path, json.dumps({"format": format, **document}).encode())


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
