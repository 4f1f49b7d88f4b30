"""Tagging and undoing: the sync step over the photos and folders that the owner names."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.index.index import Index
from fuzzytagger.library import corrections
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.report import Outcome, Report
from fuzzytagger.library.scan.listing import Tree
from fuzzytagger.library.scan.offline import mark_offline
from fuzzytagger.library.scan.scan import Sighting, survey
from fuzzytagger.library.sync import Amend, Sync
from fuzzytagger.metadata.names import PHOTO_SUFFIXES

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.vision.interface import Executor

log = logging.getLogger(__name__)

Each = Callable[[Outcome], None]


class Tally:
    """Counts outcomes, and passes each on to the caller."""

    def __init__(self, each: Each | None) -> None:
        self.report, self.each = Report(), each

    def add(self, outcome: Outcome) -> None:
        self.report.count(outcome)
        if self.each:
            self.each(outcome)

    def all(self, outcomes: Iterable[Outcome]) -> Report:
        for outcome in outcomes:
            self.add(outcome)
        return self.report


def tag(
    library: Library, paths: Sequence[Path], executor: Executor, dry_run: bool, each: Each | None
) -> Report:
    tally, version = Tally(each), library.predictor().version
    at_rest = {"", "failed"} | ({"pending"} if library.settings.write == "none" else set())

    def skip(sighting: Sighting) -> bool:
        known = sighting.known
        if not (known and sighting.unchanged and known.mark in at_rest):
            return False
        if known.mark == "failed":
            (entry,) = library.index.by_ids([known.id])
            tally.add(Outcome(Path(entry.path), error=entry.error, repeated=True))
        elif known.model != version:
            return False
        elif each:
            (entry,) = library.index.by_ids([known.id])
            tally.add(Outcome(Path(entry.path), Photo.of(entry, library.vocabulary)))
        else:
            tally.report.photos += 1
        return True

    def due() -> Iterator[Path]:
        for path in _existing(library.index, paths, tally, dry_run):
            if path.is_dir():
                sightings = survey(library.index, path, library.settings.exclude, dry_run=dry_run)
                yield from (Path(sighting.path) for sighting in sightings if not skip(sighting))
            elif Tree(path.parent, library.settings.exclude).includes(path):
                yield path
            else:  # a shell's `*` names excluded photos too
                log.info("%s: skipped, as it is hidden or excluded", path)

    if not dry_run:
        library.remember(path for path in paths if path.is_dir())
    return tally.all(Sync(library, executor, dry_run=dry_run, amend=corrections.claim).run(due()))


def undo(library: Library, paths: Sequence[Path], each: Each | None) -> Report:
    index, tally = library.index, Tally(each)
    sync = Sync(library, library.pool, amend=corrections.undo, offline=True, decode=False)
    named = list(_existing(index, paths, tally))
    tally.all(map(_afresh, sync.run(photos_in(library, named))))
    # The walk passes over photos that were excluded after they were tagged, and those that are offline.
    known = (index.by_ids(ids) for path in named for ids in index.pages_of(index.ids_at(path)))
    left = (entry for entries in known for entry in entries if entry.written and not entry.undone)
    outcomes = sync.run(Path(e.path) for e in left if e.state == "offline" or os.path.exists(e.path))
    return tally.all(map(_afresh, outcomes))


def correct(library: Library, paths: Sequence[Path], amend: Amend) -> Report:
    """A photo that is offline takes the correction too, and its file does when it is back."""
    tally = Tally(None)

    def photos() -> Iterator[Path]:
        for path in paths:
            entry = library.index.get(path)
            if path.is_dir():
                tally.add(Outcome(path, error="this is a folder; name the photos in it"))
            elif path.suffix.lower() not in PHOTO_SUFFIXES and path.exists():
                tally.add(Outcome(path, error="this is not a photo"))
            elif path.exists() or (entry and entry.state == "offline"):
                yield path
            else:
                tally.add(Outcome(path, error="there is no such photo"))

    outcomes = Sync(library, library.pool, amend=amend, offline=True).run(photos())
    return tally.all(outcome if outcome.photo else _afresh(outcome) for outcome in outcomes)


def photos_in(library: Library, paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            for listing in Tree(path, library.settings.exclude, library.index).listings():
                yield from (Path(listing.folder, name) for name in sorted(listing.stamps))
        else:
            yield path


def _afresh(outcome: Outcome) -> Outcome:
    """A request that came to nothing is a failure, even if its cause was reported before."""
    return replace(outcome, repeated=False)


def _existing(index: Index, paths: Sequence[Path], tally: Tally, dry_run: bool = False) -> Iterator[Path]:
    """Folders and photos, each once. Other files, which a shell's `*` brings along, are passed over."""
    folders = {path for path in paths if path.is_dir()}
    for path in dict.fromkeys(paths):
        if not os.path.exists(path):
            tally.add(Outcome(path, error="there is no such file or folder"))
            if not dry_run and not index.get(path):
                mark_offline(index, index.ids_at(path))
        elif folders.isdisjoint(path.parents) and (path in folders or path.suffix.lower() in PHOTO_SUFFIXES):
            yield path
