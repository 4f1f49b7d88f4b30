"""Region vectors and sketches, kept so that retraining and searching by example decode nothing."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzytagger import storage
from fuzzytagger.index.database import Database
from fuzzytagger.index.index import Index

log = logging.getLogger(__name__)

FORMAT = 2

# The whole photo's vector stands apart from its regions', so that a search reads a seventh of the bytes.
SCHEMA = """
CREATE TABLE IF NOT EXISTS wholes (id INTEGER PRIMARY KEY, key TEXT UNIQUE, vector BLOB);
CREATE TABLE IF NOT EXISTS regions (id INTEGER PRIMARY KEY, vectors_and_layout BLOB);
CREATE TABLE IF NOT EXISTS checksums (id INTEGER PRIMARY KEY, checksum INTEGER);
CREATE TABLE IF NOT EXISTS sketches (id INTEGER PRIMARY KEY, sketch BLOB);
CREATE TABLE IF NOT EXISTS form (description TEXT PRIMARY KEY);
"""
# The first format had neither checksums nor sketches. A sketch can't be made without decoding the photo.
FROM_FIRST_FORMAT = """
INSERT OR IGNORE INTO checksums
SELECT id, checksum(CAST(key AS BLOB), vector, vectors_and_layout) FROM wholes JOIN regions USING (id);
"""


class Stored(NamedTuple):
    keys: list[str]
    vectors: NDArray[Any]  # (photos, regions, features)
    layouts: NDArray[np.uint8]  # (photos, rows, columns)


class Vectors(Database):
    """The vectors of one version of one feature set, by `Entry.key`. Versions never share a file."""

    @classmethod
    def open(cls, index: Index, version: str) -> "Vectors":
        vectors = cls(index.folder / f"vectors-{version}.sqlite")
        if not vectors.path.exists() or vectors.format < FORMAT:
            with index.writing():
                vectors.sql.create_function("checksum", 3, _checksum)
                vectors.create(SCHEMA + FROM_FIRST_FORMAT, FORMAT)
        storage.check_format(vectors.path, vectors.format, FORMAT)
        return vectors

    @classmethod
    def all_in(cls, folder: Path) -> list["Vectors"]:
        return [cls(path) for path in folder.glob("vectors-*.sqlite")]

    def __contains__(self, key: str) -> bool:
        """Whether they were stored. Only `read` tells whether they are still sound."""
        return bool(self.sql.execute("SELECT 1 FROM wholes WHERE key = ?", (key,)).fetchone())

    def add(self, photos: Iterable[tuple[str, NDArray[Any], NDArray[np.uint8], bytes]]) -> None:
        """Store each photo's key, vectors (regions, features), layout and sketch."""
        with self.sql:
            for key, vectors, layout, sketch in photos:
                self._drop(key)
                form = json.dumps([vectors.dtype.str, vectors.shape, layout.shape])
                self.sql.execute("INSERT OR IGNORE INTO form VALUES (?)", (form,))
                whole, rest = vectors[0].tobytes(), vectors[1:].tobytes() + layout.tobytes()
                id = self.sql.execute(
                    "INSERT INTO wholes (key, vector) VALUES (?, ?)", (key, whole)
                ).lastrowid
                self.sql.execute("REPLACE INTO regions VALUES (?, ?)", (id, rest))
                self.sql.execute(
                    "REPLACE INTO checksums VALUES (?, ?)", (id, _checksum(key.encode(), whole, rest))
                )
                self.sql.execute("REPLACE INTO sketches VALUES (?, ?)", (id, sketch))

    def read(self, keys: Sequence[str]) -> Stored:
        """Those of the keys that are stored and sound, in their order."""
        query = """SELECT CAST(vector AS BLOB), CAST(vectors_and_layout AS BLOB), checksum
            FROM wholes LEFT JOIN regions USING (id) LEFT JOIN checksums USING (id) WHERE key = ?"""
        found, data, damaged = [], bytearray(), 0
        for key in keys:
            if row := self.sql.execute(query, (key,)).fetchone():
                if _checksum(key.encode(), row[0], row[1]) == row[2]:
                    found.append(key)
                    data += row[0]
                    data += row[1]
                else:
                    damaged += 1
        if damaged:
            log.warning(
                "%s: what it holds of %d of the photos is damaged, and is not used", self.path, damaged
            )
        if not found:
            return Stored([], np.zeros((0, 0, 0)), np.zeros((0, 0, 0), np.uint8))
        photos = np.frombuffer(data, self._form)
        return Stored(found, photos["vectors"], photos["layout"])

    def sketch(self, key: str) -> bytes:
        """Empty if there is none."""
        query = "SELECT CAST(sketch AS BLOB) FROM wholes JOIN sketches USING (id) WHERE key = ?"
        row = self.sql.execute(query, (key,)).fetchone()
        return bytes(row[0] or b"") if row else b""

    def wholes(self, batch: int = 4096) -> Iterator[tuple[list[str], NDArray[Any]]]:
        """Every key with its whole photo's vector, (photos, features), in batches."""
        if not self.sql.execute("SELECT 1 FROM wholes").fetchone():
            return
        shape = self._form["vectors"]
        size = shape.base.itemsize * shape.shape[-1]
        cursor = self.sql.execute("SELECT key, vector FROM wholes WHERE length(vector) = ?", (size,))
        while rows := cursor.fetchmany(batch):
            vectors = np.frombuffer(b"".join([row[1] for row in rows]), shape.base)
            yield [row[0] for row in rows], vectors.reshape(len(rows), -1)

    def drop(self, keys: Iterable[str]) -> None:
        with self.sql:
            for key in keys:
                self._drop(key)

    def _drop(self, key: str) -> None:
        if row := self.sql.execute("SELECT id FROM wholes WHERE key = ?", (key,)).fetchone():
            for table in ("wholes", "regions", *(("checksums", "sketches") if self.format > 1 else ())):
                self.sql.execute(f"DELETE FROM {table} WHERE id = ?", row)

    @cached_property
    def _form(self) -> np.dtype[np.void]:
        try:
            kind, vectors, layout = json.loads(self.sql.execute("SELECT description FROM form").fetchone()[0])
            return np.dtype([("vectors", kind, tuple(vectors)), ("layout", np.uint8, tuple(layout))])
        except (ValueError, TypeError) as error:
            raise sqlite3.DatabaseError(f"{self.path} does not say what its vectors are like") from error

    def is_sound(self) -> bool:
        try:
            return super().is_sound() and (not self.format or next(self.wholes(1), True) is not None)
        except sqlite3.DatabaseError:
            return False


def _checksum(*parts: bytes | None) -> int:
    return xxhash.xxh32_intdigest(b"".join(part or b"" for part in parts))
