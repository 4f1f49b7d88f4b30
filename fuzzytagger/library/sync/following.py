"""Which entry a file continues: its own, a moved photo's, or none.

The owner's words follow a move, and an edit in place that our record or a match of pixels proves. They never
follow a file's name or a likeness of subject, and to a copy only rejections follow. If a file may be any
of several copies that have gone, their words are unsure on it.
"""

import os
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE, XP
from fuzzytagger.keywords.paths import is_marked
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.proof import MIN_COPIED_WORDS, ever_predicted
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Status, Word
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.sync.presence import Presence, is_missing
from fuzzytagger.metadata.names import own_mark, without_change_times
from fuzzytagger.metadata.photo import PhotoFile, read
from fuzzytagger.vision.regions import unit

TOP_INODE = 5  # up to here, a number is that of every drive's top folder, or stands for none
MAX_TWINS = 64  # copies of one photo to look through for one that has moved
MAX_ORIGINALS = 8  # photos with the words of a possible export, whose pixels are compared with it
# For photos without a sketch. Encoding a photo again keeps its cosine above the first, which about one in
# 8,000 pairs of portraits reaches. A small crop keeps it above the second.
EQUAL_COSINE, CLOSE_COSINE = 0.97, 0.85


class Pixels(NamedTuple):
    key: str  # of their vectors
    sketch: bytes  # empty unless they were decoded just now


class Continuation(NamedTuple):
    entry: Entry  # as it is stored, so under its old path if it has moved; or a new one
    original: Entry | None = None  # what a new file is a copy or an export of
    displaced: Entry | None = None  # another photo, which had this path before
    is_guess: bool = False  # it has moved only by the look of it, so its own file may still turn up
    orphans: Sequence[Word] = ()  # the decided words of other copies that have gone, and that it may be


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

    def follow(self, photo: PhotoFile, pixels: Pixels) -> Continuation:
        here = self._index.get(photo.path)
        if here and here.fingerprint == photo.fingerprint:
            swapped = self._swapped_copy(here, photo)
            if not swapped:
                return Continuation(here)
            return Continuation(swapped, displaced=here, is_guess=not _is_unchanged(swapped, photo))
        twins = sorted(self._twins(photo), key=lambda twin: _distance(twin, photo))
        if moved := next((twin for twin in twins if self._has_moved(twin, photo)), None):
            is_guess = not _is_unchanged(moved, photo)
            may_be_a_backup = moved.passed_on and not _is_its_file(moved, photo)
            orphans = self._orphans(twins, photo, but=moved) if is_guess or may_be_a_backup else []
            return Continuation(moved, displaced=here, is_guess=is_guess, orphans=orphans)
        if here and here.fingerprint and self._is_edit_of(here, photo, pixels, has_twins=bool(twins)):
            return Continuation(here)
        original = twins[0] if twins else self._exported_from(photo, pixels)
        orphans = self._orphans(twins, photo)
        if here and not here.fingerprint:
            return Continuation(Entry(str(photo.path), here.id), original, orphans=orphans)
        return Continuation(Entry(str(photo.path)), original, here, orphans=orphans)

    def _twins(self, photo: PhotoFile) -> list[Entry]:
        return list(islice(self._index.find.twins(photo.fingerprint), MAX_TWINS))

    def _orphans(self, twins: Sequence[Entry], photo: PhotoFile, but: Entry | None = None) -> list[Word]:
        """A file that was both renamed and overwritten since we saw it can't show which copy it is.

        One without our record is far likelier a new import.
        """
        if FILE not in photo.records:
            return []
        erased = {word.key for twin in twins for word in twin.keywords.rejected}
        others = (twin for twin in twins if twin is not but and twin.keywords.decided)
        return [
            word
            for twin in others
            if not self._is_away(twin) and _has_left(twin, is_elsewhere=False)
            for word in (twin.keywords.unsure if twin.passed_on else twin.keywords.decided)
            if word.status is Status.REJECTED or word.key not in erased
        ]

    def _is_away(self, twin: Entry) -> bool:
        return twin.state == "offline" and self._presence.of_missing(Path(twin.path)) == "offline"

    def _swapped_copy(self, here: Entry, photo: PhotoFile) -> Entry | None:
        """Another copy of the same photo, if this is its very file or the one that was here has its name."""
        if _is_unchanged(here, photo):
            return None
        twins = [twin for twin in self._twins(photo) if twin.id != here.id]
        moved_here = (t for t in twins if _is_its_file(t, photo) and _has_left(t, is_elsewhere=True))
        exchanged = (t for t in twins if _has_given_way(t, to=here))
        return next(chain(moved_here, exchanged), None)

    def _has_moved(self, twin: Entry, photo: PhotoFile) -> bool:
        """A mere copy must not take over an entry, least of all one with words that only the index has."""
        is_unchanged, is_its_file = _is_unchanged(twin, photo), _is_its_file(twin, photo)
        if _is_in_its_place(twin, photo) and is_missing(twin.path):
            return True
        if not self._is_away(twin):
            return (is_unchanged or _resembles(twin, photo)) and _has_left(twin, is_elsewhere=is_its_file)
        if not _is_ahead_of_its_files(twin):
            return is_unchanged and is_missing(twin.path)
        # Its drive may be back on another mount point. A backup of it is not it.
        return (own_mark(twin.stamp) == photo.marks[FILE] or is_its_file) and is_missing(twin.path)

    def _is_edit_of(self, entry: Entry, photo: PhotoFile, pixels: Pixels, has_twins: bool) -> bool:
        """Whether new pixels are the old photo edited, and not another photo that took its name."""
        record, seen = photo.records.get(FILE), entry.keywords.place(FILE).record
        if record and record.is_first_version:
            has_its_record = record.is_same_as(seen) and not has_twins
        else:
            has_its_record = record is not None and record.photo in (entry.fingerprint, seen and seen.photo)
        return has_its_record or self._is_same_picture(entry, photo, pixels)

    def _is_same_picture(self, entry: Entry, photo: PhotoFile, pixels: Pixels) -> bool:
        """Release 0.1.0 kept no sketch. Then vectors must be all but equal, or close with the same date."""
        from fuzzytagger.vision.sketch import same_picture

        vectors = self._predictor.vectors
        if (old := vectors.sketch(entry.key)) and (new := pixels.sketch or vectors.sketch(pixels.key)):
            return same_picture(old, new)
        found, regions = self._predictor.stored([entry.key, pixels.key])
        if len(found) < 2:
            return False
        before, now = unit(regions.vectors[:, 0])
        return bool(before @ now >= (CLOSE_COSINE if photo.shot == entry.taken else EQUAL_COSINE))

    def _exported_from(self, photo: PhotoFile, pixels: Pixels) -> Entry | None:
        """The photo whose predictions this file holds without any mark of ours, if it was made from that."""
        keywords = [keyword for field in photo.fields for keyword in field.keywords]
        if not keywords or photo.records or any(map(is_marked, keywords)):
            return None
        held, vocabulary = {identity(keyword[-1]) for keyword in keywords}, self._predictor.vocabulary
        if not (names := sorted({name for name in map(vocabulary.name, held) if name in vocabulary})):
            return None

        def has_its_words(entry: Entry) -> bool:
            current = (replica.ours for replica in entry.keywords.replicas() if replica.ours)
            earlier = ever_predicted(entry.keywords) | {word.leaf for word in entry.keywords.owner}
            return any(map(held.issuperset, current)) or (len(held) > 1 and held <= earlier)

        find, has_exif_keywords = self._index.find, any(field.name == XP for field in photo.fields)
        candidates = find.taken_at(photo.shot) if photo.shot else find.recently_predicted(names)
        for entry in islice(filter(has_its_words, candidates), MAX_ORIGINALS):
            # The same second and three of our words are proof even for a crop that no longer matches.
            has_many = len(held & ever_predicted(entry.keywords)) >= MIN_COPIED_WORDS
            if (photo.shot and has_many and has_exif_keywords) or self._is_same_picture(entry, photo, pixels):
                return entry
        return None


def _is_ahead_of_its_files(entry: Entry) -> bool:
    return bool(entry.keywords.unsure) or plan.lacks_a_correction(entry.keywords)


def _resembles(twin: Entry, photo: PhotoFile) -> bool:
    """Whether a file may be a twin whose metadata was edited, and which was moved, since we saw it.

    Under another name, it must have what the twin's own file had. If that was our record, a file that fails
    loses nothing by starting afresh, since its own record has its corrections.
    """
    if twin.passed_on:
        return False
    seen, record = twin.keywords.place(FILE), photo.records.get(FILE)
    has_same_record = record.is_same_as(seen.record) if record else not seen.record
    if Path(twin.path).name == photo.path.name:
        return has_same_record or (bool(record) and not _is_ahead_of_its_files(twin))
    if twin.state == "deleted" and (seen.record or twin.keywords.mode is Mode.STRIPPED):
        return False  # it went some time ago, so this is far likelier another copy
    held = {identity(keyword[-1]) for field in photo.fields for keyword in field.keywords}
    has_all_words = all(word.leaf in held for word in twin.keywords.owner if seen.holds(word.key))
    return has_same_record and has_all_words and not (record and plan.lacks_a_correction(twin.keywords))


def _is_unchanged(twin: Entry, photo: PhotoFile) -> bool:
    """By the size and time of the photo itself, whose sidecars may not have moved with it."""
    return without_change_times(own_mark(twin.stamp)) == without_change_times(own_mark(photo.stamp))


def _is_its_file(twin: Entry, photo: PhotoFile) -> bool:
    return _is_unchanged(twin, photo) and inodes_of(photo)[0] in filter(None, twin.inodes)


def _has_given_way(twin: Entry, to: Entry) -> bool:
    """Whether another entry's very file stands in a twin's place. A hard link is the file of both."""
    if twin.state != "present":
        return False
    try:
        now = read(Path(twin.path))
        return _is_its_file(to, now) and not _is_its_file(twin, now)
    except (PhotoError, OSError):
        return False


def _is_in_its_place(twin: Entry, photo: PhotoFile) -> bool:
    """Whether a file has a twin's name in the twin's very folder, which has been renamed."""
    has_its_name = Path(twin.path).name == photo.path.name and not twin.passed_on
    return has_its_name and inodes_of(photo)[1] in filter(None, twin.inodes[1:])


def _distance(twin: Entry, photo: PhotoFile) -> tuple[bool, ...]:
    """Which copy a moved file was: a move keeps sizes and times, and mostly the end of the path."""
    names = zip(reversed(Path(twin.path).parts), reversed(photo.path.parts), strict=False)
    return (
        not _is_its_file(twin, photo),
        not _is_in_its_place(twin, photo),
        not _is_unchanged(twin, photo),
        without_change_times(twin.stamp) != without_change_times(photo.stamp),
        *(old != new for old, new in names),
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
