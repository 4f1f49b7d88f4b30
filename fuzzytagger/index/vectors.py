"""Region vectors, kept so that retraining and searching by example decode nothing."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger import storage
from fuzzytagger.index.database import Database
from fuzzytagger.index.index import Index

FORMAT = 1

# The whole photo's vector stands apart from its regions', so that a search reads a seventh of the bytes.
SCHEMA = """
CREATE TABLE IF NOT EXISTS wholes (id INTEGER PRIMARY KEY, key TEXT UNIQUE, vector BLOB);
CREATE TABLE IF NOT EXISTS regions (id INTEGER PRIMARY KEY, vectors_and_layout BLOB);
CREATE TABLE IF NOT EXISTS form (description TEXT PRIMARY KEY);
"""


class Vectors(Database):
    """The vectors of one version of one feature set, by `Entry.key`. Versions never share a file."""

    @classmethod
    def open(cls, index: Index, version: str) -> "Vectors":
        vectors = cls(index.folder / f"vectors-{version}.sqlite")
        if not vectors.path.exists() or not vectors.format:
            with index.writing():
                vectors.create(SCHEMA, FORMAT)
        storage.check_format(vectors.path, vectors.format, FORMAT)
        return vectors

    @classmethod
    def all_in(cls, folder: Path) -> list["Vectors"]:
        return [cls(path) for path in folder.glob("vectors-*.sqlite")]

    def __contains__(self, key: str) -> bool:
        return bool(self.sql.execute("SELECT 1 FROM wholes WHERE key = ?", (key,)).fetchone())

    def add(self, photos: Iterable[tuple[str, NDArray[Any], NDArray[np.uint8]]]) -> None:
        """Store each photo's key, vectors (regions, features) and layout."""
        with self.sql:
            for key, vectors, layout in photos:
                form = json.dumps([vectors.dtype.str, vectors.shape, layout.shape])
                self.sql.execute("INSERT OR IGNORE INTO form VALUES (?)", (form,))
                row = self.sql.execute(
                    "INSERT OR IGNORE INTO wholes (key, vector) VALUES (?, ?)", (key, vectors[0].tobytes())
                )
                if row.rowcount:
                    rest = vectors[1:].tobytes() + layout.tobytes()
                    self.sql.execute("INSERT INTO regions VALUES (?, ?)", (row.lastrowid, rest))

    def read(self, keys: Sequence[str]) -> tuple[NDArray[Any], NDArray[np.uint8]]:
        """The vectors (photos, regions, features) and layouts of one or more keys, which must be stored."""
        query = "SELECT vector, vectors_and_layout FROM wholes JOIN regions USING (id) WHERE key = ?"
        photos = np.empty(len(keys), self._form)
        rows = photos.view(np.uint8).reshape(len(keys), -1)
        for row, key in zip(rows, keys, strict=True):
            row.data[:] = b"".join(self.sql.execute(query, (key,)).fetchone())
        return photos["vectors"], photos["layout"]

    def wholes(self, batch: int = 4096) -> Iterator[tuple[list[str], NDArray[Any]]]:
        """Every key with its whole photo's vector, (photos, features), in batches."""
        cursor = self.sql.execute("SELECT key, vector FROM wholes")
        while rows := cursor.fetchmany(batch):
            vectors = np.frombuffer(b"".join([row[1] for row in rows]), self._form["vectors"].base)
            yield [row[0] for row in rows], vectors.reshape(len(rows), -1)

    def drop(self, keys: Iterable[str]) -> None:
        with self.sql:
            for key in keys:
                self.sql.execute(
                    "DELETE FROM regions WHERE id = (SELECT id FROM wholes WHERE key = ?)", (key,)
                )
                self.sql.execute("DELETE FROM wholes WHERE key = ?", (key,))

    @cached_property
    def _form(self) -> np.dtype[np.void]:
        kind, vectors, layout = json.loads(self.sql.execute("SELECT description FROM form").fetchone()[0])
        return np.dtype([("vectors", kind, tuple(vectors)), ("layout", np.uint8, tuple(layout))])
