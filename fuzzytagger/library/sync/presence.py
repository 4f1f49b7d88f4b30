"""Telling a drive that is away from photos that were deleted. Nothing else decides that."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzzytagger import storage
from fuzzytagger.index.entry import State
from fuzzytagger.index.index import Index
from fuzzytagger.library.register import Register, nearest_above
from fuzzytagger.library.scan.exclusion import is_clutter
from fuzzytagger.library.scan.scan import Scan
from fuzzytagger.metadata.names import without_change_times

FORMAT = 1


class Absences(NamedTuple):
    gone: list[Path]  # to be synced after what the scan found, which may be the same photos
    went_offline: int


class Presence:
    def __init__(self, index: Index, register: Register) -> None:
        self._index, self._register = index, register
        self._mounts = index.folder / "mounts.json"

    def of_missing(self, path: Path, roots: Sequence[Path] = (), *, seen_to_go: bool = False) -> State:
        """The state of a photo whose file is not there."""
        root = nearest_above(path, roots) or nearest_above(path, self._register.folders) or path.parent
        return "offline" if self._is_away(path.parent, root, seen_to_go) else "deleted"

    def is_online(self, root: Path) -> bool:
        """An empty folder is offline only if the index has photos there."""
        return not self._is_away(root, root, seen_to_go=not self._index.find.has_photos_below(root))

    def after_scan(self, scan: Scan, *, seen_to_go: bool = False, dry_run: bool = False) -> Absences:
        """Mark the photos that a finished scan shows to be offline or back, without reading any of them."""
        if not dry_run:
            self._note_mount_points(scan)
            self._change(scan.returned, "offline", "present")
        gone, offline = [], []
        for name, photos in scan.missing.items():
            folder = Path(name)
            away = self._is_away(folder, scan.root, seen_to_go)
            only_empty = away and not self._is_away(folder, scan.root, seen_to_go=True)
            for file, known in photos.items():
                # A folder is empty, and no drive has gone, if its photos have turned up in another.
                if away and not (only_empty and without_change_times(known.stamp) in scan.newcomers):
                    offline += [known.id] if known.state == "present" else []
                elif is_missing(folder / file):  # one that is only excluded is not gone
                    gone.append(folder / file)
        if not dry_run:
            self._change(offline, "present", "offline")
        return Absences(gone, len(offline))

    def note_missing_folder(self, folder: Path) -> None:
        self._change(self._index.find.at_or_below(folder), "present", "offline")

    def _is_away(self, folder: Path, root: Path, seen_to_go: bool) -> bool:
        """Whether the photos missing from a folder at or below `root` may come back with their drive.

        So it is if the root is missing, if a drive that was mounted on the way is not, or if the nearest
        folder that is left is unreadable or empty. One whose photos were seen to go is just empty.
        """
        way = (folder, *folder.parents)
        if not all(map(os.path.ismount, self._mount_points().intersection(map(str, way)))):
            return True
        for nearest in way:
            try:
                with os.scandir(nearest) as entries:
                    return not seen_to_go and all(is_clutter(entry.name) for entry in entries)
            except (FileNotFoundError, NotADirectoryError):
                if nearest == root:
                    break
            except OSError:
                break
        return True

    def _change(self, ids: Iterable[int], old: State, new: State) -> None:
        """The sync step may have followed a photo to a new place since it was found missing."""
        for page in self._index.pages_of(ids):
            with self._index.writing():
                for entry in self._index.by_ids(page):
                    if entry.state == old and (new == "present" or not os.path.exists(entry.path)):
                        self._index.put(entry._replace(state=new))

    def _mount_points(self) -> set[str]:
        """Where scans have seen a drive. Once it is gone, nothing else shows that one was there."""
        with suppress(storage.DamagedDocument):  # the next scan notes them again
            if document := storage.read_document(self._mounts, FORMAT, points=list):
                return set(map(str, document["points"]))
        return set()

    def _note_mount_points(self, scan: Scan) -> None:
        """Where the photos of a drive are there and the drive is not, they were copied off it for good."""
        known = self._mount_points()
        unmounted = {point for point in known - scan.mount_points if not os.path.ismount(point)}
        retired = {p for p in unmounted if any(Path(f).is_relative_to(p) for f in scan.familiar_folders)}
        if retired or scan.mount_points - known:
            with self._index.writing():
                points = (self._mount_points() | scan.mount_points) - retired
                storage.save_document(self._mounts, FORMAT, {"points": sorted(points)})


def is_missing(path: str | Path) -> bool:
    """Certainly not there, unlike a file that a failing disk or a missing permission hides."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
