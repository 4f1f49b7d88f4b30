"""A flat file beside the vectors, with a short summary of each photo, that a search can read whole.

The summary of the vectors with id n is row n. The file is disposable and is never trusted. A row's 32-bit
words add up to a *seal* that follows from its id and its vectors' checksum, and a row without vectors is all
zero. So a reader can tell a row that is missing, stale, damaged or half written, and makes it again. That is
also why writers need no lock, and why a failed write does no harm.
"""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.index.vectors import Vectors

log = logging.getLogger(__name__)

BLOCK = 2048  # rows that are read and checked together, few enough to stay in the processor's cache
MANY_BLOCKS = 3  # making more than these again takes long enough to tell the owner
MOST_THREADS = 4  # more would only wait for memory and for one another
SUFFIX = ".summaries"
# It is odd, so that no seal is zero. Its parameter is the version of the summaries.
SEAL = "(checksum * (2 * id + 1) + ?) & 0xFFFFFFFF | 1"

Measure = Callable[[NDArray[np.void]], NDArray[np.float32]]  # from summaries to a value or a row for each
Measured = tuple[NDArray[np.intp], NDArray[np.float32]]


class Summariser(Protocol):
    @property
    def dtype(self) -> np.dtype[np.void]:
        """That of one summary."""

    @property
    def version(self) -> int:
        """32 bits that change whenever the summaries would."""

    def summarise(self, vectors: NDArray[Any]) -> NDArray[np.void]:
        """One summary for each of the photos (photos, regions, features)."""


class SummaryTable:
    def __init__(self, vectors: Vectors, summariser: Summariser) -> None:
        self._vectors, self._summariser = vectors, summariser
        self._row = np.dtype([("summary", summariser.dtype), ("balance", np.uint32)], align=True)
        self.path = vectors.path.with_suffix(f".{self._row.itemsize}{SUFFIX}")

    def add(self, ids: Sequence[int]) -> None:
        """Summarise vectors that were just stored, so that no search has to."""
        with self._vectors.snapshot():
            _write(self.path, ids, self._make(ids))

    def scan(self, measure: Measure, only: NDArray[np.intp] | None = None) -> Measured:
        """The ids of all sound vectors, or of `only` some, in order, and the measures of their summaries.

        Call it inside a snapshot of the vectors. `measure` runs in several threads at once.
        """
        is_wanted = np.full((self._vectors.last_id() // BLOCK + 1, BLOCK), only is None)
        if only is not None:
            is_wanted.flat[only] = True
        starts = (np.flatnonzero(is_wanted.any(axis=1)) * BLOCK).tolist() or [0]

        def measured(start: int, rows: NDArray[np.void], seals: NDArray[np.uint32]) -> Measured:
            chosen = np.flatnonzero((seals != 0) & is_wanted[start // BLOCK])
            return start + chosen, measure((rows if len(chosen) == BLOCK else rows[chosen])["summary"])

        def measured_if_sound(start: int, total: int) -> Measured | None:
            seals = _seals(rows := self._read(start))
            return measured(start, rows, seals) if seals.sum(dtype=np.int64) == total else None

        def measured_after_mending(start: int) -> Measured:
            return measured(start, rows := self._mend(start), _seals(rows))

        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
            sound = list(threads.map(measured_if_sound, starts, map(self._total_of_seals, starts)))
        if (unsound := sound.count(None)) > MANY_BLOCKS:
            log.info("Preparing up to %s photos for searches by likeness, once", f"{unsound * BLOCK:,}")
        blocks = [block or measured_after_mending(start) for start, block in zip(starts, sound, strict=True)]
        return np.concatenate([ids for ids, _ in blocks]), np.concatenate([each for _, each in blocks])

    def _read(self, start: int) -> NDArray[np.void]:
        """Zeros stand in for what can't be read."""
        data, count = np.empty(BLOCK * self._row.itemsize, np.uint8), 0
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(start * self._row.itemsize)
            count = file.readinto(data.data)
        data[count:] = 0
        return data.view(self._row)

    def _total_of_seals(self, start: int) -> int:
        query = f"SELECT coalesce(sum({SEAL}), 0) FROM checksums WHERE id BETWEEN ? AND ?"
        values = self._summariser.version, start, start + BLOCK - 1
        return int(self._vectors.sql.execute(query, values).fetchone()[0])

    def _due_seals(self, first: int, last: int) -> dict[int, int]:
        """By id, the seals that the rows should have."""
        query = f"SELECT id, {SEAL} FROM checksums WHERE id BETWEEN ? AND ?"
        return dict(self._vectors.sql.execute(query, (self._summariser.version, first, last)))

    def _mend(self, start: int) -> NDArray[np.void]:
        rows, due = self._read(start), self._due_seals(start, start + BLOCK - 1)
        wrong = np.flatnonzero(_seals(rows) != [due.get(id, 0) for id in range(start, start + BLOCK)])
        ids = (start + wrong).tolist()
        rows[wrong] = made = self._make(ids)
        if not self.path.exists():
            for other in _tables_of(self._vectors):  # another release's, with rows of another size
                with suppress(OSError):
                    other.unlink()
        _write(self.path, ids, made)
        return rows

    def _make(self, ids: Sequence[int]) -> NDArray[np.void]:
        """A row for each id. It is zero if the vectors are missing or damaged."""
        rows, keys = np.zeros(len(ids), self._row), self._vectors.keys_of(ids)
        stored = self._vectors.read(list(keys.values()))
        if stored.keys:
            sound = set(stored.keys)
            at = [row for row, id in enumerate(ids) if keys.get(id) in sound]
            rows["summary"][at] = self._summariser.summarise(stored.vectors)
            due = np.array([self._due_seals(ids[row], ids[row])[ids[row]] for row in at], np.uint32)
            rows["balance"][at] = due - _seals(rows)[at]
        return rows


def erase(vectors: Vectors, ids: Sequence[int]) -> None:
    """Leave no trace of vectors that were dropped."""
    for path in _tables_of(vectors):
        _write(path, ids, np.zeros((len(ids), int(path.suffixes[-2][1:])), np.uint8))


def _tables_of(vectors: Vectors) -> list[Path]:
    """A table's name is that of the vectors, then the size of its rows."""
    return [
        path
        for path in vectors.path.parent.glob(f"*{SUFFIX}")
        for stem, _, size in [path.stem.rpartition(".")]
        if stem == vectors.path.stem and size.isdecimal()
    ]


def _seals(rows: NDArray[np.void]) -> NDArray[np.uint32]:
    return np.asarray(np.einsum("ij->i", rows.view(np.uint32).reshape(-1, rows.itemsize // 4)))


def _write(path: Path, ids: Sequence[int], rows: NDArray[Any]) -> None:
    with suppress(OSError):  # on a full or read-only disk, each search makes the rows that it needs
        path.touch()
        with path.open("r+b") as file:
            for id, row in zip(ids, rows, strict=True):
                file.seek(id * row.nbytes)
                file.write(row.tobytes())
