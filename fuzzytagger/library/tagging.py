"""Tagging and undoing: the sync step over the photos and folders that the owner names."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.formats import PHOTO_SUFFIXES
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.journal import Action, Author
from fuzzytagger.index.schema import Work
from fuzzytagger.keywords import changes, plan
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.library import settings_changes
from fuzzytagger.library.gate import Access
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.report import Each, Outcome, Report, Tally
from fuzzytagger.library.scan.exclusion import Exclusions
from fuzzytagger.library.scan.listing import Tree
from fuzzytagger.library.scan.passed_over import kinds_of
from fuzzytagger.library.scan.scan import FoundPhoto, Scan
from fuzzytagger.library.sync.recorder import Heading, Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tagging:
    sync: Sync
    exclusions: Exclusions

    def tag(self, paths: Sequence[Path], dry_run: bool, each: Each | None) -> Report:
        tally, predictor, gone = Tally(each), self.sync.models.predictor(), set[Path]()
        trees = {path: self._tree(path, among=paths) for path in paths if path.is_dir()}

        def due() -> Iterator[Path]:
            for path in self._existing(paths, tally, dry_run):
                if path in trees:
                    scan = Scan(self.sync.index, trees[path], dry_run=dry_run)
                    for found in scan.photos(unchanged=True):
                        if not self._count_if_done(found, predictor, tally, in_full=each is not None):
                            yield Path(found.path)
                    for counts in scan.passed_over.values():
                        tally.report.passed_over.update(counts)
                    gone.update(missing := self._finish(scan, dry_run))
                    yield from missing
                elif self.includes(path):
                    yield path
                else:  # a shell's `*` names excluded photos too
                    log.info("%s: skipped, as it is hidden or excluded", path)

        if not dry_run:
            self.sync.register.add(
                self.sync.index, [path for path, tree in trees.items() if tree.is_wanted()]
            )
            for path in paths:
                settings_changes.rename_sidecars(self.sync, path, list(trees))
        request = Request(
            Access.TAG, lambda entry: changes.resume(entry.keywords), None, list(trees), gone, dry_run
        )
        report = tally.add_all(self.sync.run(due(), request))
        report.notes += settings_changes.words_left_behind(self.sync, paths)
        return report

    def undo(self, paths: Sequence[Path], author: Author, dry_run: bool, each: Each | None) -> Report:
        tally, index = Tally(each), self.sync.index
        recorder = Recorder(self.sync.journal, author, Heading(Action.UNDO))
        request = Request(
            Access.CORRECTION,
            lambda entry: changes.undo(entry.keywords),
            recorder,
            dry_run=dry_run,
            decode=False,
        )
        named = list(self._existing(paths, tally, dry_run))

        def photos() -> Iterator[Path]:
            """The index adds what the walk misses: photos that are offline, or were excluded later."""
            walked = set[str]()
            for path in self.photos_in(named):
                walked.add(str(path))
                yield path
            for ids in (ids for path in named for ids in index.pages_of(index.find.at_or_below(path))):
                yield from (
                    Path(e.path) for e in index.by_ids(ids) if e.path not in walked and _is_to_undo(e)
                )

        for outcome in self.sync.run(photos(), request):
            # A request that came to nothing is a failure, even if its cause was reported before.
            entries = index.by_ids([outcome.photo.id] if outcome.photo and outcome.error else [])
            is_done = any(not plan.holds_ours(entry.keywords) for entry in entries)
            tally.add(replace(outcome, error="" if is_done else outcome.error, repeated=False))
        return replace(tally.report, entry=recorder.number)

    def read_again(self, roots: Sequence[Path], tally: Tally) -> Report:
        """Take every photo in the folders into the index, whatever it has of them, and write none."""
        gone = set[Path]()

        def photos() -> Iterator[Path]:
            for root in roots:
                scan = Scan(self.sync.index, self._tree(root))
                yield from (Path(found.path) for found in scan.photos(unchanged=True))
                gone.update(missing := self._finish(scan, dry_run=False))
                yield from missing

        return tally.add_all(self.sync.run(photos(), Request(Access.READ_ONLY, roots=roots, seen_to_go=gone)))

    def photos_below(self, folders: Sequence[Path], among: Sequence[Path]) -> Iterator[Path]:
        """Those that `tag` would look at, and those that are offline. `among` are all the named paths."""
        index = self.sync.index
        for folder in folders:
            if folder.is_dir():
                yield from self.photos_in([folder], among)
            ids = index.find.offline_below(folder) if folder.is_dir() else index.find.at_or_below(folder)
            yield from (Path(entry.path) for entry, _ in index.to_show(ids) if entry.state != "deleted")

    def photos_in(self, paths: Iterable[Path], among: Sequence[Path] = ()) -> Iterator[Path]:
        for path in paths:
            if path.is_dir():
                for listing in self._tree(path, among).listings():
                    yield from (Path(listing.folder, name) for name in sorted(listing.stamps))
            else:
                yield path

    def includes(self, photo: Path) -> bool:
        """Whether it is neither hidden nor excluded."""
        return self._tree(photo.parent).includes(photo) and not self.exclusions.cover(photo)

    def _finish(self, scan: Scan, dry_run: bool) -> list[Path]:
        """Say which folders a scan had to leave out, and return the photos that are gone."""
        for complaint in scan.tree.complaints:
            log.warning("%s", complaint)
        return self.sync.presence.after_scan(scan, dry_run=dry_run).gone

    def _tree(self, root: Path, among: Sequence[Path] = ()) -> Tree:
        return Tree(root, self.exclusions.patterns_at(root, by_a_shell=len(among) > 1), self.sync.index)

    def _count_if_done(self, found: FoundPhoto, predictor: Predictor, tally: Tally, in_full: bool) -> bool:
        """Whether there is nothing to do for a photo. It is then counted, `in_full` with its keywords."""
        known, index = found.known, self.sync.index
        if not known or not found.unchanged:
            return False
        if known.work == Work.FAILED:
            (entry,) = index.by_ids([known.id])
            tally.add(Outcome(Path(entry.path), error=entry.error, repeated=True))
            return True
        is_behind = known.work == Work.UNWRITABLE or (known.work and not self.sync.gate.writes_nothing)
        if is_behind or not known.has_facts or known.mode != Mode.TAGGED or known.model != predictor.version:
            return False
        if in_full:
            ((entry, pending),) = index.to_show([known.id])
            photo = Photo.of(entry._replace(state="present"), predictor.vocabulary, pending)
            tally.add(Outcome(Path(entry.path), photo))
        else:
            tally.report.photos += 1
        return True

    def _existing(self, paths: Sequence[Path], tally: Tally, dry_run: bool) -> Iterator[Path]:
        """Folders and photos, each once. Other files, which a shell's `*` brings along, are passed over."""
        folders = {path for path in paths if path.is_dir()}
        for path in dict.fromkeys(paths):
            if not os.path.exists(path):
                tally.add(Outcome(path, error="there is no such file or folder"))
                if not dry_run and not self.sync.index.get(path):
                    self.sync.presence.note_missing_folder(path)
            elif not folders.isdisjoint(path.parents):
                continue
            elif path in folders or path.suffix.lower() in PHOTO_SUFFIXES:
                yield path
            else:
                tally.report.passed_over += kinds_of([path.name])


def _is_to_undo(entry: Entry) -> bool:
    is_there = entry.state == "offline" or (entry.state == "present" and os.path.exists(entry.path))
    return is_there and (bool(entry.keywords.predicted) or plan.holds_ours(changes.undo(entry.keywords)))
