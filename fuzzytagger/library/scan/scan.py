"""Comparing what is in a folder with the index."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.index import cache
from fuzzytagger.index.index import Index
from fuzzytagger.library.scan import offline
from fuzzytagger.library.scan.listing import Listing, Tree
from fuzzytagger.metadata.names import is_draft

log = logging.getLogger(__name__)

DRAFT_SECONDS = 3600  # a draft this old was left by a kill; a younger one may be another process's

_IN_FOLDER = "FROM photos WHERE folder = ? AND state != 'deleted'"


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


def content_of(stamp: str) -> str:
    """The part of a stamp that a move or a new mode leaves as it is: all but the change times."""
    return " ".join([part.rpartition(".")[0] for part in stamp.split()])


def known_at(index: Index, path: str) -> Known | None:
    query = f"SELECT id, state, stamp, model, mark {_IN_FOLDER} AND name = ?"
    row = index.cache.sql.execute(query, cache.split(path)).fetchone()
    return Known(*row) if row else None


def survey(index: Index, root: Path, exclude: Sequence[str], *, dry_run: bool = False) -> Iterator[Sighting]:
    """Every photo below a folder, then each one of the index that is gone. An empty folder goes offline."""
    scan = Scan(index, root, exclude, dry_run=dry_run)
    yield from scan.sightings(unchanged=True)
    for complaint in scan.tree.complaints:
        log.warning("%s", complaint)


class Scan:
    """One pass over a root or a part of it. It also removes old drafts and marks what is offline or back."""

    def __init__(self, index: Index, root: Path, exclude: Sequence[str], *, dry_run: bool = False) -> None:
        self.index, self.root, self.dry_run = index, root, dry_run
        self.tree = Tree(root, exclude, index)
        self.photos = self.went_offline = 0

    def sightings(
        self, start: Path | None = None, *, unchanged: bool = False, witnessed: bool = False
    ) -> Iterator[Sighting]:
        """The photos that are new or changed, then those that are gone. See `is_away` for `witnessed`."""
        drives = offline.mount_points(self.index)
        mounted, retired, visited, newcomers = set[str](), set[str](), set[bytes](), set[str]()
        missed: dict[str, dict[str, Known]] = {}
        for listing in self.tree.listings(start):
            folder, stamps = listing.folder, listing.stamps
            visited.add(cache.folder_bytes(folder))
            self.photos += len(stamps)
            self._remove_drafts(listing)
            if listing.mounted:
                mounted.add(folder)
            indexed = self._stamps(folder)
            if drives and not indexed.keys().isdisjoint(stamps):
                # Its photos are here and it is not, so they were copied off the drive for good.
                retired |= drives.intersection(map(str, [folder, *Path(folder).parents])) - mounted
            if stamps == indexed and not unchanged:
                continue
            known = self._known(folder)
            known |= self._welcome_back(known, stamps)
            for name in sorted(stamps):
                sighting = Sighting(os.path.join(folder, name), stamps[name], known.pop(name, None))
                if not sighting.known:
                    newcomers.add(content_of(sighting.stamp))
                if unchanged or not sighting.unchanged:
                    yield sighting
            if known:
                missed[folder] = known
        if not self.dry_run:
            offline.note_mount_points(self.index, mounted, {p for p in retired if not os.path.ismount(p)})
        for folder in self._unvisited(start or self.root, visited):
            missed[folder] = self._known(folder)
        for folder, known in missed.items():
            yield from self._gone(Path(folder), known, newcomers, witnessed)

    def _welcome_back(self, known: dict[str, Known], stamps: dict[str, str]) -> dict[str, Known]:
        """Photos that are as they left are not read, or plugging in a drive would read all of it."""
        back = {n: row for n, row in known.items() if row.state == "offline" and row.stamp == stamps.get(n)}
        if not self.dry_run:
            offline.mark_back(self.index, [row.id for row in back.values()])
        return {name: row._replace(state="present") for name, row in back.items()}

    def _gone(
        self, folder: Path, known: dict[str, Known], newcomers: set[str], witnessed: bool
    ) -> Iterator[Sighting]:
        """A photo that is only excluded is not gone. One that left a folder empty may have moved."""
        if not known:
            return
        away = offline.is_away(self.index, folder, self.root, witnessed=witnessed)
        emptied = away and not offline.is_away(self.index, folder, self.root, witnessed=True)
        absent = []
        for name, row in known.items():
            if away and not (emptied and content_of(row.stamp) in newcomers):
                absent += [row.id] * (row.state == "present")
            elif is_missing(path := os.path.join(folder, name)):
                yield Sighting(path, "", row)
        if not self.dry_run:
            self.went_offline += len(absent)
            offline.mark_offline(self.index, absent)

    def _stamps(self, folder: str) -> dict[str, str]:
        """By name. One row for a folder costs a fraction of one for each photo, and no name holds a slash."""
        pair = "name || '/' || CASE state WHEN 'present' THEN stamp ELSE '' END"
        query = f"SELECT CAST(group_concat({pair}, '/') AS BLOB) {_IN_FOLDER}"
        (joined,) = self.index.cache.sql.execute(query, (cache.folder_bytes(folder),)).fetchone()
        parts = iter(os.fsdecode(joined).split("/") if joined else ())
        return dict(zip(parts, parts, strict=True))

    def _known(self, folder: str) -> dict[str, Known]:
        query = f"SELECT name, id, state, stamp, model, mark {_IN_FOLDER}"
        rows = self.index.cache.sql.execute(query, (cache.folder_bytes(folder),))
        return {os.fsdecode(name): Known(*row) for name, *row in rows}

    def _unvisited(self, start: Path, visited: set[bytes]) -> Iterator[str]:
        query = "SELECT DISTINCT folder FROM photos WHERE folder >= ? AND folder < ?"
        folders = self.index.cache.sql.execute(query, cache.below(start)).fetchall()
        return (os.fsdecode(folder) for (folder,) in folders if folder not in visited)

    def _remove_drafts(self, listing: Listing) -> None:
        """By their change time, since a draft already carries its photo's modification time."""
        for name, status in listing.others.items():
            if not self.dry_run and is_draft(name) and time.time() - status.st_ctime > DRAFT_SECONDS:
                with suppress(OSError):
                    os.unlink(os.path.join(listing.folder, name))


def is_missing(path: str) -> bool:
    """Certainly not there, unlike a file that a failing disk or a missing permission hides."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
