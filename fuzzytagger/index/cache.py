"""The search cache: a disposable SQLite copy of the pages, which answers every read."""

import json
import os
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from fuzzytagger.index import documents
from fuzzytagger.index.database import Database
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.damage import listed_words
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.keywords.word import Source, Status

FORMAT = 3
FINDABLE = "state != 'deleted' AND key != ''"  # the photos that a search can give
OWNER_DEGREE = 2.0  # above any prediction, so that the owner's keywords rank first
UNSURE_DEGREE = 1.5


class Work(StrEnum):
    """Why a photo may need work though its file has not changed."""

    NONE = ""
    FAILED = "failed"  # it could not be read
    UNWRITABLE = "unwritable"  # it is pending, and the last write failed
    CORRECTED = "corrected"  # its files lack a correction
    PENDING = "pending"  # its files lack only predictions


UNWRITTEN = "work != '' AND work != 'failed'"  # the first term selects SQLite's index

# Paths are bytes (os.fsencode), since a file's name need not be valid text. A folder ends with its separator.
SCHEMA = f"""
CREATE TABLE photos (
    id INTEGER PRIMARY KEY, folder BLOB, name BLOB, state TEXT, stamp TEXT, key TEXT, taken TEXT, model TEXT,
    work TEXT, mode TEXT, labelled INTEGER, names_people INTEGER, unsure INTEGER, left_sidecars INTEGER
);
CREATE INDEX photos_by_path ON photos (folder, name);
CREATE INDEX photos_by_key ON photos (key);
CREATE INDEX photos_by_date ON photos (taken) WHERE {FINDABLE};
CREATE INDEX photos_by_work ON photos (work) WHERE work != '';
CREATE INDEX photos_by_left_sidecars ON photos (id) WHERE left_sidecars;
CREATE TABLE documents (id INTEGER PRIMARY KEY, document TEXT);
CREATE TABLE keywords (
    folded TEXT, id INTEGER, degree REAL, word TEXT, private INTEGER, PRIMARY KEY (folded, id)
) WITHOUT ROWID;
CREATE TABLE rejections (id INTEGER, folded TEXT, PRIMARY KEY (id, folded)) WITHOUT ROWID;
CREATE INDEX rejections_by_word ON rejections (folded);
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
        return (documents.to_entry(id, json.loads(text)) for id, text in self.sql.execute(query, values))

    def put(self, entry: Entry) -> bool:
        """Whether it differs from what was stored."""
        document = json.dumps(documents.from_entry(entry), separators=(",", ":"))
        if document == (held := self._document(entry.id)):
            return False
        self._put_words(entry.id, held, entry)
        words = entry.keywords
        self.sql.execute(
            "REPLACE INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(entry.id, *split(entry.path), entry.state, entry.stamp),
                *(entry.key if entry.fingerprint else "", entry.taken, entry.model, _work(entry), words.mode),
                *(bool(words.owner or words.rejected), bool(entry.people), bool(words.unsure)),
                bool(entry.left_sidecars),
            ),
        )
        self.sql.execute("REPLACE INTO documents VALUES (?, ?)", (entry.id, document))
        return True

    def drop(self, id: int) -> None:
        self._put_words(id, self._document(id), Entry(""))
        self.sql.execute("DELETE FROM photos WHERE id = ?", (id,))
        self.sql.execute("DELETE FROM documents WHERE id = ?", (id,))

    def _document(self, id: int) -> str:
        row = self.sql.execute("SELECT document FROM documents WHERE id = ?", (id,)).fetchone()
        return str(row[0]) if row else ""

    def _put_words(self, id: int, held: str, entry: Entry) -> None:
        """`held` is the document that `entry` replaces. Only the rows that differ are written."""
        before = documents.to_entry(id, documents.words_only(json.loads(held))) if held else Entry("")
        old, new = _keywords(before), _keywords(entry)
        gone = [(folded, id) for folded in old.keys() - new.keys()]
        self.sql.executemany("DELETE FROM keywords WHERE folded = ? AND id = ?", gone)
        changed = [(folded, id, *row) for folded, row in new.items() if old.get(folded) != row]
        self.sql.executemany("REPLACE INTO keywords VALUES (?, ?, ?, ?, ?)", changed)
        if (rejections := _rejections(entry)) != _rejections(before):
            self.sql.execute("DELETE FROM rejections WHERE id = ?", (id,))
            self.sql.executemany("INSERT INTO rejections VALUES (?, ?)", [(id, word) for word in rejections])


def _keywords(entry: Entry) -> dict[str, tuple[float, str, bool]]:
    """What finds a photo. `Places|Paris` is found by either word, and `pier,Lisbon` too."""
    if entry.state == "deleted":
        return {}
    words = entry.keywords
    rows = {fold(word.name): (word.degree, word.name, word.private) for word in words.predicted}
    for word in (*words.unsure, *sorted(words.owner, key=lambda word: not word.private)):
        degree = OWNER_DEGREE if word.status is Status.OWNER else UNSURE_DEGREE
        rows |= {fold(text): (degree, text, word.private) for text in (*word.path, *listed_words(word.text))}
    return rows


def _rejections(entry: Entry) -> set[str]:
    """A word of which only the digest is known is found by that."""
    words = entry.keywords.rejected
    return {word.text if word.source is Source.DIGEST else fold(word.name or word.text) for word in words}


def _work(entry: Entry) -> Work:
    if entry.state == "deleted":
        return Work.NONE
    if entry.error:
        return Work.UNWRITABLE if entry.pending else Work.FAILED
    if not entry.pending:
        return Work.NONE
    return Work.CORRECTED if plan.lacks_a_correction(entry.keywords) else Work.PENDING
