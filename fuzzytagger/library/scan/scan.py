"""Comparing what is in a folder with the index."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.index.index import Index
from fuzzytagger.index.lookup import KnownPhoto
from fuzzytagger.library.scan.listing import Listing, Tree
from fuzzytagger.library.scan.passed_over import Counts, PassedOver
from fuzzytagger.library.shots import stem_and_rank
from fuzzytagger.metadata.names import is_draft, without_change_times

DRAFT_SECONDS = 3600  # a draft this old was left by a kill; a younger one may be another process's


class FoundPhoto(NamedTuple):
    path: str
    stamp: str
    known: KnownPhoto | None

    @property
    def unchanged(self) -> bool:
        return bool(self.known and self.known.stamp == self.stamp)


class Scan:
    """One pass over a tree or a part of it. It changes no entry, but removes old drafts."""

    def __init__(self, index: Index, tree: Tree, *, dry_run: bool = False) -> None:
        self.tree, self.root = tree, tree.root
        # What `photos` has found besides, once it has run to its end.
        self.missing: dict[str, dict[str, KnownPhoto]] = {}  # by folder and name; perhaps only excluded
        self.returned: list[int] = []  # the ids of offline photos that are back, unchanged
        self.newcomers: set[str] = set()  # the sizes and times of the photos that the index lacks
        self.mount_points: set[str] = set()
        self.familiar_folders: list[str] = []  # those that still hold a photo of the index
        self.passed_over: dict[str, Counts] = {}  # by folder
        self._index, self._dry_run = index, dry_run

    def photos(self, start: Path | None = None, *, unchanged: bool = False) -> Iterator[FoundPhoto]:
        """The photos that are new or changed, or with `unchanged` all of them."""
        find, visited = self._index.find, set[str]()
        for listing in self.tree.listings(start):
            folder, stamps = listing.folder, listing.stamps
            visited.add(folder)
            self._remove_drafts(listing)
            if listing.mounted:
                self.mount_points.add(folder)
            if listing.passed_over:
                self.passed_over[folder] = dict(listing.passed_over)
            indexed = find.stamps_in(folder)
            if not indexed.keys().isdisjoint(stamps):
                self.familiar_folders.append(folder)
            if stamps != indexed or unchanged:
                yield from (photo for photo in self._compare(listing) if unchanged or not photo.unchanged)
        for folder in find.folders_below(start or self.root):
            if folder not in visited and (known := find.known_in(folder)):
                self.missing[folder] = known
        if not self._dry_run:
            PassedOver(self._index).note(start or self.root, self.passed_over)

    def _compare(self, listing: Listing) -> Iterator[FoundPhoto]:
        known = self._index.find.known_in(listing.folder)
        for name, stamp in sorted(listing.stamps.items(), key=lambda item: (stem_and_rank(item[0]), item)):
            photo = FoundPhoto(os.path.join(listing.folder, name), stamp, known.pop(name, None))
            if not photo.known:
                self.newcomers.add(without_change_times(stamp))
            elif photo.unchanged and photo.known.state == "offline":
                self.returned.append(photo.known.id)
            yield photo
        if known:
            self.missing[listing.folder] = known

    def _remove_drafts(self, listing: Listing) -> None:
        """By their change time, since a draft already carries its photo's modification time."""
        for name, status in listing.others.items():
            if not self._dry_run and is_draft(name) and time.time() - status.st_ctime > DRAFT_SECONDS:
                with suppress(OSError):
                    os.unlink(os.path.join(listing.folder, name))
