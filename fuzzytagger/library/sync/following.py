"""Which entry a file continues: its own, a moved photo's, or none.

The owner's words follow a move, and an edit in place that our record or a match of pixels proves. They never
follow a file's name or a likeness of subject, and to a copy only rejections follow.
"""

import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.paths import is_marked
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.sync.presence import Presence, is_missing
from fuzzytagger.metadata.names import without_change_times
from fuzzytagger.metadata.photo import PhotoFile, read

TOP_INODE = 5  # up to here, a number is that of every drive's top folder, or stands for none
MAX_TWINS = 64  # copies of one photo to look through for one that has moved
MAX_ORIGINALS = 8  # photos with the words of a possible export, whose pixels are compared with it


class Continuation(NamedTuple):
    entry: Entry  # as it is stored, so under its old path if it has moved; or a new one
    original: Entry | None = None  # what a new file is a copy or an export of
    displaced: Entry | None = None  # another photo, which had this path before


def inodes_of(photo: PhotoFile) -> tuple[str, str]:
    """What the file and its folder keep when they are renamed."""
    try:
        folder = os.stat(photo.path.parent)
    except OSError:
        return "", ""
    file, parent = (f"{folder.st_dev:x}.{n:x}" if n > TOP_INODE else "" for n in (photo.inode, folder.st_ino))
    return file, parent


class Follower:
    def __init__(self, index: Index, presence: Presence, predictor: Predictor) -> None:
        self._index, self._presence, self._predictor = index, presence, predictor

    def follow(self, photo: PhotoFile, key: str, sketch: bytes) -> Continuation:
        """`sketch` is given if the photo was decoded just now. Otherwise it is stored under `key`."""
        here = self._index.get(photo.path)
        if here and here.fingerprint == photo.fingerprint:
            swapped = self._swapped_copy(here, photo)
            return Continuation(swapped, displaced=here) if swapped else Continuation(here)
        twins = list(islice(self._index.find.twins(photo.fingerprint), MAX_TWINS))
        twins.sort(key=lambda twin: _distance(twin, photo))
        if moved := next((twin for twin in twins if self._has_moved(twin, photo)), None):
            return Continuation(moved, displaced=here)
        sketch = sketch or self._predictor.vectors.sketch(key)
        if here and here.fingerprint and self._is_edit_of(here, photo, sketch, has_twins=bool(twins)):
            return Continuation(here)
        original = twins[0] if twins else self._exported_from(photo, sketch)
        if here and not here.fingerprint:
            return Continuation(Entry(str(photo.path), here.id), original)
        return Continuation(Entry(str(photo.path)), original, here)

    def _swapped_copy(self, here: Entry, photo: PhotoFile) -> Entry | None:
        """Another copy of the same photo, if this is its very file, moved over the one that was here."""
        if _size_and_time(here.stamp) == _size_and_time(photo.stamp) or not (inode := inodes_of(photo)[0]):
            return None
        twins = islice(self._index.find.twins(photo.fingerprint), MAX_TWINS)
        same = (
            t for t in twins if inode in t.inodes and _size_and_time(t.stamp) == _size_and_time(photo.stamp)
        )
        return next((twin for twin in same if _has_left(twin, is_elsewhere=True)), None)

    def _has_moved(self, twin: Entry, photo: PhotoFile) -> bool:
        """A mere copy must not take over an entry, least of all one with words that only the index has."""
        is_unchanged = _size_and_time(twin.stamp) == _size_and_time(photo.stamp)
        same_inode, same_folder = (bool(inode) and inode in twin.inodes for inode in inodes_of(photo))
        is_its_file = is_unchanged and same_inode
        if twin.state != "offline" or self._presence.of_missing(Path(twin.path)) != "offline":
            return (is_unchanged or _resembles(twin, photo)) and _has_left(twin, is_elsewhere=is_its_file)
        if not _is_ahead_of_its_files(twin):
            return is_unchanged and is_missing(twin.path)
        # Its drive may be back on another mount point, or its folder renamed. A backup of it is not it.
        is_untouched = twin.stamp.partition(" ")[0] == photo.marks[FILE]
        is_in_its_folder = same_folder and Path(twin.path).name == photo.path.name
        return (is_untouched or is_its_file or is_in_its_folder) and is_missing(twin.path)

    def _is_edit_of(self, entry: Entry, photo: PhotoFile, sketch: bytes, has_twins: bool) -> bool:
        """Whether new pixels are the old photo edited, and not another photo that took its name."""
        record, seen = photo.records.get(FILE), entry.keywords.place(FILE).record
        if record and record.photo:
            if record.photo in (entry.fingerprint, seen and seen.photo):
                return True
        elif record and record.is_same_as(seen) and not has_twins:  # the first version names no photo
            return True
        return self._is_same_picture(entry, photo, sketch)

    def _is_same_picture(self, entry: Entry, photo: PhotoFile, sketch: bytes) -> bool:
        """Where no sketch of the pixels was kept, the camera's own date must do, to the second."""
        from fuzzytagger.vision.sketch import same_picture

        if sketch and (old := self._predictor.vectors.sketch(entry.key)):
            return same_picture(old, sketch)
        return photo.shot == entry.taken and not entry.taken.endswith("00:00:00")

    def _exported_from(self, photo: PhotoFile, sketch: bytes) -> Entry | None:
        """The photo whose predictions this file holds without any mark of ours, if it was made from that."""
        keywords = [keyword for field in photo.fields for keyword in field.keywords]
        if not keywords or photo.records or any(map(is_marked, keywords)):
            return None
        held, vocabulary = {identity(keyword[-1]) for keyword in keywords}, self._predictor.vocabulary
        if not (names := sorted({name for name in map(vocabulary.name, held) if name in vocabulary})):
            return None
        find = self._index.find
        candidates = find.taken_at(photo.shot) if photo.shot else find.recently_predicted(names)
        matching = (
            entry
            for entry in candidates
            if any(replica.ours and held.issuperset(replica.ours) for replica in entry.keywords.replicas())
        )
        return next(
            (e for e in islice(matching, MAX_ORIGINALS) if self._is_same_picture(e, photo, sketch)), None
        )


def _is_ahead_of_its_files(entry: Entry) -> bool:
    return bool(entry.keywords.unsure) or plan.lacks_a_correction(entry.keywords)


def _resembles(twin: Entry, photo: PhotoFile) -> bool:
    """Whether a file may be a twin that was both edited and moved since we saw it.

    Under another name, it must have the twin's record and all of the owner's words. A file that fails this
    loses nothing by starting afresh, since its own record has its corrections.
    """
    seen = {name: place.record for name, place in twin.keywords.places.items() if place.record}
    has_same_record = any(record.is_same_as(seen.get(name)) for name, record in photo.records.items())
    if Path(twin.path).name == photo.path.name:
        return has_same_record or not seen or (bool(photo.records) and not _is_ahead_of_its_files(twin))
    held = {identity(keyword[-1]) for field in photo.fields for keyword in field.keywords}
    has_all_words = held.issuperset(word.leaf for word in twin.keywords.owner)
    return has_same_record and has_all_words and not _is_ahead_of_its_files(twin)


def _size_and_time(stamp: str) -> str:
    """Of the photo itself, whose sidecars may not have moved with it."""
    return without_change_times(stamp).partition(" ")[0]


def _distance(twin: Entry, photo: PhotoFile) -> tuple[bool, bool, list[bool]]:
    """Which copy a moved file was: a move keeps sizes and times, and mostly the end of the path."""
    names = zip(reversed(Path(twin.path).parts), reversed(photo.path.parts), strict=False)
    return (
        _size_and_time(twin.stamp) != _size_and_time(photo.stamp),
        without_change_times(twin.stamp) != without_change_times(photo.stamp),
        [old != new for old, new in names],
    )


def _has_left(twin: Entry, *, is_elsewhere: bool) -> bool:
    """`is_elsewhere` means that its very file has turned up, so that a copy in its old place is not it."""
    if twin.state == "deleted":
        return True
    try:
        now = read(Path(twin.path))
        return now.fingerprint != twin.fingerprint or (is_elsewhere and inodes_of(now)[0] not in twin.inodes)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (PhotoError, OSError):
        return False
