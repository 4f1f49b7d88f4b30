"""The search cache: a disposable SQLite copy of the pages, which answers every read."""

import json
import os
from collections.abc import Iterator
from typing import Any

from fuzzytagger.index.database import Database
from fuzzytagger.index.entry import Entry
from fuzzytagger.words import fold

FORMAT = 2
FINDABLE = "state != 'deleted' AND key != ''"  # the photos that a search can give
OWNER_DEGREE = 2.0  # above any prediction, so that the owner's keywords rank first

# Paths are bytes (os.fsencode), since a file's name need not be valid text. A folder ends with its separator.
SCHEMA = f"""
CREATE TABLE photos (
    id INTEGER PRIMARY KEY, folder BLOB, name BLOB, state TEXT, stamp TEXT, key TEXT, taken TEXT, model TEXT,
    mark TEXT, labelled INTEGER
);
CREATE INDEX photos_by_path ON photos (folder, name);
CREATE INDEX photos_by_key ON photos (key);
CREATE INDEX photos_by_date ON photos (taken) WHERE {FINDABLE};
CREATE INDEX photos_by_mark ON photos (mark) WHERE mark != '';
CREATE TABLE documents (id INTEGER PRIMARY KEY, document TEXT);
CREATE TABLE keywords (
    folded TEXT, id INTEGER, degree REAL, word TEXT, PRIMARY KEY (folded, id)
) WITHOUT ROWID;
CREATE TABLE pages (number INTEGER PRIMARY KEY, stamp TEXT);
CREATE TABLE generation (token TEXT);
INSERT INTO generation VALUES ('');
"""


def folder_bytes(folder: str | os.PathLike[str]) -> bytes:
    return os.fsencode(os.path.join(folder, ""))


def below(folder: str | os.PathLike[str]) -> tuple[bytes, bytes]:
    """The bounds for `folder >= ? AND folder < ?`: a folder and everything in it."""
    start = folder_bytes(folder)
    return start, start[:-1] + bytes([start[-1] + 1])


def split(path: str | os.PathLike[str]) -> tuple[bytes, bytes]:
    folder, name = os.path.split(path)
    return folder_bytes(folder), os.fsencode(name)


class Cache(Database):
    def select(self, condition: str, *values: Any) -> Iterator[Entry]:
        query = f"SELECT id, document FROM photos JOIN documents USING (id) WHERE {condition}"
        return (Entry(id=id, **json.loads(document)) for id, document in self.sql.execute(query, values))

    def put(self, entry: Entry) -> bool:
        """Whether it differs from what was stored."""
        document, held = json.dumps(entry.document(), separators=(",", ":")), self._document(entry.id)
        if document == held:
            return False
        old, new = _keywords(Entry(**json.loads(held))) if held else {}, _keywords(entry)
        self._drop_keywords(entry.id, old.keys() - new.keys())
        self.sql.executemany(
            "REPLACE INTO keywords VALUES (?, ?, ?, ?)",
            [(folded, entry.id, *row) for folded, row in new.items() if old.get(folded) != row],
        )
        self.sql.execute(
            "REPLACE INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(entry.id, *split(entry.path), entry.state, entry.stamp),
                *(entry.key if entry.fingerprint else "", entry.taken, entry.model),
                *(_mark(entry), bool(entry.owner or entry.rejected)),
            ),
        )
        self.sql.execute("REPLACE INTO documents VALUES (?, ?)", (entry.id, document))
        return True

    def drop(self, id: int) -> None:
        for entry in list(self.select("id = ?", id)):
            self._drop_keywords(id, set(_keywords(entry)))
        self.sql.execute("DELETE FROM photos WHERE id = ?", (id,))
        self.sql.execute("DELETE FROM documents WHERE id = ?", (id,))

    def _document(self, id: int) -> str:
        row = self.sql.execute("SELECT document FROM documents WHERE id = ?", (id,)).fetchone()
        return str(row[0]) if row else ""

    def _drop_keywords(self, id: int, words: set[str]) -> None:
        self.sql.executemany("DELETE FROM keywords WHERE folded = ? AND id = ?", [(w, id) for w in words])


def _keywords(entry: Entry) -> dict[str, tuple[float, str]]:
    """What finds a photo: `Places|Paris` is found by either word."""
    if entry.state == "deleted":
        return {}
    rows = {fold(word): (degree, word) for word, degree in entry.predicted.items()}
    return rows | {fold(word): (OWNER_DEGREE, word) for keyword in entry.owner for word in keyword}


def _mark(entry: Entry) -> str:
    """Why a photo may need work though its file has not changed."""
    if entry.state == "deleted":
        return ""
    if entry.error:
        return "unwritable" if entry.pending else "failed"
    return "undone" if entry.undone else "foreign" if entry.foreign else "pending" if entry.pending else ""
