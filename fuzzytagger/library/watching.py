"""What a daemon asks of the library: which photos in its folders need the sync step, and that step."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.index.index import Index
from fuzzytagger.index.lookup import KnownPhoto
from fuzzytagger.index.schema import Work
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.library import gate
from fuzzytagger.library.gate import Access, Gate
from fuzzytagger.library.register import nearest_above
from fuzzytagger.library.report import Outcome
from fuzzytagger.library.scan.exclusion import IGNORE_FILE, Exclusions
from fuzzytagger.library.scan.listing import Tree, is_photo_name
from fuzzytagger.library.scan.scan import Scan
from fuzzytagger.library.sync.presence import Presence, is_missing
from fuzzytagger.metadata.names import OnDisk, sidecar_names, stamp, takeout_name, without_change_times

if TYPE_CHECKING:
    from fuzzytagger.library.sync.sync import Sync


class FileState(Enum):
    IRRELEVANT = auto()  # excluded, no photo, or missing from both the folder and the index
    MISSING = auto()
    UNCHANGED = auto()
    CHANGED = auto()


@dataclass
class Due:
    """Paths for the sync step."""

    arrivals: list[str] = field(default_factory=list)
    backlog: list[str] = field(default_factory=list)  # these will not be written, so they can wait
    gone: list[str] = field(default_factory=list)
    corrected: list[str] = field(default_factory=list)  # their files lack a correction


@dataclass(frozen=True)
class ScanResult:
    due: Due
    changed: bool  # whether it found anything new, other than files that the disk will not give
    complaints: list[str]  # about folders that it had to leave out
    went_offline: int
    online: bool


@dataclass(frozen=True)
class Watching:
    """Until a photo needs the sync step, no part of a model is imported."""

    roots: Sequence[Path]
    index: Index
    presence: Presence
    gate: Gate
    exclusions: Exclusions
    get_sync: Callable[[], Sync]

    def sync(self, paths: Iterable[Path], seen_to_go: Container[Path]) -> Iterator[Outcome]:
        """`seen_to_go` holds the paths that were seen to be deleted or moved."""
        from fuzzytagger.library.sync.request import Request

        return self.get_sync().run(paths, Request(Access.UNATTENDED, roots=self.roots, seen_to_go=seen_to_go))

    def scan_root(self, root: Path, queued: Container[str], *, at_start: bool) -> ScanResult:
        """A scan that would rewrite too many files only indexes them. Moved photos don't count."""
        scan = Scan(self.index, self._tree(root))
        found = [photo for photo in scan.photos() if photo.path not in queued]
        stamps, due = {photo.path: photo.stamp for photo in found}, Due()
        if len(stamps) > gate.WRITE_LIMIT:
            written = set(map(without_change_times, self.index.find.stamps_of_written()))
            due.backlog = [path for path, each in stamps.items() if without_change_times(each) in written]
            for path in due.backlog:
                del stamps[path]
        held = self.gate.hold_if_many(stamps, at_start=at_start)
        for path in stamps:
            (due.backlog if path in held else due.arrivals).append(path)
        return self._result(scan, due, any(not p.known or p.known.stamp for p in found), seen_to_go=False)

    def scan_part(self, root: Path, folder: Path, *, seen_to_go: bool) -> ScanResult:
        """What is new in a folder that was just made or moved here has just arrived, however much it is."""
        scan = Scan(self.index, self._tree(root))
        due = Due(arrivals=[photo.path for photo in scan.photos(folder)])
        return self._result(scan, due, bool(due.arrivals), seen_to_go)

    def affected_by(self, path: str) -> list[str] | None:
        """The photos that a change to a file may concern, or None if it may concern any."""
        folder, name = os.path.split(path)
        if name.lower().endswith(".xmp"):  # a photo that is not indexed yet is on its way
            return [e.path for e in self.index.find.with_stem(folder, name[:-4]) if e.state == "present"]
        if name.endswith(".json"):
            photos = self.index.find.names_starting(folder, name.partition(".")[0].partition("(")[0])
            return [os.path.join(folder, photo) for photo in photos if takeout_name(photo, [name])]
        return None if name == IGNORE_FILE else [path] if is_photo_name(name) else []

    def state_of(self, path: str) -> FileState:
        file, known = Path(path), self.index.find.known_at(path)
        if is_missing(path):
            return FileState.MISSING if known else FileState.IRRELEVANT
        try:
            if not stat.S_ISREG(os.stat(path).st_mode):
                return FileState.IRRELEVANT
            if known and known.state == "present" and known.stamp == stamp(file):
                return FileState.UNCHANGED
        except OSError:
            pass  # the sync step says what is wrong with it
        tree = self._tree(nearest_above(file, self.roots) or file.parent)
        is_wanted = tree.includes(file) and not (os.path.islink(path) and tree.is_alias(path))
        return FileState.CHANGED if is_wanted else FileState.IRRELEVANT

    def is_held(self, path: str) -> bool:
        try:
            return stamp(Path(path)) in self.gate.deferred
        except OSError:
            return False

    def is_indexed(self, path: str) -> bool:
        return self.index.find.known_at(path) is not None

    def has_labels(self) -> bool:
        return self.index.find.has_labels()

    def has_outdated(self, model: str) -> bool:
        return self.index.find.has_outdated(model)

    def generation(self) -> str:
        """A token that changes with every change to the index."""
        return self.index.find.generation()

    def reconnect(self) -> None:
        """Call it after a fault, since `tagger reindex` replaces a damaged cache."""
        self.index.reconnect()

    def owed(self, roots: Sequence[Path], *, outdated_for: str | None, retry: bool) -> Due:
        """The unchanged photos in some roots whose files are behind, or that a model has yet to look at.

        With `retry`, those whose last write failed are among them.
        """
        outdated = self._in(roots, self.index.find.present_and_outdated(outdated_for)) if outdated_for else {}
        stamps, due = {path: known.stamp for path, known in outdated.items()}, Due()
        unwritten = {} if self.gate.writes_nothing else self._in(roots, self.index.find.unwritten())
        held = self.gate.deferred.among(known.stamp for known in unwritten.values())
        for path, known in unwritten.items():
            if known.work == Work.UNWRITABLE and not (retry and os.access(os.path.dirname(path), os.W_OK)):
                continue
            if known.work == Work.PENDING and (known.mode != Mode.TAGGED or known.stamp in held):
                continue  # the gate would refuse it, and this saves reading its entry
            (entry,) = self.index.by_ids([known.id])
            if self.gate.allows(entry, Access.UNATTENDED, self.roots):
                if plan.lacks_a_correction(entry.keywords):
                    due.corrected.append(path)
                else:
                    stamps[path] = known.stamp
        now_held = self.gate.hold_if_many(stamps)
        due.arrivals = [path for path in stamps if path not in now_held]
        due.backlog = [path for path in outdated if path in now_held]
        return due

    def release_written(self) -> None:
        """Forget the held photos that no longer wait. Call it only when every photo has been indexed."""
        self.gate.deferred.keep_only(lambda: (known.stamp for known in self.index.find.unwritten().values()))

    def _tree(self, root: Path) -> Tree:
        return Tree(root, self.exclusions.patterns_at(root), self.index)

    def _result(self, scan: Scan, due: Due, changed: bool, seen_to_go: bool) -> ScanResult:
        absences = self.presence.after_scan(scan, seen_to_go=seen_to_go)
        due.gone = list(map(str, absences.gone))
        online = self.presence.is_online(scan.root)
        return ScanResult(due, changed or bool(due.gone), scan.tree.complaints, absences.went_offline, online)

    @staticmethod
    def _in(roots: Sequence[Path], photos: dict[str, KnownPhoto]) -> dict[str, KnownPhoto]:
        starts = tuple(os.path.join(root, "") for root in roots)
        return {
            path: known
            for path, known in photos.items()
            if known.state == "present" and path.startswith(starts)
        }

    @staticmethod
    def files_of(photo: Path) -> list[Path]:
        """A photo and its sidecars."""
        return [photo, *map(photo.with_name, sidecar_names(photo.name, OnDisk(photo.parent)))]

    @staticmethod
    def is_open_for_writing(file: Path) -> bool:
        from fuzzytagger.metadata.system import watching  # ctypes is slow to import

        with watching(file) as is_busy:
            return is_busy()
