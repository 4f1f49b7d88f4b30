"""Region vectors and sketches, kept so that retraining and searching by example decode nothing."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzytagger import storage
from fuzzytagger.index.database import Database
from fuzzytagger.index.index import Index
from fuzzytagger.index.schema import IN_LIST

log = logging.getLogger(__name__)

FORMAT = 4
# Each frame of a film is stored as a photo is, so that a search finds it. The first has the film's key,
# and the others have that key, this mark and a number.
FRAME_MARK = "#"

# The whole photo's vector stands apart from its regions', so that a search reads a seventh of the bytes.
SCHEMA = """
CREATE TABLE IF NOT EXISTS wholes (id INTEGER PRIMARY KEY, key TEXT UNIQUE, vector BLOB);
CREATE TABLE IF NOT EXISTS regions (id INTEGER PRIMARY KEY, vectors_and_layout BLOB);
CREATE TABLE IF NOT EXISTS details (id INTEGER PRIMARY KEY, detail BLOB);
CREATE TABLE IF NOT EXISTS checksums (id INTEGER PRIMARY KEY, checksum INTEGER);
CREATE TABLE IF NOT EXISTS sketches (id INTEGER PRIMARY KEY, sketch BLOB);
CREATE TABLE IF NOT EXISTS frames (id INTEGER PRIMARY KEY, film TEXT, number INTEGER, seconds REAL);
CREATE INDEX IF NOT EXISTS frames_by_film ON frames (film);
CREATE TABLE IF NOT EXISTS form (description TEXT PRIMARY KEY);
"""
# The first format had neither checksums, sketches nor details. The last two need the photo to be decoded.
FROM_FIRST_FORMAT = """
INSERT OR IGNORE INTO checksums
SELECT id, checksum(CAST(key AS BLOB), vector, vectors_and_layout) FROM wholes JOIN regions USING (id)
WHERE id NOT IN (SELECT id FROM checksums);
"""


class Described(Protocol):
    """One photo, as a feature set has described it."""

    @property
    def vectors(self) -> NDArray[Any]: ...
    @property
    def layout(self) -> NDArray[np.uint8]: ...
    @property
    def detail(self) -> NDArray[np.uint8] | None: ...
    @property
    def sketch(self) -> bytes: ...
    @property
    def frames(self) -> Sequence[tuple[float, "Described"]]:
        """Of a film, each frame's time in seconds and its description."""


class Stored(NamedTuple):
    keys: list[str]
    vectors: NDArray[Any]  # (photos, regions, features)
    layouts: NDArray[np.uint8]  # (photos, rows, columns)
    details: NDArray[np.uint8] | None  # (photos, bytes), with zeros for a photo that has none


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

    def add(self, photos: Iterable[tuple[str, Described]]) -> list[int]:
        """Store each photo under its key, and return the ids of the vectors. A key keeps its id."""
        ids = []
        with self.sql:
            for key, photo in photos:
                free = self._drop(key)
                if not photo.frames:
                    ids.append(self._insert(next(iter(free), None), key, photo))
                for number, (seconds, frame) in enumerate(photo.frames):
                    id = self._insert(free.pop(0) if free else None, _frame_key(key, number), frame)
                    self.sql.execute("REPLACE INTO frames VALUES (?, ?, ?, ?)", (id, key, number, seconds))
                    ids.append(id)
        return ids

    def _insert(self, id: int | None, key: str, photo: Described) -> int:
        vectors, layout = photo.vectors, photo.layout
        form = json.dumps([vectors.dtype.str, vectors.shape, layout.shape])
        self.sql.execute("INSERT OR IGNORE INTO form VALUES (?)", (form,))
        whole, rest = vectors[0].tobytes(), vectors[1:].tobytes() + layout.tobytes()
        detail = b"" if photo.detail is None else photo.detail.tobytes()
        row = self.sql.execute("INSERT INTO wholes (id, key, vector) VALUES (?, ?, ?)", (id, key, whole))
        checksum = _checksum(key.encode(), whole, rest, detail)
        values = {"regions": rest, "details": detail, "checksums": checksum, "sketches": photo.sketch}
        for table, value in values.items():
            self.sql.execute(f"REPLACE INTO {table} VALUES (?, ?)", (row.lastrowid, value))
        return row.lastrowid or 0

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that this thread reads inside is of one moment. Writers don't wait for it."""
        with self.sql:
            self.sql.execute("BEGIN")
            yield

    @property
    def form(self) -> np.dtype[Any]:
        """The type and shape of one photo's vectors. It is known once any are stored."""
        return self._form["vectors"]

    def last_id(self) -> int:
        """0 if none are stored."""
        return int(self.sql.execute("SELECT coalesce(max(id), 0) FROM wholes").fetchone()[0])

    def ids_of(self, keys: Sequence[str]) -> list[int]:
        """Of those that are stored, with all the frames of films, in any order."""
        query = f"SELECT id FROM wholes WHERE key {IN_LIST} UNION SELECT id FROM frames WHERE film {IN_LIST}"
        return [id for (id,) in self.sql.execute(query, (json.dumps(keys),) * 2)]

    def frames_of(self, keys: Sequence[str]) -> dict[str, dict[str, float]]:
        """For those of the keys that are films, the times of their frames, by the keys that `read` takes."""
        query = f"SELECT film, number, seconds FROM frames WHERE film {IN_LIST} ORDER BY number"
        films: dict[str, dict[str, float]] = {}
        for film, number, seconds in self.sql.execute(query, (json.dumps(keys),)):
            films.setdefault(film, {})[_frame_key(film, number)] = seconds
        return films

    def keys_of(self, ids: Sequence[int]) -> dict[int, str]:
        """By id and in their order. The key is empty where nothing is stored, and may be a frame's."""
        query = """SELECT value, coalesce(wholes.key, '') FROM json_each(?)
            LEFT JOIN wholes ON wholes.id = value"""
        return dict(self.sql.execute(query, (json.dumps(ids),)))

    def read(self, keys: Sequence[str]) -> Stored:
        """Those of the keys that are stored and sound, in their order."""
        query = """SELECT CAST(vector AS BLOB), CAST(vectors_and_layout AS BLOB), CAST(detail AS BLOB),
            checksum FROM wholes LEFT JOIN regions USING (id) LEFT JOIN details USING (id)
            LEFT JOIN checksums USING (id) WHERE key = ?"""
        found, data, details, damaged = [], bytearray(), [], 0
        for key in keys:
            if row := self.sql.execute(query, (key,)).fetchone():
                whole, rest, detail, checksum = row
                if _checksum(key.encode(), whole, rest, detail) == checksum:
                    found.append(key)
                    data += whole + rest
                    details.append(detail or b"")
                else:
                    damaged += 1
        if damaged:
            log.warning(
                "%s: what it holds of %d of the photos is damaged, and is not used", self.path, damaged
            )
        if not found:
            return Stored([], np.zeros((0, 0, 0)), np.zeros((0, 0, 0), np.uint8), None)
        photos, size = np.frombuffer(data, self._form), max(map(len, details))
        padded = np.frombuffer(b"".join(detail.ljust(size, b"\0") for detail in details), np.uint8)
        return Stored(found, photos["vectors"], photos["layout"], padded.reshape(-1, size) if size else None)

    def sketch(self, key: str) -> bytes:
        """Empty if there is none."""
        query = "SELECT CAST(sketch AS BLOB) FROM wholes JOIN sketches USING (id) WHERE key = ?"
        row = self.sql.execute(query, (key,)).fetchone()
        return bytes(row[0] or b"") if row else b""

    def wholes(self, batch: int = 4096) -> Iterator[tuple[list[str], NDArray[Any]]]:
        """Every key with its whole photo's vector, (photos, features), in batches. A film has several."""
        if not self.sql.execute("SELECT 1 FROM wholes").fetchone():
            return
        shape = self._form["vectors"]
        size = shape.base.itemsize * shape.shape[-1]
        cursor = self.sql.execute("SELECT key, vector FROM wholes WHERE length(vector) = ?", (size,))
        while rows := cursor.fetchmany(batch):
            vectors = np.frombuffer(b"".join([row[1] for row in rows]), shape.base)
            yield [entry_key(row[0]) for row in rows], vectors.reshape(len(rows), -1)

    def drop(self, keys: Iterable[str]) -> list[int]:
        """It returns the ids that they had."""
        with self.sql:
            return [id for key in keys for id in self._drop(key)]

    def _drop(self, key: str) -> list[int]:
        """The ids that are now free, the key's own first."""
        query = "SELECT id FROM wholes WHERE key = ? OR key BETWEEN ? AND ? ORDER BY key"
        rows = self.sql.execute(query, (key, key + FRAME_MARK, f"{key}{FRAME_MARK}~")).fetchall()
        if rows:
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'form'"  # of any format
            for (table,) in self.sql.execute(tables).fetchall():
                self.sql.executemany(f"DELETE FROM {table} WHERE id = ?", rows)
        return [id for (id,) in rows]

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


def entry_key(key: str) -> str:
    """The `Entry.key` of the photo or film that a stored key belongs to."""
    return key.partition(FRAME_MARK)[0]


def _frame_key(film: str, number: int) -> str:
    return f"{film}{FRAME_MARK}{number}" if number else film


def _checksum(*parts: bytes | None) -> int:
    return xxhash.xxh32_intdigest(b"".join(part or b"" for part in parts))
