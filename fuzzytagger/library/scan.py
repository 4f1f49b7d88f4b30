"""Walking folders, and comparing what is there with the index."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.errors import cause_of
from fuzzytagger.index import cache
from fuzzytagger.index.index import Index
from fuzzytagger.metadata.names import PHOTO_SUFFIXES, stamp

log = logging.getLogger(__name__)


class Known(NamedTuple):
    """The cache's row of a photo."""

    id: int
    state: str
    stamp: str
    model: str
    mark: str


class Sighting(NamedTuple):
    path: str
    stamp: str  # empty if the file is gone
    known: Known | None

    @property
    def unchanged(self) -> bool:
        return bool(self.known and self.known.state == "present" and self.known.stamp == self.stamp != "")


def walk(root: Path, exclude: Sequence[str]) -> Iterator[tuple[str, list[str], set[str]]]:
    """Each folder, with the photos in it and the names of all its files."""

    def complain(error: OSError) -> None:
        log.warning("%s: %s", error.filename, cause_of(error))

    for folder, folders, names in os.walk(root, onerror=complain):
        folders[:] = sorted(name for name in folders if name[0] not in ".@#")
        photos = [n for n in names if n[0] != "." and os.path.splitext(n)[1].lower() in PHOTO_SUFFIXES]
        yield folder, sorted(photos), set(names)


def survey(index: Index, root: Path, exclude: Sequence[str], *, dry_run: bool = False) -> Iterator[Sighting]:
    """Every photo below a folder, then each one of the index that is gone. An empty folder goes offline."""
    query = "SELECT name, id, state, stamp, model, mark FROM photos WHERE folder = ? AND state != 'deleted'"
    visited = set()
    for folder, photos, names in walk(root, exclude):
        if not names:
            continue
        visited.add(cache.folder_bytes(folder))
        rows = index.cache.sql.execute(query, (cache.folder_bytes(folder),))
        known = {os.fsdecode(name): Known(*row) for name, *row in rows}
        for name in photos:
            try:
                yield Sighting(os.path.join(folder, name), stamp(Path(folder, name), names), known.get(name))
            except FileNotFoundError:
                names.discard(name)
        yield from (Sighting(os.path.join(folder, n), "", row) for n, row in known.items() if n not in names)
    folders = "SELECT DISTINCT folder FROM photos WHERE folder >= ? AND folder < ?"
    for (left,) in index.cache.sql.execute(folders, cache.below(root)).fetchall():
        if left not in visited:
            rows_left = index.cache.sql.execute(query, (left,)).fetchall()
            if _is_offline(Path(os.fsdecode(left)), root):
                if not dry_run:
                    mark_offline(index, [row[1] for row in rows_left])
                continue
            for name, *row in rows_left:
                if not os.path.lexists(left + name):
                    yield Sighting(os.fsdecode(left + name), "", Known(*row))


def mark_offline(index: Index, ids: list[int]) -> None:
    for page in index.pages_of(ids):
        with index.writing():
            for entry in index.by_ids(page):
                if entry.state == "present":
                    index.put(replace(entry, state="offline"))


def _is_offline(folder: Path, root: Path) -> bool:
    """Whether the nearest folder that is still there is empty, as the mount point of an absent drive is."""
    for nearest in (folder, *folder.parents):
        try:
            return not os.listdir(nearest)
        except FileNotFoundError:
            if nearest == root:
                return True
        except OSError:
            return True
    return True
