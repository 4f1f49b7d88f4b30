"""The evidence that a file is a twin's own, and not just another copy. A twin is an entry with its pixels."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.sync.presence import Presence, is_missing
from fuzzytagger.metadata.names import mark, own_mark, size_of, without_change_times
from fuzzytagger.metadata.photo import PhotoFile, read

TOP_INODE = 5  # up to here, a number is that of every drive's top folder, or stands for none


def inodes_of(photo: PhotoFile, known: tuple[str, ...] = ()) -> tuple[str, str]:
    """What the file and its folder keep when they are renamed. The `known` stay if the folder is gone."""
    try:
        folder = os.stat(photo.path.parent)
    except OSError:
        return (known[0], known[1]) if known else ("", "")
    file, parent = (f"{folder.st_dev:x}.{n:x}" if n > TOP_INODE else "" for n in (photo.inode, folder.st_ino))
    return file, parent


def is_unchanged(entry: Entry, photo: PhotoFile) -> bool:
    """By the size and time of the photo itself, whose sidecars may not have moved with it."""
    return without_change_times(own_mark(entry.stamp)) == without_change_times(own_mark(photo.stamp))


def _is_file_of(entry: Entry, photo: PhotoFile, inodes: tuple[str, str]) -> bool:
    return is_unchanged(entry, photo) and inodes[0] in filter(None, entry.inodes)


@dataclass(frozen=True)
class Twin:
    """An entry beside a file that has its pixels. What needs the disk is looked up once, when it is asked."""

    entry: Entry
    photo: PhotoFile
    inodes: tuple[str, str]  # the photo's
    presence: Presence

    @property
    def is_unchanged(self) -> bool:
        return is_unchanged(self.entry, self.photo)

    @property
    def is_its_file(self) -> bool:
        return _is_file_of(self.entry, self.photo, self.inodes)

    @property
    def rank(self) -> tuple[bool, ...]:
        """The strongest evidence first. A move keeps sizes and times, and mostly the end of the path."""
        names = zip(reversed(Path(self.entry.path).parts), reversed(self.photo.path.parts), strict=False)
        return (
            not self.is_its_file,
            not self._is_in_its_place,
            not self.is_unchanged,
            without_change_times(self.entry.stamp) != without_change_times(self.photo.stamp),
            not self._has_its_name and self._is_ahead_of_its_files,  # guess where a mistake costs least
            *(old != new for old, new in names),
        )

    @property
    def may_have_been_replaced(self) -> bool:
        """For the file at its own path: whether that may be another copy, and its own file renamed.

        A program that saves a photo makes a new file too, but keeps our record and changes the size.
        """
        if self.inodes[0] in self.entry.inodes:
            return False
        return not self._has_its_record or (self._has_its_size and self._is_ahead_of_its_files)

    @cached_property
    def is_away(self) -> bool:
        return self.entry.state == "offline" and self.presence.of_missing(Path(self.entry.path)) == "offline"

    def has_moved_here(self) -> bool:
        """A mere copy must not take over an entry, least of all one with words that only the index has."""
        entry = self.entry
        if self._is_in_its_place and is_missing(entry.path):
            return True
        if not self.is_away:
            return (self.is_unchanged or self._may_be_edited) and self.has_left(is_elsewhere=self.is_its_file)
        if not self._is_ahead_of_its_files:
            return self.is_unchanged and is_missing(entry.path)
        # Its drive may be back on another mount point. A backup of it is not it.
        has_its_times = own_mark(entry.stamp) == self.photo.marks[FILE]
        return (has_its_times or self.is_its_file) and is_missing(entry.path)

    def has_left(self, *, is_elsewhere: bool) -> bool:
        """`is_elsewhere` means that its very file has turned up, so a copy in its old place is not it."""
        if self.entry.state == "deleted":
            return True
        with suppress(OSError):  # a photo may have many copies, and reading each one takes long
            if not is_elsewhere and mark(os.stat(self.entry.path)) == own_mark(self.entry.stamp):
                return False
        if not (now := self._file_at_its_path):
            return is_missing(self.entry.path)
        is_another_file = is_elsewhere and inodes_of(now)[0] not in self.entry.inodes
        return now.fingerprint != self.entry.fingerprint or is_another_file

    def has_given_way(self, to: Entry) -> bool:
        """Whether another entry's very file stands in its place. A hard link is the file of both."""
        if self.entry.state != "present" or not (now := self._file_at_its_path):
            return False
        inodes = inodes_of(now)
        return _is_file_of(to, now, inodes) and not _is_file_of(self.entry, now, inodes)

    @cached_property
    def _file_at_its_path(self) -> PhotoFile | None:
        try:
            return read(Path(self.entry.path))
        except (PhotoError, OSError):
            return None

    @property
    def _has_its_name(self) -> bool:
        return Path(self.entry.path).name == self.photo.path.name

    @property
    def _has_its_size(self) -> bool:
        return size_of(self.entry.stamp) == size_of(self.photo.stamp)

    @property
    def _has_its_record(self) -> bool:
        seen, record = self.entry.keywords.place(FILE).record, self.photo.records.get(FILE)
        return record.is_same_as(seen) if record else not seen

    @property
    def _is_in_its_place(self) -> bool:
        """Whether the file has the twin's name in the twin's very folder, which has been renamed."""
        is_its_folder = self.inodes[1] in filter(None, self.entry.inodes[1:])
        return self._has_its_name and is_its_folder and not self.entry.passed_on

    @cached_property
    def _is_ahead_of_its_files(self) -> bool:
        return bool(self.entry.keywords.unsure) or plan.lacks_a_correction(self.entry.keywords)

    @property
    def _may_be_edited(self) -> bool:
        """Whether the file may be the twin's, moved and with its metadata edited since we saw it.

        Under another name, it must have what the twin's own file had: our record, and the owner's words.
        """
        entry, photo = self.entry, self.photo
        if entry.passed_on:
            return False
        seen, record = entry.keywords.place(FILE), photo.records.get(FILE)
        if self._has_its_name:
            return self._has_its_record or (bool(record) and not self._is_ahead_of_its_files)
        if entry.state == "deleted" and (seen.record or entry.keywords.mode is Mode.STRIPPED):
            return False  # it went some time ago, so this is far likelier another copy
        if record and self._has_its_size and plan.lacks_a_correction(entry.keywords):
            return False
        held = {identity(keyword[-1]) for field in photo.fields for keyword in field.keywords}
        written = (word for word in entry.keywords.owner if seen.holds(word.key))
        return self._has_its_record and all(word.leaf in held for word in written)
