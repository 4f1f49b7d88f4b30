"""Regions of a data set's photos, kept between runs. A photo is known by its bytes, wherever it lies."""

import io
import sqlite3
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import numpy as np
import xxhash

from fuzzytagger.errors import PhotoError, TaggerError, cause_of
from fuzzytagger.places import cache_folder
from fuzzytagger.vision.interface import Executor, FeatureSet
from fuzzytagger.vision.regions import Regions

FORMAT = 1  # in the file's name, so that each release finds only what it can read
BLOCK = 1 << 20


class FeatureCache:
    def __init__(self, features: FeatureSet) -> None:
        self.path = cache_folder() / "features" / f"{features.name}.{features.version}.{FORMAT}.sqlite"

    def describe(
        self, photos: Sequence[Path], executor: Executor
    ) -> Iterator[tuple[Path, Regions | PhotoError]]:
        """Each photo's regions, in any order. Only those that were never seen go to the executor."""
        try:
            with closing(self.open()) as database:
                yield from _describe(database, photos, executor)
        except sqlite3.Error as error:
            raise TaggerError(f"{self.path}: {error}; this is only a cache, and can be deleted") from None

    def open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        database.execute("PRAGMA journal_mode = WAL")  # a commit for each photo is then cheap
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS regions (digest BLOB PRIMARY KEY, arrays BLOB NOT NULL)")
        return database


def _describe(
    database: sqlite3.Connection, photos: Sequence[Path], executor: Executor
) -> Iterator[tuple[Path, Regions | PhotoError]]:
    flying: deque[tuple[Path, bytes, Future[Regions]]] = deque()

    def land() -> tuple[Path, Regions | PhotoError]:
        path, digest, future = flying.popleft()
        try:
            regions = future.result()
        except PhotoError as error:
            return path, error
        database.execute("INSERT OR REPLACE INTO regions VALUES (?, ?)", (digest, _pack(regions)))
        return path, regions

    for path in photos:
        try:
            digest = _digest(path)
        except OSError as error:
            yield path, PhotoError(path, cause_of(error))
            continue
        if found := database.execute("SELECT arrays FROM regions WHERE digest = ?", (digest,)).fetchone():
            yield path, _unpack(found[0])
            continue
        flying.append((path, digest, executor.submit(path)))
        if len(flying) >= executor.capacity:
            yield land()
    while flying:
        yield land()


def _digest(path: Path) -> bytes:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            digest.update(block)
    return digest.digest()


def _pack(regions: Regions) -> bytes:
    data = io.BytesIO()
    np.save(data, regions.vectors, allow_pickle=False)
    np.save(data, regions.layout, allow_pickle=False)
    return data.getvalue()


def _unpack(arrays: bytes) -> Regions:
    data = io.BytesIO(arrays)
    return Regions(np.load(data), np.load(data))
