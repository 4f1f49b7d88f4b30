"""The record: TinyDB documents in pages, so that an update costs the same in a library of any size."""

import json
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from tinydb import Storage, TinyDB
from tinydb.middlewares import CachingMiddleware
from tinydb.table import Document

from fuzzytagger import storage
from fuzzytagger.index import documents, migration
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.lexicon import Lexicon

FORMAT = 2


_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


class DamagedPage(Exception):
    pass


class AtomicStorage(Storage):
    """TinyDB's own JSON storage overwrites its file in place, which a kill can leave half done."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[str, dict[str, Any]]:
        if not self.path.exists():
            return {"format": {"1": {"version": FORMAT}}, "photos": {}}
        try:
            tables: dict[str, dict[str, Any]] = json.loads(self.path.read_bytes())
            storage.check_format(self.path, tables["format"]["1"]["version"], FORMAT)
            tables["photos"].keys()
        except _MALFORMED as error:
            raise DamagedPage from error
        return tables

    def write(self, data: dict[str, dict[str, Any]]) -> None:
        data = data | {"format": {"1": {"version": FORMAT}}}
        storage.save(self.path, json.dumps(data, separators=(",", ":")).encode())


def read(page: Path, lexicon: Callable[[], Lexicon]) -> list[Entry]:
    """A page of the first format is migrated and saved. `lexicon` is called only for that."""
    try:
        with TinyDB(page, storage=AtomicStorage) as database:
            stored = database.table("photos").all()
        entries = [_entry(document.doc_id, document, lexicon) for document in stored]
    except _MALFORMED as error:
        raise DamagedPage from error
    if any(map(migration.is_old, stored)):
        save(page, entries)
    return entries


def save(page: Path, entries: Iterable[Entry]) -> None:
    update(page, {entry.id: documents.from_entry(entry) for entry in entries})


def update(page: Path, changes: Mapping[int, documents.Document | None]) -> None:
    """Store and drop (None) documents by their ids, in one replacement of the page."""
    database = TinyDB(page, storage=CachingMiddleware(AtomicStorage))  # type: ignore[no-untyped-call]
    photos = database.table("photos")
    photos.remove(doc_ids=[document.doc_id for document in photos if document.doc_id in changes])
    photos.insert_multiple(Document(document, id) for id, document in changes.items() if document)
    database.close()  # which saves. After a Ctrl+C, `with` would save the removals without the insertions


def salvage(page: Path, lexicon: Callable[[], Lexicon]) -> list[Entry]:
    """The documents of a damaged page that are still whole."""
    text = page.read_text(encoding="ascii", errors="replace")
    entries = []
    for start in re.finditer(r'"(\d+)":(?=\{"path":)', text):
        try:
            entries.append(
                _entry(int(start[1]), json.JSONDecoder().raw_decode(text, start.end())[0], lexicon)
            )
        except _MALFORMED:
            continue
    return entries


def set_aside(path: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    kept = folder / f"{path.stem}-{time.time_ns()}{path.suffix}"
    os.replace(path, kept)
    return kept


def _entry(id: int, document: Mapping[str, Any], lexicon: Callable[[], Lexicon]) -> Entry:
    return (
        migration.migrated(id, document, lexicon())
        if migration.is_old(document)
        else documents.to_entry(id, document)
    )
