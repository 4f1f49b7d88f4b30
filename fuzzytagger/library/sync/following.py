"""Which entry a file continues: its own, a moved photo's, or none.

The owner's words follow a move, and an edit in place that our record or a match of pixels proves. They never
follow a file's name or a likeness of subject, and to a copy only rejections follow. If a file may be any
of several copies that have gone, their words are unsure on it.
"""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.contents import FILE, XP
from fuzzytagger.keywords.paths import is_marked
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.proof import MIN_COPIED_WORDS, ever_predicted
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Status, Word
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.shots import companions
from fuzzytagger.library.sync.presence import Presence
from fuzzytagger.library.sync.twins import Twin, inodes_of, is_unchanged
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.vision.regions import unit

MAX_TWINS = 64  # copies of one photo to look through for one that has moved
MAX_ORIGINALS = 8  # photos with the words of a possible export, whose pixels are compared with it
# For photos without a sketch. Encoding a photo again mostly keeps its cosine above the first, which about
# one in 8,000 pairs of portraits reaches. A small crop keeps it above the second.
EQUAL_COSINE, CLOSE_COSINE = 0.97, 0.85


class Pixels(NamedTuple):
    key: str  # of their vectors
    sketch: bytes  # empty unless they were decoded just now


class Continuation(NamedTuple):
    entry: Entry  # as it is stored, so under its old path if it has moved; or a new one
    original: Entry | None = None  # what a new file is a copy, an export or a companion of
    displaced: Entry | None = None  # another photo, which had this path before
    is_guess: bool = False  # the file only looks like the entry's, whose very file may still turn up
    orphans: Sequence[Word] = ()  # the decided words of other copies that have gone, and that it may be


class Follower:
    def __init__(self, index: Index, presence: Presence, predictor: Predictor) -> None:
        self._index, self._presence, self._predictor = index, presence, predictor

    def follow(self, photo: PhotoFile, pixels: Pixels) -> Continuation:
        here = self._index.get(photo.path)
        if here and here.fingerprint == photo.fingerprint:
            if is_unchanged(here, photo):
                return Continuation(here)
            if not (swapped := self._swapped_copy(here, photo)):
                twin = Twin(here, photo, inodes_of(photo), self._presence)
                return Continuation(here, is_guess=twin.may_have_been_replaced)
            return Continuation(swapped.entry, displaced=here, is_guess=not swapped.is_unchanged)
        twins = sorted(self._twins(photo), key=lambda twin: twin.rank)
        if moved := next((twin for twin in twins if twin.has_moved_here()), None):
            is_guess = not moved.is_unchanged
            may_be_a_backup = moved.entry.passed_on and not moved.is_its_file
            orphans = _orphans(twins, photo, but=moved) if is_guess or may_be_a_backup else []
            return Continuation(moved.entry, displaced=here, is_guess=is_guess, orphans=orphans)
        if here and here.fingerprint and self._is_edit_of(here, photo, pixels, has_twins=bool(twins)):
            return Continuation(here)
        original = twins[0].entry if twins else self._exported_from(photo, pixels)
        original = original or self._with_rejections_of_its_shot(photo)
        orphans = _orphans(twins, photo)
        if here and not here.fingerprint:
            return Continuation(Entry(str(photo.path), here.id), original, orphans=orphans)
        return Continuation(Entry(str(photo.path)), original, here, orphans=orphans)

    def _with_rejections_of_its_shot(self, photo: PhotoFile) -> Entry | None:
        """Without the predictions, since a file of a shot is no copy that would hold those."""
        others = companions(self._index, photo)
        return others[0]._replace(keywords=PhotoWords(tuple(others[0].keywords.rejected))) if others else None

    def _twins(self, photo: PhotoFile) -> list[Twin]:
        if not (entries := list(islice(self._index.find.twins(photo.fingerprint), MAX_TWINS))):
            return []
        inodes = inodes_of(photo)
        return [Twin(entry, photo, inodes, self._presence) for entry in entries]

    def _swapped_copy(self, here: Entry, photo: PhotoFile) -> Twin | None:
        """Another copy of the same photo, if this is its very file or the one that was here has its name."""
        twins = [twin for twin in self._twins(photo) if twin.entry.id != here.id]
        moved_here = (twin for twin in twins if twin.is_its_file and twin.has_left(is_elsewhere=True))
        exchanged = (twin for twin in twins if twin.has_given_way(to=here))
        return next(chain(moved_here, exchanged), None)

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


def _orphans(twins: Sequence[Twin], photo: PhotoFile, but: Twin | None = None) -> list[Word]:
    """A file that was both renamed and overwritten since we saw it can't show which copy it is.

    One without our record is far likelier a new import.
    """
    if FILE not in photo.records:
        return []
    erased = {word.key for twin in twins for word in twin.entry.keywords.rejected}
    others = (twin for twin in twins if twin is not but and twin.entry.keywords.decided)
    gone = (twin.entry for twin in others if not twin.is_away and twin.has_left(is_elsewhere=False))
    return [
        word
        for entry in gone
        for word in (entry.keywords.unsure if entry.passed_on else entry.keywords.decided)
        if word.status is Status.REJECTED or word.key not in erased
    ]
