"""Walking folders for their photos and those photos' stamps, at little more than the cost of the stats."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.formats import PHOTO_SUFFIXES
from fuzzytagger.index.index import Index
from fuzzytagger.library.scan.exclusion import (
    IGNORE_FILE,
    SCRAP,
    Exclusion,
    Patterns,
    is_another_programs,
    is_clutter,
)
from fuzzytagger.library.scan.passed_over import kinds_of
from fuzzytagger.metadata.names import mark, sidecar_names, takeout_mark, takeout_name

_BY_DESCRIPTOR = os.stat in os.supports_dir_fd  # the kernel then looks up one name, not a whole path

_SUFFIX = "|".join(sorted(suffix[1:] for suffix in PHOTO_SUFFIXES))
is_photo_name = re.compile(rf"(?!{SCRAP}).*\.(?i:{_SUFFIX})", re.DOTALL).fullmatch


@dataclass(frozen=True)
class Listing:
    folder: str
    mounted: bool  # a drive is mounted on this very folder
    stamps: dict[str, str]  # of its photos, by name
    others: dict[str, os.stat_result]  # what is no photo, such as folders, links and sidecars
    passed_over: Counter[str] = field(default_factory=Counter)  # the files among those, by kind


class Tree:
    """The photos below a root that are not excluded. Links to folders are not followed."""

    def __init__(self, root: Path, patterns: Patterns, index: Index | None = None) -> None:
        self.root, self.index = root, index
        self.complaints: list[str] = []  # about folders that had to be left out
        self._patterns = patterns

    def listings(self, start: Path | None = None) -> Iterator[Listing]:
        """Those of `start`, by default the root, and of every folder below it."""
        start = start or self.root
        try:
            above = self._above(start)
        except TaggerError as error:
            return self.complain(f"{error}; {start} is skipped until then")
        stack = [(str(start), above, -1)] if above else []
        while stack:
            folder, exclusion, parent_device = stack.pop()
            try:
                device, stamps, others = _read(folder)
                exclusion = exclusion.within(folder) if IGNORE_FILE in others else exclusion
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self.complain(f"{folder}: {cause_of(error)}")
                continue
            except TaggerError as error:  # rather no photo than one that the owner meant to exclude
                self.complain(f"{error}; its folder is skipped until then")
                continue
            mounted = os.path.ismount(folder) if parent_device < 0 else device != parent_device
            listing = Listing(folder, mounted, stamps, others)
            self._complete(listing, exclusion)
            yield listing
            for name in sorted((n for n, s in others.items() if _is_folder(s)), reverse=True):
                path = os.path.join(folder, name)
                if not is_clutter(name) and not exclusion.skips(path, folder=True):
                    stack.append((path, exclusion, device))
        return None

    def includes(self, path: Path) -> bool:
        """Whether the names on the way let a walk reach this photo."""
        if is_another_programs(self.root.name):
            return False
        try:
            exclusion = Exclusion.at(self.root, self._patterns).reach(self.root, path.parent)
        except TaggerError:
            return False
        return bool(exclusion and is_photo_name(path.name) and not exclusion.skips(str(path)))

    def is_wanted(self) -> bool:
        """Whether the root itself is not excluded."""
        try:
            return not Exclusion.at(self.root, self._patterns).skips(str(self.root), folder=True)
        except TaggerError:
            return False

    def is_alias(self, link: str) -> bool:
        """Whether a link leads to a photo that is indexed under its own path, as in an album of links."""
        target = Path(os.path.realpath(link))
        if target.is_relative_to(self.root) and self.includes(target):
            return True
        entry = self.index and self.index.get(target)
        return bool(entry and entry.state != "deleted")

    def complain(self, message: str) -> None:
        self.complaints.append(message)

    def _above(self, start: Path) -> Exclusion | None:
        if is_another_programs(self.root.name):
            self.complain(f"{self.root}: skipped, as it belongs to another program")
            return None
        exclusion = Exclusion.at(self.root, self._patterns)
        if start == self.root:
            if exclusion.skips(str(start), folder=True):
                self.complain(f"{start}: the settings or a {IGNORE_FILE} above it exclude this folder")
                return None
            return exclusion
        above = exclusion.reach(self.root, start.parent)
        if not above or is_clutter(start.name) or above.skips(str(start), folder=True):
            return None
        return None if os.path.islink(start) else above

    def _complete(self, listing: Listing, exclusion: Exclusion) -> None:
        """Take in links and sidecars, and leave out what is excluded."""
        folder, stamps, others = listing.folder, listing.stamps, listing.others
        files = {name: status for name, status in others.items() if stat.S_ISREG(status.st_mode)}
        for name, status in others.items():
            if stat.S_ISLNK(status.st_mode):
                with suppress(OSError):  # it leads nowhere
                    if stat.S_ISREG((target := os.stat(link := os.path.join(folder, name))).st_mode):
                        files[name] = target
                        if is_photo_name(name) and not self.is_alias(link):
                            stamps[name] = mark(target)
        if any(name[-4:].lower() == ".xmp" for name in files):
            siblings = stamps.keys() | files.keys()
            for name in stamps:
                for sidecar in sidecar_names(name, siblings):
                    stamps[name] += f" {mark(files[sidecar])}"
        if any(name.endswith(".json") for name in files):
            for name in stamps:
                if found := takeout_name(name, files):
                    stamps[name] += f" {takeout_mark(files[found])}"
        unread = (name for name in files if not name.lower().endswith(".xmp") and not is_photo_name(name))
        listing.passed_over.update(
            kinds_of(name for name in unread if not exclusion.skips(os.path.join(folder, name)))
        )
        if exclusion.layers:
            for name in [name for name in stamps if exclusion.skips(os.path.join(folder, name))]:
                del stamps[name]


def _read(folder: str) -> tuple[int, dict[str, str], dict[str, os.stat_result]]:
    """A folder's device, its photos' own stamps, and the status of all else.

    A restart is mostly this. The stats come first, in a row: with other work between them they are slower.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if _BY_DESCRIPTOR else None
    try:
        place, prefix = (folder, os.path.join(folder, "")) if descriptor is None else (descriptor, "")
        statuses = {}
        for name in os.listdir(place):
            try:
                statuses[name] = os.lstat(prefix + name, dir_fd=descriptor)
            except OSError:  # gone already, or a dead mount point; whoever misses it asks why
                continue
        stamps = {n: mark(s) for n, s in statuses.items() if stat.S_ISREG(s.st_mode) and is_photo_name(n)}
        others = {n: s for n, s in statuses.items() if n not in stamps} if len(stamps) < len(statuses) else {}
        return os.stat(place).st_dev, stamps, others
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _is_folder(status: os.stat_result) -> bool:
    """Windows' junctions are links too, though their mode is a folder's."""
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return stat.S_ISDIR(status.st_mode)
