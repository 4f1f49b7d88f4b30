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
from fuzzytagger.index.features import FeatureStore
from fuzzytagger.places import cache_folder
from fuzzytagger.vision.interface import Executor, FeatureSet
from fuzzytagger.vision.regions import Regions

FORMAT = 2  # in the file's name, so that each release finds only what it can read
BLOCK = 1 << 20


class FeatureCache:
    def __init__(self, features: FeatureSet) -> None:
        self.path = cache_folder() / "features" / f"{features.name}.{features.version}.{FORMAT}.sqlite"

    def describe(
        self, photos: Sequence[Path], executor: Executor
    ) -> Iterator[tuple[Path, Regions | PhotoError]]:
        """Each photo's regions, in any order. Only those that were never seen go to the executor."""
        try:
            with closing(FeatureStore(self.path)) as store:
                store.prepare(FORMAT)
                yield from _describe(store, photos, executor)
        except sqlite3.Error as error:
            raise TaggerError(f"{self.path}: {error}; this is only a cache, and can be deleted") from None


def _describe(
    store: FeatureStore, photos: Sequence[Path], executor: Executor
) -> Iterator[tuple[Path, Regions | PhotoError]]:
    in_flight: deque[tuple[Path, bytes, Future[Regions]]] = deque()

    def finish_first() -> tuple[Path, Regions | PhotoError]:
        path, digest, future = in_flight.popleft()
        try:
            regions = future.result()
        except PhotoError as error:
            return path, error
        store.put(digest, _pack(regions))
        return path, regions

    for path in photos:
        try:
            digest = _digest(path)
        except OSError as error:
            yield path, PhotoError(path, cause_of(error))
            continue
        if found := store.get(digest):
            yield path, _unpack(found)
            continue
        in_flight.append((path, digest, executor.submit(path)))
        if len(in_flight) >= executor.capacity:
            yield finish_first()
    while in_flight:
        yield finish_first()


def _digest(path: Path) -> bytes:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            digest.update(block)
    return digest.digest()


def _pack(regions: Regions) -> bytes:
    data = io.BytesIO()
    for array in (regions.vectors, regions.layout, regions.detail):
        if array is not None:
            np.save(data, array, allow_pickle=False)
    return data.getvalue()


def _unpack(arrays: bytes) -> Regions:
    data = io.BytesIO(arrays)
    vectors, layout = np.load(data), np.load(data)
    return Regions(vectors, layout, detail=np.load(data) if data.tell() < len(arrays) else None)
